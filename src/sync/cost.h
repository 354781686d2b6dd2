/* The cost of one synchronisation, for one mechanism at one launch shape. */
#ifndef COOPBENCH_SYNC_COST_H
#define COOPBENCH_SYNC_COST_H

#include "device/device.h"
#include "sync/sync.h"

typedef struct {
  int reps;            /* 0 samples until the interval is tight or time_limit_s is spent */
  double time_limit_s; /* for each case */
  bool remove_barrier; /* run the proof without the mechanism, and time nothing */
  bool proof_only;     /* an ok row with no times will do */
} CostMethod;

typedef struct {
  const cb_mechanism *mechanism;
  int block, blocks_per_sm;
  const int *gpus; /* for a mechanism that spans GPUs; the first is the open device */
  int gpu_count;
} SyncCase;

/* The row of a case that has not run yet. Its label is left empty. */
SyncRow sync_row(const Device *device, const SyncCase *which);

/* Proves the mechanism, then times it, and completes the row. Skipped and wrong rows are no
 * failure; STATUS_DEVICE comes with an error row. `shape_refused` tells that nothing was launched.
 */
Status measure_sync(Device *device, const SyncCase *which, const CostMethod *method, SyncRow *row,
                    bool *shape_refused, Error *error);

#endif
