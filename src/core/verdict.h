/* Who won a race. The table of `run`, `compare` and the pictures all ask here. */
#pragma once

#include "core/row.h"

typedef enum {
  PLACE_LEADING, /* the fastest, or not clearly slower than the fastest */
  PLACE_BEATEN,
  PLACE_DUPLICATE, /* it ran another candidate's kernel, so it does not count */
  PLACE_NOISY      /* its interval is too wide to count */
} Place;

/* A candidate that has a time. */
typedef struct {
  const char *title; /* its name in a sentence, with any launch shape that was asked for */
  const char *strategy;
  const char *picked; /* the strategy that `auto` ran, or "" */
  Summary time;
  Place place; /* set by judge_race */
} Standing;

typedef enum {
  VERDICT_UNOPPOSED, /* there is no second candidate, or only a duplicate */
  VERDICT_UNSURE,    /* one has too few samples for an interval, or noise leaves fewer than two */
  VERDICT_WINNER,    /* the fastest one's interval lies wholly below every other's */
  VERDICT_TIE
} VerdictKind;

typedef struct {
  VerdictKind kind;
  size_t counted; /* the candidates that lead or are beaten */
  size_t fastest; /* the index of the lowest median among those; of equal ones, the first */
} Verdict;

Verdict judge_race(Standing *standings, size_t count);
