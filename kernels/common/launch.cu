#include "common/launch.cuh"

#include <cstdarg>
#include <cstdio>

namespace coopbench {
namespace {

// Its attributes tell which architecture this build's code was compiled for.
__global__ void architecture_probe() {}

int device_attribute(cudaDeviceAttr attribute, int &value) {
  int device = 0;
  CB_TRY(cudaGetDevice(&device));
  return cudaDeviceGetAttribute(&value, attribute, device);
}

} // namespace

int zero_scratch(const cb_problem *, const cb_plan *plan, const cb_buffers *buffers) {
  if (plan->scratch_bytes == 0) return CB_OK;
  return cudaMemsetAsync(buffers->scratch, 0, plan->scratch_bytes,
                         static_cast<cudaStream_t>(buffers->stream));
}

int skip(cb_plan &plan, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(plan.note, sizeof plan.note, format, arguments);
  va_end(arguments);
  return CB_SKIP;
}

int require_hopper(const Planning &planning, const char *feature) {
  if (planning.device.cc < 90)
    return skip(planning.plan, "%s need sm_90; this GPU is sm_%d", feature, planning.device.cc);
  cudaFuncAttributes attributes{};
  CB_TRY(cudaFuncGetAttributes(&attributes, architecture_probe));
  if (attributes.ptxVersion < 90)
    return skip(planning.plan, "%s need sm_90; this build is for sm_%d", feature,
                attributes.ptxVersion);
  return CB_OK;
}

int co_resident_blocks(const Planning &planning, KernelAddress kernel, size_t shared_bytes,
                       unsigned &blocks) {
  int supported = 0;
  CB_TRY(device_attribute(cudaDevAttrCooperativeLaunch, supported));
  if (!supported) return skip(planning.plan, "this GPU or driver has no cooperative launch");

  int per_sm = 0;
  CB_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel.address, planning.plan.block,
                                                       shared_bytes));
  const int limit = per_sm * planning.device.sm_count;
  const int needed = std::max(planning.problem.grid, 1);
  if (needed > limit)
    return skip(planning.plan,
                "a grid of %d is not co-resident: the limit is %d blocks of %d threads", needed,
                limit, planning.plan.block);
  blocks = limit;
  return CB_OK;
}

int shared_budget(KernelAddress kernel, unsigned blocks_per_sm, size_t &bytes) {
  int per_sm = 0;
  int per_block = 0;
  int reserved = 0;
  cudaFuncAttributes attributes{};
  CB_TRY(device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, per_sm));
  CB_TRY(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, per_block));
  CB_TRY(device_attribute(cudaDevAttrReservedSharedMemoryPerBlock, reserved));
  CB_TRY(cudaFuncGetAttributes(&attributes, kernel.address));

  // The kernel's limit is always the largest, so that one plan cannot lower another's.
  const int fixed = static_cast<int>(round_up(attributes.sharedSizeBytes, LINE_BYTES));
  const int most = per_block - fixed;
  CB_TRY(cudaFuncSetAttribute(kernel.address, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
  bytes = std::clamp((per_sm / static_cast<int>(blocks_per_sm)) - reserved - fixed, 0, most);
  return CB_OK;
}

} // namespace coopbench
