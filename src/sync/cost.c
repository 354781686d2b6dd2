#include "sync/cost.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "device/timing.h"
#include "measure/stats.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_SAMPLES = SAMPLES_FOR_INTERVAL }; /* even when the time limit has passed */

/* A case in progress. Each step does nothing more once the row has stopped being ok. */
typedef struct {
  Device *device;
  const cb_mechanism *mechanism;
  const cb_sync_backend *backend;
  const CostMethod *method;
  cb_sync_case run;
  int repeats; /* of the next enqueue */
  bool gate_failed;
  SyncRow *row;
  Error *error;
} Trial;

__attribute__((format(printf, 3, 4))) static Status conclude(SyncRow *row, RowStatus status,
                                                             const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(row->note, sizeof row->note, format, arguments);
  va_end(arguments);
  row->status = status;
  return STATUS_OK;
}

static void remark(SyncRow *row, const char *text) {
  const size_t used = strlen(row->note);
  snprintf(row->note + used, sizeof row->note - used, "%s%s", used ? "; " : "", text);
}

static Status check(const Trial *trial, int code) {
  return device_check(trial->device, code, trial->mechanism->name, trial->error);
}

static TimingMode timing_of(const Trial *trial) {
  return trial->mechanism->flags & CB_SYNC_HOST_TIMED ? TIMING_LATENCY : TIMING_GPU;
}

/* Waits for the work, and acts on what stopped its threads, if anything did. */
static Status collect(Trial *trial, cb_sync_report *report) {
  TRY(device_wait(trial->device, trial->error));
  TRY(check(trial, trial->backend->read_report(&trial->run, report)));
  TRY(check(trial, (int)report->launch_error));
  if (!report->gave_up) return STATUS_OK;
  if (trial->mechanism->flags & CB_SYNC_MANY_GPUS)
    return conclude(trial->row, ROW_SKIPPED, "the grids did not run at the same time");
  return fail(trial->error, STATUS_DEVICE, "%s: a block reached its deadline waiting for another",
              trial->mechanism->name);
}

static Status prove(Trial *trial) {
  const bool removed = trial->method->remove_barrier;
  cb_sync_report report;
  TRY(check(trial, trial->mechanism->hooks->prove(&trial->run, removed)));
  TRY(collect(trial, &report));
  if (trial->row->status != ROW_OK) return STATUS_OK;
  if (report.stale_round)
    return conclude(trial->row, ROW_WRONG, "a thread read stale data in round %u of %d%s",
                    report.stale_round, CB_PROOF_ROUNDS,
                    removed ? ", with the barrier removed" : "");
  if (report.rounds != CB_PROOF_ROUNDS)
    return conclude(trial->row, ROW_WRONG, "%u of the proof's %d rounds ran", report.rounds,
                    CB_PROOF_ROUNDS);
  if (removed)
    return conclude(trial->row, ROW_SKIPPED,
                    "no stale data with the barrier removed: something else kept the threads in "
                    "step, such as a block of one warp or a tool that runs kernels one at a time");
  return STATUS_OK;
}

static int enqueue(void *context) {
  Trial *trial = context;
  return trial->mechanism->hooks->enqueue(&trial->run, trial->repeats);
}

/* Loads the timed kernels, which cannot happen behind the gate. */
static Status warm_up(Trial *trial) {
  TRY(device_warm(trial->device, trial->error));
  for (int i = 0; i < 2 && trial->row->status == ROW_OK; i++) {
    cb_sync_report report;
    trial->repeats = trial->run.repeats[i];
    TRY(check(trial, enqueue(trial)));
    TRY(collect(trial, &report));
  }
  return STATUS_OK;
}

static int extra_repeats(const Trial *trial) {
  return trial->run.repeats[1] - trial->run.repeats[0];
}

/* Times a short run and a long one. Whatever happens once in each drops out of the difference. */
static Status sample_difference(Trial *trial, double *ns, double *clock_mhz) {
  Sample samples[2];
  for (int i = 0; i < 2; i++) {
    trial->repeats = trial->run.repeats[i];
    TRY(device_sample(trial->device, (Work){enqueue, trial},
                      (SampleMethod){.timing = timing_of(trial)}, &samples[i], trial->error));
    trial->gate_failed |= samples[i].gate_failed;
  }
  *ns = 1e3 * (samples[1].us - samples[0].us) / extra_repeats(trial);
  *clock_mhz = samples[1].clock_mhz;
  cb_sync_report report;
  return collect(trial, &report);
}

static void record_times(Trial *trial, double *times, double *clocks, int count) {
  SyncRow *row = trial->row;
  const Summary time = summarize(times, count);
  if (time.median <= 0) {
    conclude(row, ROW_SKIPPED, "the cost is smaller than the noise of the timings");
    return;
  }
  row->time = time;
  row->time.ci_low =
      fmax(time.ci_low, 0); /* noise can make a difference negative, but no cost is */
  if (!isnan(clocks[0])) row->origin.sm_clock_mhz = summarize(clocks, count).median;
  if (!isnan(clocks[0])) row->cycles = 1e-3 * time.median * row->origin.sm_clock_mhz;
  if (trial->gate_failed) remark(row, "no gate: the host's launch cost may be included");
}

static Status take_samples(Trial *trial, double *times, double *clocks, int most) {
  const CostMethod *method = trial->method;
  const double tick_ns =
      1e3 * device_tick_us(trial->device, timing_of(trial)) / extra_repeats(trial);
  const double deadline_s = now_s() + method->time_limit_s;
  int count = 0;
  while (count < most) {
    if (interrupted()) return STATUS_INTERRUPTED;
    TRY(sample_difference(trial, &times[count], &clocks[count]));
    if (trial->row->status != ROW_OK) return STATUS_OK;
    count++;
    if (method->reps || count < FEWEST_SAMPLES) continue;
    /* Sorting after every sample of a long series would take longer than the samples do. */
    if (count < 100 || count % (count / 20) == 0) {
      const Summary so_far = summarize(times, count);
      if (summary_is_tight(&so_far, tick_ns)) break;
    }
    if (now_s() > deadline_s) {
      remark(trial->row, "stopped at the time limit");
      break;
    }
  }
  record_times(trial, times, clocks, count);
  return STATUS_OK;
}

static Status time_case(Trial *trial) {
  TRY(warm_up(trial));
  if (trial->row->status != ROW_OK) return STATUS_OK;
  const int most = trial->method->reps > 0 ? trial->method->reps : MAX_SAMPLES;
  double *values = calloc(2 * (size_t)most, sizeof *values);
  if (!values) return fail(trial->error, STATUS_DEVICE, "out of memory for %d samples", most);
  const Status status = take_samples(trial, values, values + most, most);
  free(values);
  return status;
}

static Status run_trial(Trial *trial, bool *shape_refused) {
  TRY(check(trial, trial->backend->open(&trial->run)));
  const int prepared = trial->mechanism->hooks->prepare(&trial->run);
  *shape_refused = prepared == CB_SKIP;
  if (!*shape_refused) TRY(check(trial, prepared));
  conclude(trial->row, *shape_refused ? ROW_SKIPPED : ROW_OK, "%s", trial->run.note);
  if (*shape_refused) return STATUS_OK;
  trial->row->grid = trial->run.grid;
  TRY(prove(trial));
  return trial->row->status != ROW_OK || trial->method->proof_only ? STATUS_OK : time_case(trial);
}

SyncRow sync_row(const Device *device, const SyncCase *which) {
  return (SyncRow){.mechanism = which->mechanism->name,
                   .scope = which->mechanism->scope,
                   .block = which->block,
                   .grid = device_info(device)->limits.sm_count * which->blocks_per_sm,
                   .blocks_per_sm = which->blocks_per_sm,
                   .time = no_summary(),
                   .cycles = NAN,
                   .origin = device_origin(device)};
}

Status measure_sync(Device *device, const SyncCase *which, const CostMethod *method, SyncRow *row,
                    bool *shape_refused, Error *error) {
  const cb_mechanism *mechanism = which->mechanism;
  const DeviceInfo *info = device_info(device);
  const bool on_cpu = info->index == DEVICE_CPU;
  *shape_refused = on_cpu != ((mechanism->flags & CB_SYNC_ON_CPU) != 0);
  if (*shape_refused)
    return conclude(row, ROW_SKIPPED, on_cpu ? "needs a GPU" : "needs --device cpu");

  Trial trial = {.device = device,
                 .mechanism = mechanism,
                 .backend = on_cpu ? &cb_sync_cpu : &cb_sync_gpu,
                 .method = method,
                 .run = {.device = info->limits,
                         .stream = device_stream(device),
                         .gpus = which->gpus,
                         .gpu_count = which->gpu_count,
                         .block = which->block,
                         .blocks_per_sm = which->blocks_per_sm,
                         .repeats = {mechanism->repeats[0], mechanism->repeats[1]}},
                 .row = row,
                 .error = error};
  const Status status = run_trial(&trial, shape_refused);
  trial.backend->close(&trial.run);
  if (status == STATUS_DEVICE) conclude(row, ROW_ERROR, "%s", error->message);
  return status;
}
