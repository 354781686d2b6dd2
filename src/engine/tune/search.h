/* The search, on one problem, for launch shapes and for the pick of `auto`. */
#pragma once

#include "engine/sweep.h"
#include "engine/tune/profile.h"

enum { MAX_TUNED = 32 }; /* strategies */

/* What beat the defaults. */
typedef struct {
  bool complete; /* false if time ran out or nothing could run; there are no rules then */
  int count;
  TuningRule rules[MAX_TUNED + 1];
  double speedups[MAX_TUNED + 1]; /* over the default; NAN where that cannot run */
} Gains;

typedef struct {
  const Sweep *sweep;
  cb_problem problem;
  Coverage covers;   /* for the rules that it finds */
  double deadline_s; /* on now_s()'s clock; no race starts that would seem to end after it */
  double call_s;     /* what one timed call is expected to cost; the search keeps it up to date */
} Search;

/* A wrong result is STATUS_WRONG. */
Status search_problem(Search *search, Gains *gains, Error *error);
