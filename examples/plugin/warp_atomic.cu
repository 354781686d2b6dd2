// A plugin for the GPU: an f32 sum in which each warp adds its partial with one atomic.
//   nvcc -O3 -arch=native -shared -Xcompiler -fPIC -I../../kernels warp_atomic.cu -o mine.so
//   coopbench --plugin ./mine.so --strategy warp-atomic,auto
#include "strategy.h"

#include <cstdio>

__global__ void add_up(const float *in, uint64_t n, float *out) {
  float sum = 0;
  const uint64_t stride = uint64_t{gridDim.x} * blockDim.x;
  for (uint64_t i = (blockIdx.x * blockDim.x) + threadIdx.x; i < n; i += stride) sum += in[i];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

static int plan_sum(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  if (problem->op != CB_SUM || problem->dtype != CB_F32) {
    snprintf(plan->note, sizeof plan->note, "only sums f32");
    return CB_SKIP;
  }
  plan->block = 256;
  plan->grid = 8 * device->sm_count;
  return CB_OK;
}

// The reset is part of the call, and all work goes to the stream that coopbench provides.
static int enqueue_sum(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  auto *stream = static_cast<cudaStream_t>(buffers->stream);
  cudaMemsetAsync(buffers->out, 0, sizeof(float), stream);
  add_up<<<plan->grid, plan->block, 0, stream>>>(static_cast<const float *>(buffers->in),
                                                 problem->n, static_cast<float *>(buffers->out));
  return cudaGetLastError();
}

static const cb_strategy strategies[] = {
    {"warp-atomic", "one atomic add for each warp", CB_CAN_REDUCE, plan_sum, nullptr, enqueue_sum}};

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, 1, strategies};
