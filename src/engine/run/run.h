/* What `coopbench run` measures: every case of some runs, a race at a time. */
#pragma once

#include "engine/run/cases.h"
#include "engine/sweep.h"
#include "io/npy_dump.h"

typedef struct {
  Run *items;
  int count;
  NpyDump *dump; /* for the output of the only case, or NULL */
} Runs;

/* The size of a sweep. */
typedef struct {
  int cases;
  double work;
  int left_out; /* setups that no strategy of `all` can enter, on the last device */
  char why_left_out[REASON_SIZE + 128];
  Setup last_setup;
} Census;

/* Needs no driver. More than MAX_CASES is a usage error. */
Status take_census(const Runs *runs, const List *devices, Census *census, Error *error);

/* Takes Runs, and delivers RunRows. */
Measure measure_runs;
