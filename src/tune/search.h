/* The search for launch shapes and for the picks of `auto`. */
#ifndef COOPBENCH_TUNE_SEARCH_H
#define COOPBENCH_TUNE_SEARCH_H

#include "tune/profile.h"

enum { MAX_CANDIDATES = 32 };

typedef struct {
  Device *device;
  double deadline_s; /* on now_s()'s clock; no race starts that would seem to end after it */
  double call_s;     /* what one timed call is expected to cost; kept up to date by the search */
} Search;

/* What beat the defaults on one problem. */
typedef struct {
  bool complete; /* false if time ran out or nothing could run; there are no rules then */
  int count;
  Rule rules[MAX_CANDIDATES + 1];
  double speedups[MAX_CANDIDATES + 1]; /* over the default; NAN where there is none */
} Findings;

/* The rules that it finds cover `cell`. A wrong result is STATUS_WRONG. */
Status search_problem(Search *search, const cb_problem *problem, Cell cell, Findings *findings,
                      Error *error);

#endif
