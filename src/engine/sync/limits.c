#include "engine/sync/limits.h"

#include "engine/sync/cost.h"

#include <stdio.h>

static Status try_grids(Device *device, LimitFound *found, Error *error) {
  for (int block = 32; block <= 1024; block *= 2) {
    int blocks = 0;
    TRY(device_check(device, cb_try_cooperative_grid(device->stream, block, &blocks),
                     "trying a cooperative launch", error));
    char value[64];
    snprintf(value, sizeof value, "%d blocks of %d threads", blocks, block);
    found("largest cooperative grid", value);
  }
  return STATUS_OK;
}

static Status try_cluster(Device *device, bool cooperative, LimitFound *found, Error *error) {
  static const char doing[] = "trying a cluster launch";
  bool built = false;
  int blocks = 0;
  TRY(device_check(device, cb_built_for_clusters(&built), doing, error));
  if (built)
    TRY(device_check(device, cb_try_cluster(device->stream, cooperative, &blocks), doing, error));
  char value[64] = "not allowed";
  if (blocks) snprintf(value, sizeof value, "%d blocks", blocks);
  if (!built)
    snprintf(value, sizeof value, "none: needs %scompute capability 9.0",
             device->info.limits.cc >= 90 ? "a build for " : "");
  found(cooperative ? "largest cooperative cluster" : "largest cluster", value);
  return STATUS_OK;
}

static Status try_graph(Device *device, LimitFound *found, Error *error) {
  bool works = false;
  TRY(device_check(device, cb_try_cooperative_graph(device->stream, &works),
                   "trying a cooperative launch in a graph", error));
  found("cooperative launch in a graph", works ? "yes" : "no");
  return STATUS_OK;
}

/* Two grids overlap if they can pass data to and fro, which is multi-grid's proof. */
static Status try_overlap(Device *device, LimitFound *found, Error *error) {
  SyncCase two_grids = {.mechanism = cb_mechanisms,
                        .block = 256,
                        .blocks_per_sm = 1,
                        .gpus = {device->info.index, device->info.index},
                        .gpu_count = 2,
                        .budget.timeout_s = DEFAULT_TIMEOUT_S,
                        .proof_only = true};
  while (!(two_grids.mechanism->flags & CB_SYNC_MANY_GPUS)) two_grids.mechanism++;
  SyncRow row = blank_sync_row(device, &two_grids);
  bool launched = false;
  TRY(measure_cost(device, &two_grids, &row, &launched, error));
  char value[NOTE_SIZE + 8] = "yes";
  if (row.status != ROW_OK) snprintf(value, sizeof value, "no: %s", row.note);
  found("two cooperative grids overlap", value);
  return STATUS_OK;
}

Status try_limits(Device *device, LimitFound *found, Error *error) {
  if (device->info.index == DEVICE_CPU) return STATUS_OK;
  TRY(try_grids(device, found, error));
  TRY(try_cluster(device, false, found, error));
  TRY(try_cluster(device, true, found, error));
  TRY(try_graph(device, found, error));
  return try_overlap(device, found, error);
}
