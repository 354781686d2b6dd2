/* What `coopbench sync` measures: every chosen mechanism at every chosen shape. */
#pragma once

#include "engine/sweep.h"
#include "engine/sync/cost.h"

typedef struct {
  List devices;    /* resolved; multi-grid runs a grid on each GPU, repeats included */
  List mechanisms; /* indices into cb_mechanisms; `all` means those of each device */
  List blocks;
  List blocks_per_sm; /* if empty, those of 1, 4 and 8 that fit */
  Budget budget;
  bool remove_barrier;
  const char *label;
} SyncCases;

/* Fails if a mechanism cannot span that many GPUs. */
Status check_sync_cases(const SyncCases *cases, Error *error);

/* Each is one unit of a sweep's work. */
int count_sync_cases(const SyncCases *cases);

/* Takes SyncCases, and delivers SyncRows. */
Measure measure_sync;
