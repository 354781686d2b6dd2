/* A race: several strategies on one problem, verified, then timed sample by sample in turn. */
#ifndef COOPBENCH_MEASURE_RACE_H
#define COOPBENCH_MEASURE_RACE_H

#include "device/device.h"

typedef struct {
  const cb_strategy *strategy;
  int block, grid; /* the shape to plan with; 0 leaves it to the strategy */
} Entrant;

typedef struct {
  cb_problem problem; /* its block and grid are ignored: each entrant has its own */
  CacheMode cache;
  TimingMode timing;
  LaunchMode launch;
  const Entrant *entrants; /* a strategy may enter more than once */
  int entrant_count;

  int reps;            /* 0 samples until the interval is tight or time_limit_s is spent */
  double time_limit_s; /* sampling time for each entrant */
  double timeout_s;    /* a call that takes longer has hung */
  int calls;           /* further calls to verify, each on fresh data, on the same scratch */
  uint64_t seed;
  bool baseline;     /* also time CUB and the ceiling */
  bool profile;      /* one plain call each inside an NVTX range, with no times */
  const void *input; /* the user's n elements in host memory, or NULL to generate data */

  /* Receives the verified output of the first entrant, in order, piece by piece. May be NULL. */
  Status (*dump)(void *context, const void *bytes, size_t size, Error *error);
  void *dump_context;
} Race;

/* A row that names the race's case and origin, with no strategy and nothing measured. */
RunRow race_blank_row(const Device *device, const Race *race);

/* Fills one row per entrant, all but its label and input name. Skipped and wrong rows are no
 * failure. After STATUS_DEVICE the device is unusable, the entrant at fault has an error row, and
 * `finished` tells which rows hold something to write. */
Status race_run(Device *device, const Race *race, RunRow *rows, bool *finished, Error *error);

#endif
