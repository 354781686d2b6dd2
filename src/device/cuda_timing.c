/* Waiting for a GPU and timing it. A gated sample is this sequence on the stream:
 *
 *   flush, clock probe, gate, start event, the call, stop event, clock probe
 *
 * The host opens the gate once the stop event is queued, so the GPU never waits for a launch. */
#include "core/clock.h"
#include "device/cuda_backend.h"

#include <unistd.h>

enum { GATE_DEADLINE_NS = 100000000, BLOCKED_LAUNCH_LIMIT = 2, FLUSH_L2_MULTIPLE = 4 };
enum { FINEST_TICK_NS = 32 };

static const double WARM_UP_S = 0.1;
static const double COOLS_AFTER_S = 1;
static const double SPIN_S = 0.5; /* a longer wait sleeps between polls */

static Status wait_for_stream(Device *device, Error *error) {
  const double start = now_s();
  const double limit = fmax(device->timeout_s, device->queued_s);
  device->queued_s = 0;
  for (;;) {
    const double waited = now_s() - start;
    const cudaError_t code = cudaStreamQuery(device->stream);
    if (code != cudaErrorNotReady) return device_check(device, (int)code, "a kernel failed", error);
    if (waited > limit) return device_hang(device, error);
    if (waited > SPIN_S) usleep(100);
  }
}

Status gpu_wait(Device *device, bool all_streams, Error *error) {
  TRY(wait_for_stream(device, error));
  if (!all_streams) return STATUS_OK;
  return device_check(device, WATCHED(device, (int)cudaDeviceSynchronize()), "a kernel failed",
                      error);
}

Status gpu_flush(Device *device, Error *error) {
  const Region zeros = as_gpu(device)->zeros;
  TRY_CUDA(harness_flush(zeros.start, zeros.bytes, device->info.limits.sm_count, device->stream),
           "cannot flush L2");
  return STATUS_OK;
}

static Status read_clock(Device *device, ClockReading *reading, Error *error) {
  return device_check(device, harness_read_clock(reading, device->stream),
                      "cannot read the SM clock", error);
}

static double megahertz(const ClockReading *reading) {
  return 1e3 * (double)reading->cycles / (double)reading->nanoseconds;
}

/* Ends a stretch of work that began with a reading into `before`, and gives the slower clock. */
static Status finish_clocked(Device *device, double *mhz, Error *error) {
  Gpu *gpu = as_gpu(device);
  TRY(read_clock(device, &gpu->pinned->after, error));
  TRY(wait_for_stream(device, error));
  *mhz = fmin(megahertz(&gpu->pinned->before), megahertz(&gpu->pinned->after));
  gpu->last_busy_s = now_s();
  return STATUS_OK;
}

Status gpu_start_timing(Device *device, Error *error) {
  Gpu *gpu = as_gpu(device);
  TRY_CUDA(cudaHostAlloc((void **)&gpu->pinned, sizeof *gpu->pinned, cudaHostAllocMapped),
           "cannot allocate pinned memory");
  *gpu->pinned = (Pinned){.gate.open = 1};
  /* The first launch also shows whether this binary has code for the GPU. */
  TRY_CUDA(harness_hold(&gpu->pinned->gate, GATE_DEADLINE_NS, device->stream),
           "cannot launch a kernel");
  TRY(read_clock(device, &gpu->pinned->before, error));

  gpu->zeros.bytes = FLUSH_L2_MULTIPLE * device->info.limits.l2_bytes;
  TRY_CUDA(cudaMalloc((void **)&gpu->zeros.start, gpu->zeros.bytes),
           "cannot allocate the buffer that flushes L2");
  TRY(device->ops->fill(device, gpu->zeros, 0, error));
  TRY(wait_for_stream(device, error));
  /* The probe's loop can be too slow to see every step of the finest timer. */
  const uint64_t tick_ns = gpu->pinned->before.tick_ns;
  device->event_tick_us = 1e-3 * (double)(tick_ns <= 4 * FINEST_TICK_NS ? FINEST_TICK_NS : tick_ns);
  return STATUS_OK;
}

Status gpu_warm(Device *device, Error *error) {
  Gpu *gpu = as_gpu(device);
  const double start = now_s();
  if (device->settled_mhz > 0 && start - gpu->last_busy_s < COOLS_AFTER_S) return STATUS_OK;
  do {
    allow_for_harness(device);
    TRY(read_clock(device, &gpu->pinned->before, error));
    for (int i = 0; i < 4; i++) TRY(gpu_flush(device, error));
    TRY(finish_clocked(device, &device->settled_mhz, error));
  } while (now_s() - start < WARM_UP_S);
  return STATUS_OK;
}

static Status time_on_host(Device *device, Work work, SampleMethod method, double *us,
                           Error *error) {
  TRY(wait_for_stream(device, error));
  TRY(start_neighbours_clock(device, method.hold, error));
  double launching_us = 0;
  TRY(device_call(device, work, method.calls, &launching_us, error));
  const double launched = now_s();
  TRY(wait_for_stream(device, error));
  *us = launching_us + (1e6 * (now_s() - launched));
  return STATUS_OK;
}

static Status queue_between_events(Device *device, Work work, int calls, Error *error) {
  TRY_CUDA(cudaEventRecord(as_gpu(device)->start, device->stream), "cannot record an event");
  TRY(device_call(device, work, calls, NULL, error));
  TRY_CUDA(cudaEventRecord(as_gpu(device)->stop, device->stream), "cannot record an event");
  return STATUS_OK;
}

static Status queue_behind_gate(Device *device, Work work, SampleMethod method, Error *error) {
  Gpu *gpu = as_gpu(device);
  Gate *gate = &gpu->pinned->gate;
  gate->open = 0;
  gate->expired = 0;
  TRY_CUDA(harness_hold(gate, GATE_DEADLINE_NS, device->stream), "cannot launch the gate");
  /* A profiler, or CUDA_LAUNCH_BLOCKING, makes the launch itself wait until the gate gives up. */
  gpu->blocked_launches = gate->expired ? gpu->blocked_launches + 1 : 0;
  Status status = queue_between_events(device, work, method.calls, error);
  if (status == STATUS_OK) status = start_neighbours_clock(device, method.hold, error);
  gate->open = 1;
  return status;
}

/* A short time that falls between ticks shows that events are finer than the kernels' timer. */
static void refine_tick(Device *device, double us) {
  const double ticks = us / device->event_tick_us;
  if (ticks < 8 && fabs(ticks - round(ticks)) > 0.25) device->event_tick_us = 1e-3 * FINEST_TICK_NS;
}

static Status time_calls(Device *device, Work work, SampleMethod method, Sample *sample,
                         Error *error) {
  Gpu *gpu = as_gpu(device);
  TRY(read_clock(device, &gpu->pinned->before, error));
  if (method.timing == TIMING_LATENCY) {
    TRY(time_on_host(device, work, method, &sample->us, error));
    return finish_clocked(device, &sample->clock_mhz, error);
  }

  const bool wants_gate = method.timing == TIMING_GPU && !method.no_gate;
  const bool gated = wants_gate && gpu->blocked_launches < BLOCKED_LAUNCH_LIMIT;
  if (gated) {
    if (method.hold.sms) TRY(wait_for_stream(device, error)); /* see start_neighbours_clock */
    TRY(queue_behind_gate(device, work, method, error));
  } else {
    TRY(wait_for_stream(device, error)); /* or the flush would give the host a head start */
    TRY(start_neighbours_clock(device, method.hold, error));
    TRY(queue_between_events(device, work, method.calls, error));
  }
  TRY(finish_clocked(device, &sample->clock_mhz, error));
  sample->gate_failed = wants_gate && (!gated || gpu->pinned->gate.expired);
  float ms = 0;
  TRY_CUDA(cudaEventElapsedTime(&ms, gpu->start, gpu->stop), "cannot read the timer");
  sample->us = 1e3 * ms;
  refine_tick(device, sample->us);
  return STATUS_OK;
}

Status gpu_sample(Device *device, Work work, SampleMethod method, Sample *sample, Error *error) {
  if (!method.hold.sms) return time_calls(device, work, method, sample, error);
  Status status = start_neighbour(device, method.hold, error);
  if (status == STATUS_OK) status = time_calls(device, work, method, sample, error);
  dismiss_neighbour(device);
  return status == STATUS_OK ? gpu_wait(device, true, error) : status;
}
