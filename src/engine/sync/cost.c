#include "engine/sync/cost.h"

#include "core/stats.h"

#include <stdlib.h>

/* A case in progress. Each step does nothing more once the row has stopped being ok. */
typedef struct {
  Device *device;
  SyncCase which;
  const cb_sync_backend *backend;
  cb_sync_case run;
  int repeats; /* of the next enqueue */
  bool launched;
  Series series;
  SyncRow row;
  Error error;
} Trial;

static Status check(Trial *trial, int code) {
  return device_check(trial->device, code, "a call failed", &trial->error);
}

#define TRY_HOOK(trial, call) TRY(check(trial, WATCHED((trial)->device, call)))

static TimingMode timing_of(const Trial *trial) {
  return trial->which.mechanism->flags & CB_SYNC_HOST_TIMED ? TIMING_LATENCY : TIMING_GPU;
}

/* Waits for the work, and acts on what stopped its threads, if anything did. */
static Status collect(Trial *trial, cb_sync_report *report) {
  const cb_mechanism *mechanism = trial->which.mechanism;
  TRY(device_wait(trial->device, &trial->error));
  TRY_HOOK(trial, trial->backend->read_report(&trial->run, report));
  TRY(check(trial, (int)report->launch_error));
  if (!report->gave_up) return STATUS_OK;
  if (!(mechanism->flags & CB_SYNC_MANY_GPUS))
    return fail(&trial->error, STATUS_DEVICE, "a block reached its deadline waiting for another");
  CONCLUDE(&trial->row, ROW_SKIPPED, "the grids did not run at the same time");
  return STATUS_OK;
}

static Status prove(Trial *trial) {
  const bool removed = trial->which.remove_barrier;
  SyncRow *row = &trial->row;
  cb_sync_report report;
  TRY_HOOK(trial, trial->which.mechanism->hooks->prove(&trial->run, removed));
  TRY(collect(trial, &report));
  if (row->status != ROW_OK) return STATUS_OK;
  if (report.stale_round) {
    CONCLUDE(row, ROW_WRONG, "a thread read stale data in round %u of %d%s", report.stale_round,
             CB_PROOF_ROUNDS, removed ? ", with the barrier removed" : "");
  } else if (report.rounds != CB_PROOF_ROUNDS) {
    CONCLUDE(row, ROW_WRONG, "%u of the proof's %d rounds ran", report.rounds, CB_PROOF_ROUNDS);
  } else if (removed) {
    CONCLUDE(row, ROW_SKIPPED,
             "no stale data with the barrier removed: something else kept the threads in step, "
             "such as a block of one warp or a tool that runs kernels one at a time");
  }
  return STATUS_OK;
}

static int enqueue(void *context) {
  Trial *trial = context;
  return trial->which.mechanism->hooks->enqueue(&trial->run, trial->repeats);
}

/* Loads the timed kernels, which cannot happen behind the gate. */
static Status warm_up(Trial *trial) {
  TRY(device_warm(trial->device, &trial->error));
  for (int i = 0; i < 2 && trial->row.status == ROW_OK; i++) {
    cb_sync_report report;
    trial->repeats = trial->run.repeats[i];
    TRY_HOOK(trial, enqueue(trial));
    TRY(collect(trial, &report));
  }
  return STATUS_OK;
}

static int extra_repeats(const Trial *trial) {
  return trial->run.repeats[1] - trial->run.repeats[0];
}

/* Times a short run and a long one. Whatever happens once in each drops out of the difference. */
static Status time_difference(void *context, Sample *sample, Error *error) {
  Trial *trial = context;
  const SampleMethod method = {.timing = timing_of(trial), .no_gate = trial->series.ungated};
  Sample runs[2];
  for (int i = 0; i < 2; i++) {
    trial->repeats = trial->run.repeats[i];
    TRY(device_sample(trial->device, (Work){enqueue, trial}, method, &runs[i], error));
  }
  *sample = (Sample){.us = (runs[1].us - runs[0].us) / extra_repeats(trial),
                     .clock_mhz = fmin(runs[0].clock_mhz, runs[1].clock_mhz),
                     .gate_failed = runs[0].gate_failed || runs[1].gate_failed};
  cb_sync_report report;
  return collect(trial, &report);
}

static void complete_row(Trial *trial) {
  SyncRow *row = &trial->row;
  const Series *series = &trial->series;
  const Summary us = summarize_series(&trial->series);
  if (us.median <= 0) {
    CONCLUDE(row, ROW_SKIPPED, "the cost is smaller than the noise of the timings");
  } else {
    row->time.samples = us.samples;
    row->time.median = 1e3 * us.median;
    row->time.ci_low = 1e3 * us.ci_low;
    row->time.ci_high = 1e3 * us.ci_high;
    row->origin.sm_clock_mhz = series_clock_mhz(series);
    row->cycles = us.median * row->origin.sm_clock_mhz;
    if (series->samples.out_of_time) note_add(row->note, "stopped at the time limit");
    if (series->ungated)
      note_add(row->note, "the time may include the host's launch cost, which could not be hidden");
    note_throttling(trial->device, series, row->note);
  }
  note_add(row->note, "%s", describe_sharing(device_sharing(trial->device)));
}

static Status time_case(Trial *trial) {
  TRY(warm_up(trial));
  Series *series = &trial->series;
  *series =
      (Series){.time_once = time_difference,
               .context = trial,
               .status = &trial->row.status,
               .tick_us = device_tick_us(trial->device, timing_of(trial)) / extra_repeats(trial)};
  TRY(sample_in_turn(trial->device, &trial->which.budget, 0, &series, 1, &trial->error));
  if (trial->row.status == ROW_OK) complete_row(trial);
  return STATUS_OK;
}

static Status run_trial(void *context) {
  Trial *trial = context;
  TRY_HOOK(trial, trial->backend->open(&trial->run));
  const int prepared = WATCHED(trial->device, trial->which.mechanism->hooks->prepare(&trial->run));
  trial->launched = prepared != CB_SKIP;
  CONCLUDE(&trial->row, trial->launched ? ROW_OK : ROW_SKIPPED, "%s", trial->run.note);
  if (!trial->launched) return STATUS_OK;
  if (trial->which.mechanism->flags & CB_SYNC_DIVERGED)
    note_add(trial->row.note, "includes divergence");
  TRY(check(trial, prepared));
  trial->row.grid = trial->run.grid;
  TRY(prove(trial));
  return trial->row.status != ROW_OK || trial->which.proof_only ? STATUS_OK : time_case(trial);
}

SyncRow blank_sync_row(const Device *device, const SyncCase *which) {
  return (SyncRow){.mechanism = which->mechanism->name,
                   .scope = which->mechanism->scope,
                   .block = which->block,
                   .grid = device->info.limits.sm_count * which->blocks_per_sm,
                   .blocks_per_sm = which->blocks_per_sm,
                   .time = no_summary(),
                   .cycles = NAN,
                   .origin = device_origin(device)};
}

Status measure_cost(Device *device, const SyncCase *which, SyncRow *row, bool *launched,
                    Error *error) {
  const cb_mechanism *mechanism = which->mechanism;
  const bool on_cpu = device->info.index == DEVICE_CPU;
  *launched = false;
  if (on_cpu != ((mechanism->flags & CB_SYNC_ON_CPU) != 0)) {
    CONCLUDE(row, ROW_SKIPPED, "%s", on_cpu ? "needs a GPU" : "needs --device cpu");
    return STATUS_OK;
  }
  /* On the heap, because work that has hung goes on using it. */
  Trial *trial = allocate(1, sizeof *trial);
  *trial = (Trial){.device = device,
                   .which = *which,
                   .backend = on_cpu ? &cb_sync_cpu : &cb_sync_gpu,
                   .run = {.device = device->info.limits,
                           .stream = device->stream,
                           .gpus = trial->which.gpus,
                           .gpu_count = which->gpu_count,
                           .block = which->block,
                           .blocks_per_sm = which->blocks_per_sm,
                           .repeats = {mechanism->repeats[0], mechanism->repeats[1]}},
                   .row = *row};
  const Status status =
      device_supervise(device, which->budget.timeout_s, run_trial, trial, &trial->error);
  *row = trial->row;
  *launched = trial->launched;
  if (status != STATUS_OK) *error = trial->error;
  if (status == STATUS_DEVICE) {
    CONCLUDE(row, ROW_ERROR, "%s", error->message);
    fail(error, status, "%s: %s", mechanism->name, error->message);
  }
  if (device->hung) return status; // NOLINT(clang-analyzer-unix.Malloc)
  trial->backend->close(&trial->run);
  clear_series(&trial->series);
  free(trial);
  return status;
}
