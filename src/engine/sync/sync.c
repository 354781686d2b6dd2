#include "engine/sync/sync.h"

#include <stdio.h>

static const List USUAL_BLOCKS_PER_SM = {.count = 3, .items = {1, 4, 8}};
static const List ONLY_ONE = {.count = 1, .items = {1}};

/* The CPU device has one shape: a thread on each core. */
static const List *blocks_on(const SyncCases *cases, int device) {
  return device == DEVICE_CPU ? &ONLY_ONE : &cases->blocks;
}

static const List *blocks_per_sm_on(const SyncCases *cases, int device) {
  if (device == DEVICE_CPU) return &ONLY_ONE;
  return cases->blocks_per_sm.count ? &cases->blocks_per_sm : &USUAL_BLOCKS_PER_SM;
}

/* Lists the first CB_MAX_GRIDS of the GPUs, and counts them all. */
static int list_gpus(const SyncCases *cases, int gpus[CB_MAX_GRIDS]) {
  int count = 0;
  for (int i = 0; i < cases->devices.count; i++) {
    if (cases->devices.items[i] == DEVICE_CPU) continue;
    if (count < CB_MAX_GRIDS) gpus[count] = (int)cases->devices.items[i];
    count++;
  }
  return count;
}

/* A mechanism that was asked for by name gets a row even where it cannot run. */
static bool belongs_on(const SyncCases *cases, const cb_mechanism *mechanism, int device) {
  int gpus[CB_MAX_GRIDS];
  if (mechanism->flags & CB_SYNC_MANY_GPUS && device != DEVICE_CPU)
    return list_gpus(cases, gpus) && device == gpus[0];
  return !cases->mechanisms.all ||
         (device == DEVICE_CPU) == ((mechanism->flags & CB_SYNC_ON_CPU) != 0);
}

Status check_sync_cases(const SyncCases *cases, Error *error) {
  int gpus[CB_MAX_GRIDS];
  const int count = list_gpus(cases, gpus);
  for (int i = 0; i < cases->mechanisms.count; i++) {
    const cb_mechanism *mechanism = &cb_mechanisms[cases->mechanisms.items[i]];
    if (mechanism->flags & CB_SYNC_MANY_GPUS && count > CB_MAX_GRIDS)
      return fail(error, STATUS_USAGE, "%s spans at most %d GPUs, and --device lists %d",
                  mechanism->name, CB_MAX_GRIDS, count);
  }
  return STATUS_OK;
}

int count_sync_cases(const SyncCases *cases) {
  int count = 0;
  for (int place = 0; place < cases->devices.count; place++) {
    const int device = (int)cases->devices.items[place];
    if (list_find(&cases->devices, device) < place) continue;
    for (int i = 0; i < cases->mechanisms.count; i++)
      if (belongs_on(cases, &cb_mechanisms[cases->mechanisms.items[i]], device))
        count += blocks_on(cases, device)->count * blocks_per_sm_on(cases, device)->count;
  }
  return count;
}

static Status measure_case(Sweep *sweep, const SyncCases *cases, const SyncCase *which,
                           Error *error) {
  SyncRow row = blank_sync_row(sweep->device, which);
  row.origin.label = cases->label;
  if (sweep_resumes(sweep, &row, 1)) return STATUS_OK;
  char doing[100];
  snprintf(doing, sizeof doing, "%s, %d blocks of %d", row.mechanism, row.grid, row.block);
  TRY(sweep_announce(sweep, doing, error));
  bool launched = false;
  const Status status = measure_cost(sweep->device, which, &row, &launched, error);
  sweep->work_done++;
  /* A default shape that does not fit is left out without a word. */
  const bool asked_for = which->blocks_per_sm == 1 || cases->blocks_per_sm.count > 0;
  if (row.status == ROW_ERROR || (status == STATUS_OK && (launched || asked_for)))
    TRY(sweep_deliver(sweep, &row, row.mechanism, row.status, row.note, error));
  return status;
}

static Status measure_mechanism(Sweep *sweep, const SyncCases *cases, const cb_mechanism *mechanism,
                                Error *error) {
  const int device = sweep->device->info.index;
  SyncCase which = {.mechanism = mechanism,
                    .gpus = {device},
                    .gpu_count = 1,
                    .budget = cases->budget,
                    .remove_barrier = cases->remove_barrier};
  which.budget.should_stop = sweep->listener.should_stop;
  if (mechanism->flags & CB_SYNC_MANY_GPUS) which.gpu_count = list_gpus(cases, which.gpus);
  const List *blocks = blocks_on(cases, device);
  const List *blocks_per_sm = blocks_per_sm_on(cases, device);
  for (int i = 0; i < blocks->count; i++) {
    for (int j = 0; j < blocks_per_sm->count; j++) {
      which.block = (int)blocks->items[i];
      which.blocks_per_sm = (int)blocks_per_sm->items[j];
      TRY(measure_case(sweep, cases, &which, error));
    }
  }
  return STATUS_OK;
}

Status measure_sync(Sweep *sweep, void *what, Error *error) {
  const SyncCases *cases = what;
  for (int i = 0; i < cases->mechanisms.count; i++) {
    const cb_mechanism *mechanism = &cb_mechanisms[cases->mechanisms.items[i]];
    if (belongs_on(cases, mechanism, sweep->device->info.index))
      TRY(measure_mechanism(sweep, cases, mechanism, error));
  }
  return STATUS_OK;
}
