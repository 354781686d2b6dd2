// Runs a task's items in a grid-stride loop, then merges what each thread found.
#pragma once

#include "harness/launch.cuh"
#include "harness/run_item.h"

namespace harness {

using Kernel = void (*)(Task);

// One kernel for each kind of task, which takes any problem.
Kernel general_kernel_for(TaskKind kind);

// Each file that includes this one compiles these for its own operators.
namespace {

constexpr unsigned block_size = 256;
static_assert(block_size >= MAX_EDITS);

constexpr __host__ __device__ bool sums_exactly(TaskKind kind) {
  return kind == TASK_SUM_EXACTLY || kind == TASK_CHECK_EXACTLY;
}

// Registers cannot be indexed, so each thread's LongSum is in shared memory, which limits a block.
constexpr __host__ __device__ unsigned threads_for(TaskKind kind) {
  return sums_exactly(kind) ? 128 : block_size;
}

__device__ unsigned long long *as_atomic(uint64_t *word) {
  return reinterpret_cast<unsigned long long *>(word);
}

__device__ void merge_sum(uint64_t *total, uint64_t value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(as_atomic(total), value);
}

__device__ void merge_max(uint64_t *greatest, uint64_t value) {
  if (value != 0 && value > *greatest) atomicMax(as_atomic(greatest), value);
}

// A thread that walks a chunk needs its cache lines to stay in L1, so fewer of those run at once.
constexpr int walking_blocks_per_sm = 3;

// DTYPE is that of a problem with no special needs, or CB_DTYPE_COUNT to look all up at run time.
template <cb_dtype DTYPE> __device__ cb_problem specialised(cb_problem problem) {
  if (DTYPE == CB_DTYPE_COUNT) return problem;
  problem.dtype = DTYPE;
  problem.stride = problem.offset_bytes = 0;
  problem.reverse = problem.has_out_dtype = false;
  problem.nan_rule = CB_NAN_IGNORE;
  return problem;
}

template <TaskKind KIND, cb_dtype DTYPE>
__global__ void __launch_bounds__(threads_for(KIND),
                                  KIND == TASK_CHECK_OUTPUT && DTYPE != CB_DTYPE_COUNT
                                      ? walking_blocks_per_sm
                                      : 1) run_items(const Task task) {
  if (KIND == TASK_CHECK_OUTPUT || KIND == TASK_COMPARE_OUTPUT || KIND == TASK_CHECK_EXACTLY)
    pass_overlap_on();
  const cb_problem problem = specialised<DTYPE>(task.problem);
  Findings found = {};
  constexpr unsigned threads = threads_for(KIND);
  LongSum *sum = nullptr;
  if constexpr (sums_exactly(KIND)) {
    __shared__ LongSum sums[threads];
    sum = &sums[threadIdx.x];
  }
  const uint64_t stride = uint64_t{gridDim.x} * threads;
  KEEP_ROLLED
  for (uint64_t i = (uint64_t{blockIdx.x} * threads) + threadIdx.x; i < task.count; i += stride)
    run_item(&task, KIND, &problem, task.first + i, sum, &found);

  Findings &total = task.ledger->findings;
  if (KIND == TASK_HASH_INPUT) merge_sum(&total.input_hash, found.input_hash);
  if (KIND == TASK_HASH_OUTPUT) merge_sum(&total.output_hash, found.output_hash);
  merge_max(&total.not_wrong_index, found.not_wrong_index);
  merge_max(&total.not_guard_byte, found.not_guard_byte);
  merge_max(&total.worst_error, found.worst_error);
  merge_max(&total.worst_ulps, found.worst_ulps);
  if (task.count == 1 && found.not_wrong_index != 0) {
    total.expected = found.expected;
    total.actual = found.actual;
  }
}

// One block, with a thread for each edit.
template <cb_dtype DTYPE> __global__ void edit(const Task task) {
  const cb_problem problem = specialised<DTYPE>(task.problem);
  KEEP_ROLLED
  for (int step = 0; step < edit_steps(&task); step++) {
    run_edit_step(&task, &problem, step, threadIdx.x);
    __syncthreads();
  }
}

} // namespace
} // namespace harness
