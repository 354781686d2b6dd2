// Finds what a GPU allows by launching: the answer is the largest launch that ran to its end.
#include "sync/barrier.cuh"

namespace cb_sync {

CB_SYNC_KERNEL void synchronise(bool as_grid, [[maybe_unused]] bool as_cluster) {
#if __CUDA_ARCH__ >= 900
  if (as_cluster) cg::cluster_group::sync();
#endif
  if (as_grid) cg::this_grid().sync();
}

// The errors by which CUDA turns a launch down. They leave the GPU usable.
static bool refused(int failure) {
  switch (failure) {
  case cudaErrorCooperativeLaunchTooLarge:
  case cudaErrorInvalidClusterSize:
  case cudaErrorInvalidConfiguration:
  case cudaErrorInvalidValue:
  case cudaErrorLaunchOutOfResources:
  case cudaErrorNotSupported:
  case cudaErrorStreamCaptureUnsupported: cudaGetLastError(); return true;
  default: return false;
  }
}

static int launch_meeting(cudaStream_t on, LaunchKind how, int grid, int block) {
  const LaunchConfig config(how, grid, block, on);
  return cudaLaunchKernelEx(config.get(), synchronise, how.cooperative, how.cluster > 0);
}

// Tells whether a launch ran, was refused or failed.
static int settle(cudaStream_t on, int launched, bool *ran) {
  *ran = launched == cudaSuccess;
  if (*ran) return cudaStreamSynchronize(on);
  return refused(launched) ? CB_OK : launched;
}

} // namespace cb_sync

using namespace cb_sync;

int cb_try_cooperative_grid(void *stream, int block, int *blocks) {
  const auto on = static_cast<cudaStream_t>(stream);
  *blocks = 0;
  for (int bit = 1 << 15; bit > 0; bit /= 2) {
    bool ran = false;
    CB_SYNC_TRY(settle(on, launch_meeting(on, {true}, *blocks + bit, block), &ran));
    if (ran) *blocks += bit;
  }
  return CB_OK;
}

int cb_built_for_clusters(bool *built) {
  cudaFuncAttributes attributes;
  CB_SYNC_TRY(cudaFuncGetAttributes(&attributes, synchronise));
  *built = attributes.ptxVersion >= 90;
  return CB_OK;
}

int cb_try_cluster(void *stream, bool cooperative, int *blocks) {
  const auto on = static_cast<cudaStream_t>(stream);
  const int allowed =
      cudaFuncSetAttribute(synchronise, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  if (!refused(allowed)) CB_SYNC_TRY(allowed);
  for (*blocks = 32; *blocks > 0; --*blocks) {
    const LaunchKind how = {cooperative, false, static_cast<unsigned>(*blocks)};
    bool ran = false;
    CB_SYNC_TRY(settle(on, launch_meeting(on, how, *blocks, WARP), &ran));
    if (ran) break;
  }
  return CB_OK;
}

int cb_try_cooperative_graph(void *stream, bool *works) {
  const auto on = static_cast<cudaStream_t>(stream);
  cudaGraphExec_t graph = nullptr;
  int failure = capture(on, [&] { return launch_meeting(on, {true}, 2, WARP); }, &graph);
  if (!failure) failure = cudaGraphLaunch(graph, on);
  failure = settle(on, failure, works);
  if (graph) cudaGraphExecDestroy(graph);
  return failure;
}
