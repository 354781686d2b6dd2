/* Shared by the files of the CUDA back end. */
#pragma once

#include "device/cuda_nvml.h"
#include "device/device.h"
#include "harness/harness.h"

#include <cuda_runtime_api.h>

/* Pinned memory that the host and the GPU both use. */
typedef struct {
  Gate gate;
  ClockReading before, after;
} Pinned;

typedef struct {
  Device device;
  cudaEvent_t start, stop;
  Pinned *pinned;
  Region zeros;         /* read to flush L2 */
  int blocked_launches; /* gates in a row whose own launch waited for them */
  bool can_pin;         /* whether lines can be made to persist in L2 */
  size_t set_aside;     /* the bytes of L2 that they could take, when the GPU was opened */
  double last_busy_s;
  Sharing partition; /* MPS or MIG, which last as long as the process */
  Nvml nvml;
} Gpu;

static inline Gpu *as_gpu(Device *device) { return (Gpu *)device; }

/* Returns from the calling function, which has `device` and `error`, if a CUDA call fails. */
#define TRY_CUDA(call, doing) TRY(device_check(device, (int)(call), doing, error))

/* --timeout is for calls, so the harness's own work has a limit of its own. */
static inline void allow_for_harness(Device *device) {
  device->queued_s = fmax(device->queued_s, DEFAULT_TIMEOUT_S);
}

/* cuda_errors.c. `device` may be NULL. */
Status gpu_explain(Device *device, int code, const char *doing, Error *error);

/* cuda_timing.c */
Status gpu_start_timing(Device *device, Error *error);
Status gpu_wait(Device *device, bool all_streams, Error *error);
Status gpu_flush(Device *device, Error *error);
Status gpu_warm(Device *device, Error *error);
Status gpu_sample(Device *device, Work work, SampleMethod method, Sample *sample, Error *error);

/* cuda_pinning.c */
Status gpu_note_pinning(Device *device, const struct cudaDeviceProp *card, Error *error);
Status gpu_unpin(Device *device, Error *error);
Status gpu_restore_cache(Device *device, Error *error);

/* cuda_graph.c */
Status gpu_capture(Device *device, Work work, Graph *graph, Error *error);
int gpu_replay(Device *device, const Graph *graph);
void gpu_discard(Graph *graph);
