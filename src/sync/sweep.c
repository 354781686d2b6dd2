#include "sync/sweep.h"

#include "base/interrupt.h"
#include "cli/progress.h"
#include "device/timing.h"

#include <stdio.h>

static const List USUAL_BLOCKS_PER_SM = {.count = 3, .items = {1, 4, 8}};
static const List ONLY_ONE = {.count = 1, .items = {1}};

typedef struct {
  const SyncSweep *sweep;
  const char *label;
  Sink *sink;
  Error *error;
  Progress progress;
  int gpus[MAX_LIST], gpu_count; /* as listed, with repeats */
  int rows[ROW_ERROR + 1];       /* written, by status */
  int resumed;
  char first_skip[600];
} Sweeper;

/* The CPU device has one shape: a thread on each core. */
static const List *blocks_on(const SyncSweep *sweep, int device) {
  return device == DEVICE_CPU ? &ONLY_ONE : &sweep->blocks;
}

static const List *blocks_per_sm_on(const SyncSweep *sweep, int device) {
  if (device == DEVICE_CPU) return &ONLY_ONE;
  return sweep->blocks_per_sm.count ? &sweep->blocks_per_sm : &USUAL_BLOCKS_PER_SM;
}

/* A mechanism that was asked for by name gets a row even where it cannot run. */
static bool belongs_on(const Sweeper *sweeper, const cb_mechanism *mechanism, int device) {
  if (mechanism->flags & CB_SYNC_MANY_GPUS && device != DEVICE_CPU)
    return device == sweeper->gpus[0];
  return !sweeper->sweep->mechanisms.all ||
         (device == DEVICE_CPU) == ((mechanism->flags & CB_SYNC_ON_CPU) != 0);
}

static Status write_row(Sweeper *sweeper, const SyncRow *row, Error *error) {
  if (row->status == ROW_SKIPPED && !sweeper->rows[ROW_SKIPPED])
    snprintf(sweeper->first_skip, sizeof sweeper->first_skip, "%s: %s", row->mechanism, row->note);
  sweeper->rows[row->status]++;
  progress_clear(&sweeper->progress);
  return sink_write_sync(sweeper->sink, row, error);
}

static Status run_case(Sweeper *sweeper, Device *device, const SyncCase *which) {
  if (interrupted()) return STATUS_INTERRUPTED;
  SyncRow row = sync_row(device, which);
  row.origin.label = sweeper->label;
  if (sink_has_sync(sweeper->sink, &row)) {
    sweeper->resumed++;
    progress_skip(&sweeper->progress, 1);
    return STATUS_OK;
  }
  progress_show(&sweeper->progress, "%s, %d blocks of %d", row.mechanism, row.grid, row.block);
  bool refused = false;
  const Status status =
      measure_sync(device, which, &sweeper->sweep->method, &row, &refused, sweeper->error);
  progress_advance(&sweeper->progress, 1);
  if (status == STATUS_DEVICE) {
    Error second; /* the device's failure is the one to report */
    write_row(sweeper, &row, &second);
  }
  TRY(status);
  const bool asked_for = which->blocks_per_sm == 1 || sweeper->sweep->blocks_per_sm.count > 0;
  return refused && !asked_for ? STATUS_OK : write_row(sweeper, &row, sweeper->error);
}

static Status run_mechanism(Sweeper *sweeper, Device *device, const cb_mechanism *mechanism) {
  const int index = device_info(device)->index;
  const List *blocks = blocks_on(sweeper->sweep, index);
  const List *blocks_per_sm = blocks_per_sm_on(sweeper->sweep, index);
  const bool spans = mechanism->flags & CB_SYNC_MANY_GPUS;
  for (int i = 0; i < blocks->count; i++) {
    for (int j = 0; j < blocks_per_sm->count; j++) {
      const SyncCase which = {mechanism, (int)blocks->items[i], (int)blocks_per_sm->items[j],
                              spans ? sweeper->gpus : &index, spans ? sweeper->gpu_count : 1};
      TRY(run_case(sweeper, device, &which));
    }
  }
  return STATUS_OK;
}

static Status run_device(Sweeper *sweeper, int index) {
  const List *mechanisms = &sweeper->sweep->mechanisms;
  Device *device = NULL;
  TRY(sink_select_device(sweeper->sink, index, sweeper->error));
  TRY(device_open(index, &device, sweeper->error));
  device_set_timeout(device, sweeper->sweep->timeout_s);
  Status status = STATUS_OK;
  for (int i = 0; i < mechanisms->count && status == STATUS_OK; i++) {
    const cb_mechanism *mechanism = &cb_mechanisms[mechanisms->items[i]];
    if (belongs_on(sweeper, mechanism, index)) status = run_mechanism(sweeper, device, mechanism);
  }
  device_close(device);
  return status;
}

static double count_cases(const Sweeper *sweeper, const List *devices) {
  const SyncSweep *sweep = sweeper->sweep;
  double cases = 0;
  for (int d = 0; d < devices->count; d++) {
    const int device = (int)devices->items[d];
    for (int i = 0; i < sweep->mechanisms.count; i++)
      if (belongs_on(sweeper, &cb_mechanisms[sweep->mechanisms.items[i]], device))
        cases += blocks_on(sweep, device)->count * blocks_per_sm_on(sweep, device)->count;
  }
  return cases;
}

static Status verdict(const Sweeper *sweeper) {
  const int wrong = sweeper->rows[ROW_WRONG];
  if (wrong)
    return fail(sweeper->error, STATUS_WRONG, "%d %s stale data%s", wrong,
                wrong == 1 ? "case read" : "cases read",
                sweeper->sweep->method.remove_barrier ? ", as expected with --remove-barrier" : "");
  if (sweeper->rows[ROW_OK] || sweeper->resumed) return STATUS_OK;
  return fail(sweeper->error, STATUS_DEVICE, "no case could run (%s)", sweeper->first_skip);
}

Status check_sync_sweep(const SyncSweep *sweep, const List *devices, Error *error) {
  int gpus = 0;
  for (int i = 0; i < devices->count; i++) gpus += devices->items[i] != DEVICE_CPU;
  for (int i = 0; i < sweep->mechanisms.count; i++) {
    const cb_mechanism *mechanism = &cb_mechanisms[sweep->mechanisms.items[i]];
    if (mechanism->flags & CB_SYNC_MANY_GPUS && gpus > CB_MAX_GRIDS)
      return fail(error, STATUS_USAGE, "%s spans at most %d GPUs, and --device lists %d",
                  mechanism->name, CB_MAX_GRIDS, gpus);
  }
  return STATUS_OK;
}

Status run_sync_sweep(const SyncSweep *sweep, const List *devices, const char *label, bool quiet,
                      Sink *sink, Error *error) {
  Sweeper sweeper = {.sweep = sweep, .label = label, .sink = sink, .error = error};
  List distinct = {0};
  for (int i = 0; i < devices->count; i++) {
    const int64_t device = devices->items[i];
    if (device != DEVICE_CPU) sweeper.gpus[sweeper.gpu_count++] = (int)device;
    if (!list_has(&distinct, device)) TRY(list_add(&distinct, device, error));
  }
  sweeper.progress = progress_start(count_cases(&sweeper, &distinct), quiet);
  Status status = STATUS_OK;
  for (int i = 0; i < distinct.count && status == STATUS_OK; i++)
    status = run_device(&sweeper, (int)distinct.items[i]);
  progress_clear(&sweeper.progress);
  if (status == STATUS_INTERRUPTED)
    return fail(error, status, "interrupted; with -o FILE, --resume runs the missing cases");
  return status == STATUS_OK ? verdict(&sweeper) : status;
}
