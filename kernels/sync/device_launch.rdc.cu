// Dynamic parallelism: one thread on the GPU launches the chain, into its own in-order stream.
// This file alone is relocatable device code, which launching from a kernel needs.
#include "sync/steps.cuh"

namespace cb_sync {

template <class Work> __global__ void child_step(Work work, unsigned step) { work(step); }

template <class Work>
__global__ void launch_children(Work work, int steps, int grid, int block, cb_sync_report *report) {
#ifdef __NVCC__ // other front ends cannot parse a launch in a kernel
  for (int step = 0; step < steps; step++) child_step<<<grid, block>>>(work, step);
#endif
  if (const cudaError_t failure = cudaGetLastError()) report->launch_error = failure;
}

template <class Work> static int queue(cb_sync_case *run, Work work, int steps) {
  const LaunchConfig one_thread({}, 1, 1, stream(run));
  return cudaLaunchKernelEx(one_thread.get(), launch_children<Work>, work, steps, run->grid,
                            run->block, workspace(run).memory.report);
}

// These mean that the device runtime is missing, as under some tools or from PTX alone.
static bool unavailable(cudaError_t failure) {
  return failure == cudaErrorNoKernelImageForDevice || failure == cudaErrorInvalidDeviceFunction ||
         failure == cudaErrorInvalidPtx || failure == cudaErrorInvalidKernelImage ||
         failure == cudaErrorSymbolNotFound || failure == cudaErrorSharedObjectSymbolNotFound ||
         failure == cudaErrorSharedObjectInitFailed || failure == cudaErrorNotSupported;
}

static int prepare(cb_sync_case *run) {
  for (const void *kernel : {address(launch_children<Idle>), address(launch_children<Relay>),
                             address(child_step<Idle>), address(child_step<Relay>)}) {
    cudaFuncAttributes attributes;
    const cudaError_t failure = cudaFuncGetAttributes(&attributes, kernel);
    if (unavailable(failure)) {
      cudaGetLastError();
      return skip(run, "the device runtime does not load here: %s", cudaGetErrorString(failure));
    }
    CB_SYNC_TRY(failure);
  }
  return CB_OK;
}

static int enqueue(cb_sync_case *run, int repeats) { return queue(run, Idle{}, repeats); }

static int prove(cb_sync_case *run, bool removed) {
  CB_SYNC_TRY(clear_memory(run));
  return queue(run, Relay{workspace(run).memory, removed}, PROOF_STEPS);
}

} // namespace cb_sync

extern "C" const cb_sync_hooks cb_sync_device_launch = {cb_sync::prepare, cb_sync::enqueue,
                                                        cb_sync::prove};
