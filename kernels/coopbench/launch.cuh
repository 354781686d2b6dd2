// The host's side of an algorithm: its plan, its scratch memory and its launches.
//
// An algorithm is a class template over the operator, with three static functions. Each returns 0
// or a cudaError_t.
//
//   plan(Planning &)  sizes the launch and the scratch, or returns REFUSED with the reason
//   prepare(call)     initialises the scratch, once, on the stream
//   enqueue(call)     queues one whole call; it never allocates or waits, so a graph can capture it
//
// `call` is a ReduceCall (reduce.cuh), a ScanCall (scan.cuh) or a ShapedScanCall (shaped_call.cuh).
#pragma once

#include "coopbench/column_shape.h"
#include "coopbench/operator.cuh"

#include <cstdarg>
#include <cstdio>
#include <cuda_runtime.h>
#include <initializer_list>

#define CB_TRY(call)                                                                               \
  do {                                                                                             \
    if (const int status = (call)) return status;                                                  \
  } while (0)

// Any block size up to the largest can be asked for, which leaves 64 registers a thread.
#define CB_KERNEL __global__ __launch_bounds__(MAX_BLOCK_THREADS)

namespace coopbench {

constexpr int REFUSED = -1;

// A plan for it also serves an array of the same size that starts earlier in its cache line.
template <class T> ProblemShape problem_shape(const T *items, uint64_t n, uint64_t rows = 1) {
  return {n, rows, ITEM_BYTES<T>, lead_bytes(items)};
}

// For the middle axis of a C-ordered array of slabs by length by width.
template <class T>
ProblemShape column_problem(const T *items, uint64_t slabs, uint64_t length, uint64_t width) {
  ProblemShape problem = problem_shape(items, slabs * length * width, slabs * width);
  problem.stride = width;
  return problem;
}

template <class T> ProblemShape ragged_problem(const T *items, uint64_t n, uint64_t rows) {
  ProblemShape problem = problem_shape(items, n, rows);
  problem.ragged = true;
  return problem;
}

// What `plan` decides. An algorithm leaves the members that it does not use at zero.
struct LaunchPlan {
  int block, grid;
  size_t scratch_bytes;
  uint64_t chunk_tiles;    // the tiles that each block owns
  unsigned shared_tiles;   // the tiles that each block holds in shared memory
  unsigned cluster_blocks; // the blocks in a cluster
  unsigned row_lanes;      // the threads that share one of many independent rows
  Stagger stagger;         // when the blocks start to load
  unsigned warp_steps;     // of the merge path
  ColumnShape columns;
  bool overlaps;      // whether a call's second kernel may start early
  bool prefetches;    // whether the next tile is fetched into L2 early
  const char *picked; // the name of the algorithm that auto.cuh chose
};

inline bool is_one_wave(const LaunchPlan &plan) { return plan.chunk_tiles == 1; }

struct Planning {
  const ProblemShape problem;
  const GpuLimits gpu; // of the current device
  LaunchPlan plan{};
  char refusal[200]{};
};

// Writes the reason why the problem cannot run, and returns REFUSED.
__attribute__((format(printf, 2, 3))) inline int refuse(Planning &planning, const char *format,
                                                        ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(planning.refusal, sizeof planning.refusal, format, arguments);
  va_end(arguments);
  return REFUSED;
}

// The part of a call that does not depend on the operator.
struct CallContext {
  const ProblemShape &problem;
  const LaunchPlan &plan;
  void *scratch; // plan.scratch_bytes, aligned to 256; calls that may overlap need one each
  cudaStream_t stream;
};

// An algorithm derives from one of these two for its `prepare`.
struct NeedsNoPreparation {
  static int prepare(const CallContext &) { return cudaSuccess; }
};
struct NeedsZeroedScratch {
  static int prepare(const CallContext &call) {
    return cudaMemsetAsync(call.scratch, 0, call.plan.scratch_bytes, call.stream);
  }
};

// The scratch as an array of counters and, from the next cache line, an array of values.
template <class T> struct ScratchArrays {
  unsigned *counters;
  T *values;

  static size_t bytes(size_t counter_count, size_t value_count) {
    return round_up(counter_count * sizeof(unsigned), LINE_BYTES) + (value_count * sizeof(T));
  }
  ScratchArrays(const CallContext &call, size_t counter_count)
      : counters(static_cast<unsigned *>(call.scratch)),
        values(reinterpret_cast<T *>(static_cast<char *>(call.scratch) + bytes(counter_count, 0))) {
  }
};

// KernelLaunch(call, grid).cooperative().shared(bytes)(kernel, arguments...)
class KernelLaunch {
public:
  KernelLaunch(const CallContext &call, dim3 grid)
      : KernelLaunch(call.stream, grid, call.plan.block) {}
  KernelLaunch(cudaStream_t stream, dim3 grid, unsigned block)
      : config{grid, block, 0, stream, nullptr, 0} {}

  KernelLaunch &shared(size_t bytes) {
    config.dynamicSmemBytes = bytes;
    return *this;
  }
  KernelLaunch &cooperative() {
    add(cudaLaunchAttributeCooperative).cooperative = 1;
    return *this;
  }
  // The kernel may start before the one ahead of it ends, and must call wait_for_previous_kernel.
  KernelLaunch &early(bool allowed) {
    if (allowed)
      add(cudaLaunchAttributeProgrammaticStreamSerialization)
          .programmaticStreamSerializationAllowed = 1;
    return *this;
  }
  KernelLaunch &cluster(unsigned blocks) {
    add(cudaLaunchAttributeClusterDimension).clusterDim = {blocks, 1, 1};
    return *this;
  }

  template <class... Parameters, class... Arguments>
  int operator()(void (*kernel)(Parameters...), const Arguments &...arguments) {
    config.attrs = attributes;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
  }

private:
  cudaLaunchAttributeValue &add(cudaLaunchAttributeID id) {
    attributes[config.numAttrs].id = id;
    return attributes[config.numAttrs++].val;
  }

  cudaLaunchConfig_t config;
  cudaLaunchAttribute attributes[3]{};
};

// Lets the next kernel start, then waits for the previous one. Both do nothing in a plain launch.
inline __device__ void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

// A kernel's address, as the runtime's queries take it.
struct KernelAddress {
  const void *address;
  template <class... Parameters>
  KernelAddress(void (*kernel)(Parameters...)) : address(reinterpret_cast<const void *>(kernel)) {}
};

// CUDA may load a kernel only at its first launch, and wait for every stream to do so. Any query
// about it loads it earlier, so each plan makes one for each of its kernels, if need be through
// this.
inline int load_kernels(std::initializer_list<KernelAddress> kernels) {
  cudaFuncAttributes attributes{};
  for (const KernelAddress kernel : kernels)
    CB_TRY(cudaFuncGetAttributes(&attributes, kernel.address));
  return cudaSuccess;
}

inline int device_attribute(cudaDeviceAttr attribute, int &value) {
  int device = 0;
  CB_TRY(cudaGetDevice(&device));
  return cudaDeviceGetAttribute(&value, attribute, device);
}

// The limits of the current device, for a Planning.
inline int current_gpu(GpuLimits &gpu) {
  int major = 0;
  int minor = 0;
  int l2_bytes = 0;
  CB_TRY(device_attribute(cudaDevAttrComputeCapabilityMajor, major));
  CB_TRY(device_attribute(cudaDevAttrComputeCapabilityMinor, minor));
  CB_TRY(device_attribute(cudaDevAttrL2CacheSize, l2_bytes));
  gpu = {(10 * major) + minor, 0, static_cast<size_t>(l2_bytes)};
  CB_TRY(device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor, gpu.sm_threads));
  return device_attribute(cudaDevAttrMultiProcessorCount, gpu.sm_count);
}

// Its attributes tell which architecture this build's code was compiled for. It is a template so
// that a header can define it.
template <class = void> __global__ void architecture_probe() {}

// Refuses unless both the GPU and this build's code for it are sm_90 or later.
inline int require_hopper(Planning &planning, const char *feature) {
  if (planning.gpu.cc < 90)
    return refuse(planning, "%s need sm_90; this GPU is sm_%d", feature, planning.gpu.cc);
  cudaFuncAttributes attributes{};
  CB_TRY(cudaFuncGetAttributes(&attributes, architecture_probe<>));
  if (attributes.ptxVersion < 90)
    return refuse(planning, "%s need sm_90; this build is for sm_%d", feature,
                  attributes.ptxVersion);
  return cudaSuccess;
}

// For an algorithm that runs on any GPU, and whose second launch overlaps its first where it can.
inline int plan_overlap(Planning &planning) {
  Planning trial{planning.problem, planning.gpu};
  const int status = require_hopper(trial, "overlaps");
  planning.plan.overlaps = status == cudaSuccess;
  return status == REFUSED ? cudaSuccess : status;
}

// How many of the kernel's blocks the GPU holds at once. Refuses a larger grid that was asked for.
inline int co_resident_blocks(Planning &planning, KernelAddress kernel, size_t shared_bytes,
                              unsigned &blocks) {
  int supported = 0;
  CB_TRY(device_attribute(cudaDevAttrCooperativeLaunch, supported));
  if (!supported) return refuse(planning, "this GPU or driver has no cooperative launch");

  int per_sm = 0;
  CB_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel.address, planning.plan.block,
                                                       shared_bytes));
  const int limit = per_sm * planning.gpu.sm_count;
  const int needed = std::max(planning.problem.grid, 1);
  if (needed > limit)
    return refuse(planning, "a grid of %d is not co-resident: the limit is %d blocks of %d threads",
                  needed, limit, planning.plan.block);
  blocks = limit;
  return cudaSuccess;
}

// The dynamic shared memory that each of `blocks_per_sm` blocks can have. It also raises the
// kernel's limit, always to the largest, so that one plan cannot lower another's.
inline int shared_budget(KernelAddress kernel, unsigned blocks_per_sm, size_t &bytes) {
  int per_sm = 0;
  int per_block = 0;
  int reserved = 0;
  cudaFuncAttributes attributes{};
  CB_TRY(device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, per_sm));
  CB_TRY(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, per_block));
  CB_TRY(device_attribute(cudaDevAttrReservedSharedMemoryPerBlock, reserved));
  CB_TRY(cudaFuncGetAttributes(&attributes, kernel.address));

  const int fixed = static_cast<int>(round_up(attributes.sharedSizeBytes, LINE_BYTES));
  const int most = per_block - fixed;
  CB_TRY(cudaFuncSetAttribute(kernel.address, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
  bytes = std::clamp((per_sm / static_cast<int>(blocks_per_sm)) - reserved - fixed, 0, most);
  return cudaSuccess;
}

} // namespace coopbench
