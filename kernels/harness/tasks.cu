// Runs a task's items in a grid-stride loop, then merges what each thread found.
#include "harness/harness.h"
#include "harness/launch.cuh"
#include "harness/run_item.h"

namespace harness {
namespace {

constexpr unsigned block_size = 256;
static_assert(block_size >= MAX_EDITS);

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

int blocks_per_sm(TaskKind kind) {
  return kind == TASK_CHECK_OUTPUT || kind == TASK_REDUCE_CHUNKS ? walking_blocks_per_sm : 8;
}

// A kernel's instance is the dtype of a sum, min or max with no special needs, or one of these. The
// first looks up the type and the shape at run time, and the second the operator too.
constexpr int any_shape = CB_DTYPE_COUNT, any_problem = any_shape + 1;

int instance_for(const cb_problem &problem) {
  if (is_compound(&problem)) return any_problem;
  return cb_special_needs(&problem) ? any_shape : problem.dtype;
}

// Changes nothing, but shows the compiler which code the instance can do without.
template <int INSTANCE> __device__ cb_problem specialised(cb_problem problem) {
  if (INSTANCE == any_problem) return problem;
  problem.op = problem.op < CB_ARGMAX ? problem.op : CB_ARGMAX;
  if (INSTANCE == any_shape) return problem;
  problem.dtype = static_cast<cb_dtype>(INSTANCE);
  problem.stride = problem.offset_bytes = 0;
  problem.reverse = problem.has_out_dtype = false;
  problem.nan_rule = CB_NAN_IGNORE;
  return problem;
}

template <TaskKind KIND, int INSTANCE>
__global__ void __launch_bounds__(block_size, KIND == TASK_CHECK_OUTPUT && INSTANCE < any_shape
                                                  ? walking_blocks_per_sm
                                                  : 1) run_items(const Task task) {
  if (KIND == TASK_CHECK_OUTPUT) pass_overlap_on();
  const cb_problem problem = specialised<INSTANCE>(task.problem);
  Findings found = {};
  const uint64_t stride = uint64_t{gridDim.x} * block_size;
  KEEP_ROLLED
  for (uint64_t i = (uint64_t{blockIdx.x} * block_size) + threadIdx.x; i < task.count; i += stride)
    run_item(&task, KIND, &problem, task.first + i, &found);

  Findings &total = task.ledger->findings;
  if (KIND == TASK_HASH_INPUT) merge_sum(&total.input_hash, found.input_hash);
  if (KIND == TASK_HASH_OUTPUT) merge_sum(&total.output_hash, found.output_hash);
  merge_max(&total.not_wrong_index, found.not_wrong_index);
  merge_max(&total.not_guard_byte, found.not_guard_byte);
  merge_max(&total.worst_error, found.worst_error);
  if (task.count == 1 && found.not_wrong_index != 0) {
    total.expected = found.expected;
    total.actual = found.actual;
  }
}

// One block, with a thread for each edit.
template <int INSTANCE> __global__ void edit(const Task task) {
  const cb_problem problem = specialised<INSTANCE>(task.problem);
  KEEP_ROLLED
  for (int step = 0; step < edit_steps(&task); step++) {
    run_edit_step(&task, &problem, step, threadIdx.x);
    __syncthreads();
  }
}

using Kernel = void (*)(Task);

// The tasks that visit every element, or that would be large otherwise, are compiled for each
// dtype.
template <TaskKind KIND, int INSTANCE = 0> Kernel typed_kernel(int instance) {
  if constexpr (INSTANCE < any_problem) {
    if (instance > INSTANCE) return typed_kernel<KIND, INSTANCE + 1>(instance);
  }
  if constexpr (KIND == TASK_EDIT)
    return edit<INSTANCE>;
  else
    return run_items<KIND, INSTANCE>;
}

Kernel kernel_for(TaskKind kind, int instance) {
  switch (kind) {
  case TASK_GENERATE: return typed_kernel<TASK_GENERATE>(instance);
  case TASK_REDUCE_CHUNKS: return typed_kernel<TASK_REDUCE_CHUNKS>(instance);
  case TASK_CHECK_OUTPUT: return typed_kernel<TASK_CHECK_OUTPUT>(instance);
  case TASK_FIND_CHANGE: return run_items<TASK_FIND_CHANGE, any_problem>;
  case TASK_REDUCE_LEVEL: return typed_kernel<TASK_REDUCE_LEVEL, any_shape>(instance);
  case TASK_EDIT: return typed_kernel<TASK_EDIT>(instance);
  case TASK_POISON: return run_items<TASK_POISON, any_problem>;
  case TASK_HASH_INPUT: return run_items<TASK_HASH_INPUT, any_problem>;
  case TASK_HASH_OUTPUT: return run_items<TASK_HASH_OUTPUT, any_problem>;
  case TASK_PAINT_GUARDS: return run_items<TASK_PAINT_GUARDS, any_problem>;
  case TASK_CHECK_GUARDS: return run_items<TASK_CHECK_GUARDS, any_problem>;
  }
  return nullptr;
}

} // namespace
} // namespace harness

int harness_run_task(const Task *task, int sm_count, void *stream) {
  using namespace harness;
  const auto grid =
      static_cast<unsigned>(lesser(groups_of(block_size, task->count),
                                   static_cast<uint64_t>(sm_count) * blocks_per_sm(task->kind)));
  const Kernel kernel = kernel_for(task->kind, instance_for(task->problem));
  return task->between_calls ? launch_overlapping(kernel, grid, block_size, stream, *task)
                             : launch(kernel, grid, block_size, stream, *task);
}
