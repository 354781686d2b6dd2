/* The CPU's counterpart of tasks.cu: each thread runs one stretch of the items. */
#include "harness/host.h"

#include "harness/run_item.h"

#include <omp.h>

enum { ELEMENTS_WORTH_THREADS = 1 << 17 };

static inline Findings run_items(const Task *task, TaskKind kind, bool f32_sum, uint64_t begin,
                                 uint64_t end) {
  const Task own = *task; /* a copy, so the compiler knows that no store changes it */
  cb_problem problem = own.problem;
  if (f32_sum) {
    problem.dtype = CB_F32;
    problem.op = CB_SUM;
    problem.has_out_dtype = false;
  }
  Findings found = {0};
  LongSum sum;
  for (uint64_t item = begin; item < end; item++)
    run_item(&own, kind, &problem, item, &sum, &found);
  return found;
}

/* The default race spends its time in these cases, so they get loops compiled for them alone. */
__attribute__((flatten)) static Findings run_stretch(const Task *task, uint64_t begin,
                                                     uint64_t end) {
  const TaskKind kind = task->kind;
  if (kind == TASK_HASH_INPUT) return run_items(task, TASK_HASH_INPUT, false, begin, end);
  if (kind == TASK_HASH_OUTPUT) return run_items(task, TASK_HASH_OUTPUT, false, begin, end);
  if (kind == TASK_SOLVE) return run_items(task, TASK_SOLVE, false, begin, end);
  if (task->problem.dtype == CB_F32 && task->problem.op == CB_SUM && !cb_widens(&task->problem))
    return run_items(task, kind, true, begin, end);
  return run_items(task, kind, false, begin, end);
}

static void merge(Findings *total, const Findings *found) {
  total->input_hash += found->input_hash;
  total->output_hash += found->output_hash;
  record_wrong(total, ~found->not_wrong_index, found->expected, found->actual);
  if (found->not_guard_byte > total->not_guard_byte) total->not_guard_byte = found->not_guard_byte;
  if (found->worst_error > total->worst_error) total->worst_error = found->worst_error;
  if (found->worst_ulps > total->worst_ulps) total->worst_ulps = found->worst_ulps;
}

void run_task_on_host(const Task *task) {
#pragma omp parallel if (task->problem.n >= ELEMENTS_WORTH_THREADS && task->count > 1)
  {
    const uint64_t share = groups_of((uint64_t)omp_get_num_threads(), task->count);
    const uint64_t begin = lesser(share * (uint64_t)omp_get_thread_num(), task->count);
    const uint64_t end = lesser(begin + share, task->count);
    const Findings found = run_stretch(task, task->first + begin, task->first + end);
#pragma omp critical
    merge(&task->ledger->findings, &found);
  }
}
