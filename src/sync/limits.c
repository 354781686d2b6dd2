#include "sync/limits.h"

#include "device/timing.h"
#include "sync/cost.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 3, 4))) static void add_limit(Limits *limits, const char *name,
                                                            const char *format, ...) {
  Limit *limit = &limits->items[limits->count++];
  snprintf(limit->name, sizeof limit->name, "%s", name);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(limit->value, sizeof limit->value, format, arguments);
  va_end(arguments);
}

static void add_blocks(Limits *limits, const char *name, int blocks) {
  if (blocks)
    add_limit(limits, name, "%d blocks", blocks);
  else
    add_limit(limits, name, "not allowed");
}

static Status try_grids(Device *device, Limits *limits, Error *error) {
  for (int block = 32; block <= 1024; block *= 2) {
    int blocks = 0;
    TRY(device_check(device, cb_try_cooperative_grid(device_stream(device), block, &blocks),
                     "trying a cooperative launch", error));
    add_limit(limits, "largest cooperative grid", "%d blocks of %d threads", blocks, block);
  }
  return STATUS_OK;
}

static Status try_clusters(Device *device, Limits *limits, Error *error) {
  static const char *const names[] = {"largest cluster", "largest cooperative cluster"};
  static const char doing[] = "trying a cluster launch";
  bool built = false;
  TRY(device_check(device, cb_built_for_clusters(&built), doing, error));
  for (int cooperative = 0; cooperative < 2; cooperative++) {
    int blocks = 0;
    if (!built) {
      add_limit(limits, names[cooperative], "none: needs %scompute capability 9.0",
                device_info(device)->limits.cc >= 90 ? "a build for " : "");
      continue;
    }
    TRY(device_check(device, cb_try_cluster(device_stream(device), cooperative, &blocks), doing,
                     error));
    add_blocks(limits, names[cooperative], blocks);
  }
  return STATUS_OK;
}

static Status try_graph(Device *device, Limits *limits, Error *error) {
  bool works = false;
  TRY(device_check(device, cb_try_cooperative_graph(device_stream(device), &works),
                   "trying a cooperative launch in a graph", error));
  add_limit(limits, "cooperative launch in a graph", "%s", works ? "yes" : "no");
  return STATUS_OK;
}

/* Two grids overlap if they can pass data to and fro, which is multi-grid's proof. */
static Status try_overlap(Device *device, Limits *limits, Error *error) {
  const int gpus[] = {device_info(device)->index, device_info(device)->index};
  SyncCase two_grids = {cb_mechanisms, .block = 256, .blocks_per_sm = 1, gpus, .gpu_count = 2};
  while (!(two_grids.mechanism->flags & CB_SYNC_MANY_GPUS)) two_grids.mechanism++;
  SyncRow row = sync_row(device, &two_grids);
  bool refused = false;
  TRY(measure_sync(device, &two_grids, &(CostMethod){.proof_only = true}, &row, &refused, error));
  const bool overlap = row.status == ROW_OK;
  add_limit(limits, "two cooperative grids overlap", "%s%s",
            overlap ? "yes" : "no: ", overlap ? "" : row.note);
  return STATUS_OK;
}

Status try_limits(Device *device, Limits *limits, Error *error) {
  limits->count = 0;
  if (device_info(device)->index == DEVICE_CPU) return STATUS_OK;
  TRY(try_grids(device, limits, error));
  TRY(try_clusters(device, limits, error));
  TRY(try_graph(device, limits, error));
  return try_overlap(device, limits, error);
}
