// The kernels that look up the operator, the type and the shape at run time.
#include "harness/task_kernels.cuh"

harness::Kernel harness::general_kernel_for(TaskKind kind) {
  switch (kind) {
  case TASK_EDIT: return edit<CB_DTYPE_COUNT>;
  case TASK_GENERATE: return run_items<TASK_GENERATE, CB_DTYPE_COUNT>;
  case TASK_FIND_CHANGE: return run_items<TASK_FIND_CHANGE, CB_DTYPE_COUNT>;
  case TASK_REDUCE_CHUNKS: return run_items<TASK_REDUCE_CHUNKS, CB_DTYPE_COUNT>;
  case TASK_REDUCE_LEVEL: return run_items<TASK_REDUCE_LEVEL, CB_DTYPE_COUNT>;
  case TASK_POISON: return run_items<TASK_POISON, CB_DTYPE_COUNT>;
  case TASK_CHECK_OUTPUT: return run_items<TASK_CHECK_OUTPUT, CB_DTYPE_COUNT>;
  case TASK_COMPARE_OUTPUT: return run_items<TASK_COMPARE_OUTPUT, CB_DTYPE_COUNT>;
  case TASK_SUM_EXACTLY: return run_items<TASK_SUM_EXACTLY, CB_DTYPE_COUNT>;
  case TASK_CHECK_EXACTLY: return run_items<TASK_CHECK_EXACTLY, CB_DTYPE_COUNT>;
  case TASK_SOLVE: return run_items<TASK_SOLVE, CB_DTYPE_COUNT>;
  case TASK_HASH_INPUT: return run_items<TASK_HASH_INPUT, CB_DTYPE_COUNT>;
  case TASK_HASH_OUTPUT: return run_items<TASK_HASH_OUTPUT, CB_DTYPE_COUNT>;
  case TASK_PAINT_GUARDS: return run_items<TASK_PAINT_GUARDS, CB_DTYPE_COUNT>;
  case TASK_CHECK_GUARDS: return run_items<TASK_CHECK_GUARDS, CB_DTYPE_COUNT>;
  }
  return nullptr;
}
