/* The cost of one synchronisation, for one mechanism at one launch shape. */
#pragma once

#include "engine/sampler.h"
#include "sync/sync.h"

typedef struct {
  const cb_mechanism *mechanism;
  int block, blocks_per_sm;
  int gpus[CB_MAX_GRIDS], gpu_count; /* the first is the open device; only multi-grid has more */
  Budget budget;
  bool remove_barrier; /* run the proof without the mechanism, and time nothing */
  bool proof_only;     /* an ok row with no times will do */
} SyncCase;

/* The row of a case that has not run yet. Its label is left empty. */
SyncRow blank_sync_row(const Device *device, const SyncCase *which);

/* Proves the mechanism, then times it, and completes the row. Skipped and wrong rows are no
 * failure; STATUS_DEVICE comes with an error row. `launched` is false if the shape was refused. */
Status measure_cost(Device *device, const SyncCase *which, SyncRow *row, bool *launched,
                    Error *error);
