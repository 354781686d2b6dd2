/* Every chosen mechanism at every chosen shape on every device, a row at a time. */
#ifndef COOPBENCH_SYNC_SWEEP_H
#define COOPBENCH_SYNC_SWEEP_H

#include "cli/numbers.h"
#include "results/sink.h"
#include "sync/cost.h"

typedef struct {
  List mechanisms; /* indices into cb_mechanisms; `all` means those of each device */
  List blocks;
  List blocks_per_sm; /* if empty, those of 1, 4 and 8 that fit */
  CostMethod method;
  double timeout_s;
} SyncSweep;

/* Checks that the mechanisms can span `devices`, which are resolved and may repeat. */
Status check_sync_sweep(const SyncSweep *sweep, const List *devices, Error *error);

/* Gives STATUS_WRONG after any wrong row, and STATUS_DEVICE if no case could run. */
Status run_sync_sweep(const SyncSweep *sweep, const List *devices, const char *label, bool quiet,
                      Sink *sink, Error *error);

#endif
