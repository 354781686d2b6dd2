/* Lines that are loaded with evict_last, or through an access-policy window, persist in L2 through
 * any flush. They would warm their strategy's next sample, and every later race on that memory.
 *
 * Only the race's own memory is released. cudaCtxResetPersistingL2Cache would release all lines,
 * but on Hopper a few calls of it slow every later cold launch of the process by about 0.35 us. */
#include "device/cuda_backend.h"

Status gpu_note_pinning(Device *device, const struct cudaDeviceProp *card, Error *error) {
  Gpu *gpu = as_gpu(device);
  gpu->can_pin = card->persistingL2CacheMaxSize > 0;
  if (!gpu->can_pin) return STATUS_OK;
  TRY_CUDA(cudaDeviceGetLimit(&gpu->set_aside, cudaLimitPersistingL2CacheSize),
           "cannot query the GPU");
  return STATUS_OK;
}

/* A window that is left on the stream would apply to everyone's kernels. */
Status gpu_unpin(Device *device, Error *error) {
  const Region region = device->raced;
  if (!as_gpu(device)->can_pin) return STATUS_OK;
  const cudaStreamAttrValue no_window = {.accessPolicyWindow = {0}};
  TRY_CUDA(
      cudaStreamSetAttribute(device->stream, cudaStreamAttributeAccessPolicyWindow, &no_window),
      "cannot clear the stream's access policy");
  if (region.bytes == 0) return STATUS_OK;
  allow_for_harness(device);
  TRY_CUDA(harness_unpin(region.start, region.bytes, device->info.limits.sm_count, device->stream),
           "cannot unpin L2");
  return STATUS_OK;
}

Status gpu_restore_cache(Device *device, Error *error) {
  const Gpu *gpu = as_gpu(device);
  if (!gpu->can_pin) return STATUS_OK;
  size_t set_aside = 0;
  TRY_CUDA(cudaDeviceGetLimit(&set_aside, cudaLimitPersistingL2CacheSize), "cannot query the GPU");
  if (set_aside != gpu->set_aside)
    TRY_CUDA(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, gpu->set_aside),
             "cannot restore the share of L2 that can be pinned");
  TRY(gpu_unpin(device, error));
  return device_wait(device, error);
}
