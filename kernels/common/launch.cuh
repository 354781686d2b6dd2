// The host's side of a kernel: its launch, its limits and its scratch memory.
#pragma once

#include "common/shape.h"

#include <algorithm>
#include <cuda_runtime.h>

#define CB_TRY(call)                                                                               \
  do {                                                                                             \
    if (const int status = (call)) return status;                                                  \
  } while (0)

// Any block size up to the largest can be asked for, which leaves 64 registers a thread.
#define CB_KERNEL __global__ __launch_bounds__(MAX_BLOCK_THREADS)

namespace coopbench {

struct Planning {
  const cb_problem &problem;
  const cb_device &device;
  cb_plan &plan;
};

struct Call {
  const cb_problem &problem;
  const cb_plan &plan;
  const cb_buffers &buffers;
};

// What the strategies keep in cb_plan.state.
enum PlanState { ROW_LANES, CHUNK_TILES, SHARED_TILES, PREFETCHES, CLUSTER_BLOCKS, AUTO_PICK };

// Launch(call, grid).cooperative().shared(bytes)(kernel, arguments...)
class Launch {
public:
  Launch(const Call &call, dim3 grid) : Launch(call, grid, call.plan.block) {}
  Launch(const Call &call, dim3 grid, unsigned block)
      : config{grid, block, 0, static_cast<cudaStream_t>(call.buffers.stream), nullptr, 0} {}

  Launch &shared(size_t bytes) {
    config.dynamicSmemBytes = bytes;
    return *this;
  }
  Launch &cooperative() {
    add(cudaLaunchAttributeCooperative).cooperative = 1;
    return *this;
  }
  // The kernel may start before the one ahead of it ends, and must call await_previous_kernel.
  Launch &early(bool allowed) {
    if (allowed)
      add(cudaLaunchAttributeProgrammaticStreamSerialization)
          .programmaticStreamSerializationAllowed = 1;
    return *this;
  }
  Launch &cluster(unsigned blocks) {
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
inline __device__ void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

// Scratch memory: counters that start at zero, then values.
template <class T> struct Scratch {
  unsigned *counters;
  T *values;

  static size_t bytes(size_t counter_count, size_t value_count) {
    return round_up(counter_count * sizeof(unsigned), LINE_BYTES) + (value_count * sizeof(T));
  }
  Scratch(const Call &call, size_t counter_count)
      : counters(static_cast<unsigned *>(call.buffers.scratch)),
        values(reinterpret_cast<T *>(static_cast<char *>(call.buffers.scratch) +
                                     bytes(counter_count, 0))) {}
};

// A `prepare` hook.
int zero_scratch(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers);

// Writes the reason into the plan and returns CB_SKIP.
int skip(cb_plan &plan, const char *format, ...) __attribute__((format(printf, 2, 3)));

// A kernel's address, as the runtime's queries take it.
struct KernelAddress {
  const void *address;
  template <class... Parameters>
  KernelAddress(void (*kernel)(Parameters...)) : address(reinterpret_cast<const void *>(kernel)) {}
};

// Skips unless both the GPU and this build's code for it are sm_90 or later.
int require_hopper(const Planning &planning, const char *feature);

// How many of the kernel's blocks the GPU holds at once. Skips if the user's grid is larger.
int co_resident_blocks(const Planning &planning, KernelAddress kernel, size_t shared_bytes,
                       unsigned &blocks);

// The dynamic shared memory that each of `blocks_per_sm` blocks can have. Allows the kernel it.
int shared_budget(KernelAddress kernel, unsigned blocks_per_sm, size_t &bytes);

} // namespace coopbench
