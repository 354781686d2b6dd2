/* The neighbour of --busy: a kernel on another stream that holds whole SMs during a sample.
 *
 * It is in place before the call is queued, and counts its time only from the call's start. It
 * leaves as soon as the sample is over, so only a call that waits for it pays for that time. */
#include "core/clock.h"
#include "device/cuda_backend.h"

/* How long the neighbour and the host wait for each other before the call starts. */
static const double PATIENCE_S = 1;

static bool has_moved_in(const Neighbour *neighbour, int sms) {
  for (int i = 0; i < sms; i++)
    if (!neighbour->holds[i]) return false;
  return true;
}

static Status fail_to_hold(Hold hold, Error *error) {
  return fail(error, STATUS_DEVICE,
              "cannot keep --busy %d beside the call. A profiler, CUDA_LAUNCH_BLOCKING, "
              "CUDA_DEVICE_MAX_CONNECTIONS or another process can prevent that",
              hold.sms);
}

Status start_neighbour(Device *device, Hold hold, Error *error) {
  Gpu *gpu = as_gpu(device);
  Neighbour *neighbour = &gpu->pinned->neighbour;
  TRY(device_wait(device, error)); /* the flush needs every SM */
  if (!gpu->other_stream)
    TRY_CUDA(cudaStreamCreateWithFlags(&gpu->other_stream, cudaStreamNonBlocking),
             "cannot create a stream");
  *neighbour = (Neighbour){.order = NEIGHBOUR_STAY};
  TRY_CUDA(harness_occupy(neighbour, hold.sms, (uint64_t)(1e9 * PATIENCE_S),
                          (uint64_t)(1e9 * hold.seconds), gpu->other_stream),
           "cannot launch the neighbour");
  const double deadline = now_s() + PATIENCE_S;
  while (!has_moved_in(neighbour, hold.sms))
    if (now_s() > deadline && !has_moved_in(neighbour, hold.sms)) return fail_to_hold(hold, error);
  return STATUS_OK;
}

/* A kernel of ours has ended since the neighbour came. If the two streams could not run together,
 * the neighbour has gone by now, and the call would be timed on an idle GPU. */
Status start_neighbours_clock(Device *device, Hold hold, Error *error) {
  Neighbour *neighbour = &as_gpu(device)->pinned->neighbour;
  if (!hold.sms) return STATUS_OK;
  if (!has_moved_in(neighbour, hold.sms)) return fail_to_hold(hold, error);
  device->queued_s += hold.seconds; /* a call that waits for it has not hung */
  neighbour->order = NEIGHBOUR_COUNT_DOWN;
  return STATUS_OK;
}

void dismiss_neighbour(Device *device) {
  as_gpu(device)->pinned->neighbour.order = NEIGHBOUR_LEAVE;
}
