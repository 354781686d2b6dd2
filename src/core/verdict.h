/* Who won a race. The table of `run`, `compare` and the pictures all ask here. */
#pragma once

#include "core/buffer.h"
#include "core/row.h"

typedef enum {
  PLACE_LEADING, /* the fastest, or not clearly slower than the fastest */
  PLACE_BEATEN,
  PLACE_DUPLICATE /* it ran another candidate's kernel, so it does not count */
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
  VERDICT_UNOPPOSED, /* only one candidate counts */
  VERDICT_UNSURE,    /* a candidate has too few samples for an interval */
  VERDICT_WINNER,    /* the fastest one's interval lies wholly below every other's */
  VERDICT_TIE
} VerdictKind;

typedef struct {
  VerdictKind kind;
  size_t fastest; /* the index of the lowest median that counts; of equal ones, the first */
} Verdict;

/* There is at least one standing. */
Verdict judge_race(Standing *standings, size_t count);

/* Judges the race and adds the verdict as a sentence, or nothing if there was no opponent.
 * Sorts the standings by median. */
void add_verdict(Buffer *out, Standing *standings, size_t count);
