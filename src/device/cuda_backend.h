/* Shared by the files of the CUDA back end. */
#pragma once

#include "device/cuda_nvml.h"
#include "device/device.h"
#include "harness/harness.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

/* Pinned memory that the host and the GPU both use. */
typedef struct {
  Gate gate;
  ClockReading before, after;
  Neighbour neighbour;
} Pinned;

/* All zero while work has the whole GPU. */
typedef struct {
  CUgreenCtx handle;
  CUcontext context;
  int sms_asked, sm_count;
} GreenContext;

typedef struct {
  Device device;
  cudaEvent_t start, stop;
  cudaStream_t other_stream; /* the neighbour's, once there has been one */
  GreenContext green;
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

/* cuda_neighbour.c, in the order of their use */
Status start_neighbour(Device *device, Hold hold, Error *error);
Status start_neighbours_clock(Device *device, Hold hold, Error *error);
void dismiss_neighbour(Device *device);

/* cuda_green_context.c. green_enter returns 0 or a cudaError_t. */
Status green_open(Device *device, int sms, char refusal[REASON_SIZE], Error *error);
int green_enter(const GreenContext *green);
void green_close(GreenContext *green);

/* cuda_pinning.c */
Status gpu_note_pinning(Device *device, const struct cudaDeviceProp *card, Error *error);
Status gpu_unpin(Device *device, Error *error);
Status gpu_restore_cache(Device *device, Error *error);

/* cuda_graph.c */
Status gpu_capture(Device *device, Work work, Graph *graph, Error *error);
int gpu_replay(Device *device, const Graph *graph);
void gpu_discard(Graph *graph);

/* cuda_launches.c */
Status gpu_inspect(Device *device, const Graph *graph, Launches *launches, Error *error);
