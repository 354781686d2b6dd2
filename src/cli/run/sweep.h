/* Runs every case on every device, and writes each row as soon as it is measured. */
#ifndef COOPBENCH_CLI_RUN_SWEEP_H
#define COOPBENCH_CLI_RUN_SWEEP_H

#include "cli/progress.h"
#include "cli/run/cases.h"
#include "io/npy_dump.h"
#include "tune/profile.h"

typedef struct {
  int rows[ROW_ERROR + 1]; /* written, by status */
  int resumed;             /* found in the file already */
  char first_skip[700];
} Tally;

typedef struct {
  const RunSettings *settings;
  const Run *runs;
  int run_count;
  Sink *sink;
  NpyDump *dump; /* or NULL */
  Progress progress;
  Tally tally;
} Sweep;

/* The sweep's size on one device. Counting stops soon after MAX_CASES. */
typedef struct {
  int cases;
  double work;
  int left_out; /* setups that `all` strategies cannot enter */
  char why_left_out[REASON_SIZE + 100];
  cb_problem last_problem;
} Census;

Census take_census(const Sweep *sweep, bool on_cpu);

/* Skipped and wrong rows are no failure: see the tally. */
Status sweep_device(Sweep *sweep, int device_index, Error *error);

#endif
