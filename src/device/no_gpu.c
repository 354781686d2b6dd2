/* Stands in for the CUDA back end and the GPU kernels in a build without them. */
#include "builtin.h"
#include "device/device.h"

const cb_strategy *const cb_gpu_strategies[] = {NULL};
const cb_strategy *const cb_gpu_ceilings[] = {NULL};
const int cb_cub_version = 0;

Status gpu_count(int *count, Error *error) {
  *count = 0;
  return fail(error, STATUS_DEVICE,
              "no GPU: this coopbench was built without CUDA. Build it with `make`, or with "
              "`ARCH=sm_90 pip install` for your GPU, or use --device cpu");
}

Status gpu_open(int index, Device **device, Error *error) {
  (void)device;
  return gpu_count(&index, error);
}

int gpu_capability(int index) {
  (void)index;
  return 0;
}
