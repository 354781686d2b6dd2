// Launches a task, with kernels of their own for the sums, minima and maxima of each type.
#define HARNESS_PLAIN_KERNELS

#include "harness/harness.h"
#include "harness/task_kernels.cuh"

namespace harness {
namespace {

int blocks_per_sm(TaskKind kind) {
  const bool walks = kind == TASK_CHECK_OUTPUT || kind == TASK_REDUCE_CHUNKS || sums_exactly(kind);
  return walks ? walking_blocks_per_sm : 8;
}

// The tasks that visit every element, or that would be large otherwise, are compiled for each
// dtype.
template <TaskKind KIND, int DTYPE = 0> Kernel typed_kernel(cb_dtype dtype) {
  if constexpr (DTYPE < CB_DTYPE_COUNT) {
    if (dtype != DTYPE) return typed_kernel<KIND, DTYPE + 1>(dtype);
  }
  if constexpr (KIND == TASK_EDIT)
    return edit<static_cast<cb_dtype>(DTYPE)>;
  else
    return run_items<KIND, static_cast<cb_dtype>(DTYPE)>;
}

Kernel kernel_for(const Task &task) {
  if (is_compound(&task.problem) || has_key(&task.problem) || is_hard_sum(task.data.pattern))
    return general_kernel_for(task.kind);
  const cb_dtype dtype = cb_special_needs(&task.problem) ? CB_DTYPE_COUNT : task.problem.dtype;
  switch (task.kind) {
  case TASK_GENERATE: return typed_kernel<TASK_GENERATE>(dtype);
  case TASK_REDUCE_CHUNKS: return typed_kernel<TASK_REDUCE_CHUNKS>(dtype);
  case TASK_REDUCE_LEVEL: return run_items<TASK_REDUCE_LEVEL, CB_DTYPE_COUNT>;
  case TASK_EDIT: return typed_kernel<TASK_EDIT>(dtype);
  case TASK_CHECK_OUTPUT: return typed_kernel<TASK_CHECK_OUTPUT>(dtype);
  default: return general_kernel_for(task.kind);
  }
}

} // namespace
} // namespace harness

int harness_run_task(const Task *task, int sm_count, void *stream) {
  using namespace harness;
  const unsigned threads = threads_for(task->kind);
  const auto grid =
      static_cast<unsigned>(lesser(groups_of(threads, task->count),
                                   static_cast<uint64_t>(sm_count) * blocks_per_sm(task->kind)));
  const Kernel kernel = kernel_for(*task);
  return task->between_calls ? launch_overlapping(kernel, grid, threads, stream, *task)
                             : launch(kernel, grid, threads, stream, *task);
}
