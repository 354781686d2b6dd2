#include "sync/workspace.cuh"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace cb_sync {
namespace {

constexpr size_t REPORT_WORDS = COUNTER_STRIDE;
constexpr size_t COUNTER_WORDS = size_t{MAX_COUNTERS} * COUNTER_STRIDE;

void lay_out_memory(Workspace &space) {
  space.memory.report = static_cast<cb_sync_report *>(space.allocation);
  space.memory.counters = static_cast<unsigned *>(space.allocation) + REPORT_WORDS;
  space.memory.slots = space.memory.counters + COUNTER_WORDS;
}

int open_workspace(cb_sync_case *run) {
  run->workspace = calloc(1, sizeof(Workspace));
  if (!run->workspace) return cudaErrorMemoryAllocation;
  run->grid = run->device.sm_count * run->blocks_per_sm;
  Workspace &space = workspace(run);
  space.memory.grid_count = run->gpu_count;
  space.memory.threads = run->gpu_count * run->grid * run->block;
  space.bytes =
      (REPORT_WORDS + COUNTER_WORDS + 2 * size_t{space.memory.threads}) * sizeof(unsigned);
  CB_SYNC_TRY(cudaMalloc(&space.allocation, space.bytes));
  lay_out_memory(space);
  return CB_OK;
}

int read_report(cb_sync_case *run, cb_sync_report *report) {
  CB_SYNC_TRY(cudaMemcpyAsync(report, workspace(run).memory.report, sizeof *report,
                              cudaMemcpyDefault, stream(run)));
  return cudaStreamSynchronize(stream(run));
}

void close_workspace(cb_sync_case *run) {
  if (!run->workspace) return;
  const Workspace &space = workspace(run);
  // Freeing waits for the GPU, which would be for ever after a kernel has hung.
  if (cudaStreamQuery(stream(run)) != cudaErrorNotReady) {
    for (cudaGraphExec_t graph : space.graphs)
      if (graph) cudaGraphExecDestroy(graph);
    for (cudaStream_t side : space.sides)
      if (side) cudaStreamDestroy(side);
    if (space.event) cudaEventDestroy(space.event);
    if (space.allocation)
      space.on_host ? cudaFreeHost(space.allocation) : cudaFree(space.allocation);
  }
  free(run->workspace);
}

} // namespace

LaunchConfig::LaunchConfig(LaunchKind how, int grid, int block, cudaStream_t stream) {
  config.gridDim = dim3(grid);
  config.blockDim = dim3(block);
  config.stream = stream;
  config.attrs = attributes;
  const auto add = [this](cudaLaunchAttributeID id) -> cudaLaunchAttributeValue & {
    attributes[config.numAttrs].id = id;
    return attributes[config.numAttrs++].val;
  };
  if (how.cooperative) add(cudaLaunchAttributeCooperative).cooperative = 1;
  if (how.dependent)
    add(cudaLaunchAttributeProgrammaticStreamSerialization).programmaticStreamSerializationAllowed =
        1;
  if (how.cluster) add(cudaLaunchAttributeClusterDimension).clusterDim = {how.cluster, 1, 1};
}

int skip(cb_sync_case *run, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(run->note, sizeof run->note, format, arguments);
  va_end(arguments);
  return CB_SKIP;
}

int require_cc(cb_sync_case *run, const void *kernel, int cc) {
  cudaFuncAttributes attributes;
  CB_SYNC_TRY(cudaFuncGetAttributes(&attributes, kernel));
  const int built = attributes.ptxVersion, has = run->device.cc;
  if (built >= cc) return CB_OK;
  if (has < cc)
    return skip(run, "needs compute capability %d.%d, and this GPU has %d.%d", cc / 10, cc % 10,
                has / 10, has % 10);
  return skip(run,
              "needs code for compute capability %d.%d, and this build has %d.%d: make ARCH=sm_%d",
              cc / 10, cc % 10, built / 10, built % 10, has);
}

int require_resident(cb_sync_case *run, LaunchKind how,
                     std::initializer_list<const void *> kernels) {
  if (how.cooperative) {
    int gpu = 0, supported = 0;
    CB_SYNC_TRY(cudaGetDevice(&gpu));
    CB_SYNC_TRY(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, gpu));
    if (!supported) return skip(run, "GPU %d does not support cooperative launches", gpu);
  }
  for (const void *kernel : kernels) {
    int most = 0;
    CB_SYNC_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&most, kernel, run->block, 0));
    if (most < run->blocks_per_sm)
      return skip(run, "an SM holds at most %d blocks of %d threads at once", most, run->block);
  }
  return CB_OK;
}

int move_memory_to_host(cb_sync_case *run) {
  Workspace &space = workspace(run);
  CB_SYNC_TRY(cudaFree(space.allocation));
  space.allocation = nullptr;
  space.on_host = true;
  CB_SYNC_TRY(
      cudaHostAlloc(&space.allocation, space.bytes, cudaHostAllocPortable | cudaHostAllocMapped));
  lay_out_memory(space);
  return CB_OK;
}

int clear_counters(const cb_sync_case *run) {
  return cudaMemsetAsync(workspace(run).memory.counters, 0, COUNTER_WORDS * sizeof(unsigned),
                         stream(run));
}

int clear_memory(const cb_sync_case *run) {
  return cudaMemsetAsync(workspace(run).allocation, 0, workspace(run).bytes, stream(run));
}

} // namespace cb_sync

const cb_sync_backend cb_sync_gpu = {cb_sync::open_workspace, cb_sync::read_report,
                                     cb_sync::close_workspace};
