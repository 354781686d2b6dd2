/* What `coopbench run` measures: every case of some runs, a race at a time. */
#pragma once

#include "core/problem.h"
#include "engine/run/cases.h"
#include "engine/sweep.h"
#include "io/npy_dump.h"

typedef struct {
  Run *items;
  int count;
  NpyDump *dump; /* for the output of the only case, or NULL */
  /* Follows each timed row, if the runs ask for explanations. */
  void (*explain)(const RunRow *row, const Explanation *found, const Run *run);
} Runs;

/* The size of a sweep. */
typedef struct {
  int cases;
  double work;
  int left_out; /* setups that no strategy of `all` can enter, on the last device */
  char why_left_out[REASON_SIZE + sizeof(ProblemName) + 2];
  Setup last_setup;
} Census;

/* Needs no driver. More than MAX_CASES is a usage error. */
Status take_census(const Runs *runs, const List *devices, Census *census, Error *error);

/* Takes Runs, and delivers RunRows. */
Measure measure_runs;
