// What every GPU mechanism works with: its memory and streams, and the sizing of its launches.
#pragma once

#include "sync/sync.h"

#include <cuda_runtime.h>
#include <initializer_list>

// An SM can hold its full number of threads only if each uses at most 32 registers.
#ifdef __NVCC__
#define CB_SYNC_KERNEL __global__ __maxnreg__(32)
#else
#define CB_SYNC_KERNEL __global__ __launch_bounds__(1024)
#endif

#define CB_SYNC_TRY(call)                                                                          \
  do {                                                                                             \
    if (const int tried = (call)) return tried;                                                    \
  } while (0)

namespace cb_sync {

constexpr unsigned WARP = 32, ALL_LANES = 0xFFFFFFFF;

// Counters lie this many words apart, so that each has its own line and they spread over L2.
constexpr unsigned COUNTER_STRIDE = 64, MAX_COUNTERS = 64;

// The global memory through which threads synchronise. Kernels take it by value.
struct SyncMemory {
  cb_sync_report *report;
  unsigned *counters;
  unsigned *slots;  // two for each thread: one for odd rounds and one for even
  unsigned threads; // in all grids
  unsigned grid_rank, grid_count;
  unsigned zero; // a 0 that the compiler cannot see
};

struct Workspace {
  SyncMemory memory;
  void *allocation;
  size_t bytes;
  bool on_host; // the memory is pinned host memory
  // Streams besides the case's own, made by the mechanisms that need them.
  cudaStream_t sides[CB_MAX_GRIDS];
  cudaEvent_t event;
  cudaGraphExec_t graphs[3]; // one for each repeat count, and the proof
};

inline Workspace &workspace(const cb_sync_case *run) {
  return *static_cast<Workspace *>(run->workspace);
}

inline cudaStream_t stream(const cb_sync_case *run) {
  return static_cast<cudaStream_t>(run->stream);
}

// How a kernel is launched, beyond its shape.
struct LaunchKind {
  bool cooperative = false;
  bool dependent = false; // may start before the kernel ahead of it has ended
  unsigned cluster = 0;   // blocks in a cluster
};

class LaunchConfig {
public:
  LaunchConfig(LaunchKind how, int grid, int block, cudaStream_t stream);
  LaunchConfig(const LaunchConfig &) = delete;
  const cudaLaunchConfig_t *get() const { return &config; }

private:
  cudaLaunchAttribute attributes[3] = {};
  cudaLaunchConfig_t config = {};
};

template <class... Parameters, class... Arguments>
int launch(const cb_sync_case *run, cudaStream_t on, LaunchKind how, void (*kernel)(Parameters...),
           Arguments... arguments) {
  const LaunchConfig config(how, run->grid, run->block, on);
  return cudaLaunchKernelEx(config.get(), kernel, arguments...);
}

// Makes a graph of what `queue()` puts in the stream.
template <class Queue> int capture(cudaStream_t on, Queue queue, cudaGraphExec_t *replay) {
  CB_SYNC_TRY(cudaStreamBeginCapture(on, cudaStreamCaptureModeThreadLocal));
  const int queued = queue();
  cudaGraph_t graph = nullptr;
  const int ended = cudaStreamEndCapture(on, &graph);
  int failure = queued ? queued : ended;
  if (!failure) failure = cudaGraphInstantiate(replay, graph);
  if (graph) cudaGraphDestroy(graph);
  return failure;
}

template <class... Parameters> const void *address(void (*kernel)(Parameters...)) {
  return reinterpret_cast<const void *>(kernel);
}

// Writes the reason in the case's note and returns CB_SKIP.
int skip(cb_sync_case *run, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Skips unless the kernel's code was compiled for compute capability `cc` or later. The GPU's own
// is not enough: old PTX runs on a new GPU without the new features.
int require_cc(cb_sync_case *run, const void *kernel, int cc);

// Skips unless the current GPU holds the case's blocks per SM of each kernel, all at once.
int require_resident(cb_sync_case *run, LaunchKind how,
                     std::initializer_list<const void *> kernels);

// Moves the memory to pinned host memory, which GPUs that are not peers can all reach.
int move_memory_to_host(cb_sync_case *run);

// Queue the zeroing of the counters, or of the whole memory and its report.
int clear_counters(const cb_sync_case *run);
int clear_memory(const cb_sync_case *run);

} // namespace cb_sync
