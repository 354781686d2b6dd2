/* One parallel region for the whole call, with one barrier per step. After the barrier every thread
 * combines the partial results for itself, which is cheaper than waiting at a second one. */
#include "phases.h"

#include <omp.h>

static void run_thread(Job job) {
  const int grid = job.plan->grid;
  while (job.step < job.problem->steps) {
#pragma omp for schedule(static) nowait
    for (int slice = 0; slice < grid; slice++) reduce_slice(&job, slice);

#pragma omp barrier

    if (job.problem->algo != CB_REDUCE) {
#pragma omp for schedule(static) nowait
      for (int slice = 0; slice < grid; slice++) scan_slice(&job, slice, peek_slices(&job, slice));
      return;
    }
    next_step(&job, omp_get_thread_num() == 0 ? combine_slices(&job) : peek_slices(&job, grid));
  }
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
#pragma omp parallel num_threads(plan->grid)
  run_thread(start_job(problem, plan, buffers));
  return CB_OK;
}

const cb_strategy cpu_grid_sync = {.name = "grid-sync",
                                   .summary = "one OpenMP parallel region, with barriers inside it",
                                   .flags = CPU_STRATEGY_FLAGS,
                                   .plan = plan_job,
                                   .enqueue = enqueue};
