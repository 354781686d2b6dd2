/* One parallel region per phase, as the GPU has one kernel per phase. The end of a region is the
 * only barrier, so nothing can go wrong, but every phase of every step pays for a fork and a join.
 */
#include "phases.h"

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  Job job = start_job(problem, plan, buffers);
  while (job.step < problem->steps) {
#pragma omp parallel for num_threads(plan->grid) schedule(static)
    for (int slice = 0; slice < plan->grid; slice++) reduce_slice(&job, slice);

    Partial total;
#pragma omp parallel num_threads(1)
    total = combine_slices(&job);

    if (problem->algo != CB_REDUCE) scan_from_carries(&job);
    next_step(&job, total);
  }
  return CB_OK;
}

const cb_strategy cpu_multi_launch = {.name = "multi-launch",
                                      .summary = "one OpenMP parallel region per phase",
                                      .flags = CPU_STRATEGY_FLAGS,
                                      .plan = plan_job,
                                      .enqueue = enqueue};
