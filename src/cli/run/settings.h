/* The flags of `coopbench run`, as read. */
#ifndef COOPBENCH_CLI_RUN_SETTINGS_H
#define COOPBENCH_CLI_RUN_SETTINGS_H

#include "cli/output.h"

/* The flags that say what to measure and how. A suite's lines hold these, and --label. */
typedef struct {
  TextList strategies;
  List algos, ops, dtypes, sizes, segments, steps, offsets;
  List caches, timings, launches, blocks, grids;
  int reps, check_calls;
  double time_limit_s, timeout_s;
  uint64_t seed;
  const char *input;
  bool no_baseline, no_tuning;
} CaseFlags;

typedef struct {
  CaseFlags cases; /* first, so that a row's offset tells whether it is one of these */
  List devices;
  TextList plugins;
  const char *suite, *dump;
  bool profile;
  OutputFlags output;
} RunSettings;

extern const Option run_options[];

#endif
