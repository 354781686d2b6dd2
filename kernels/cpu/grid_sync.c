/* One parallel region for the whole call, with one barrier per step. After the barrier every thread
 * combines the partial results for itself, which is cheaper than waiting at a second one. */
#include "cg.h"
#include "phases.h"

#include <omp.h>

static void run_thread(TeamCall call) {
  const int grid = call.plan->grid;
  while (call.step < call.problem->steps) {
#pragma omp for schedule(static) nowait
    for (int slice = 0; slice < grid; slice++) reduce_slice(&call, slice);

#pragma omp barrier

    if (call.scans) {
#pragma omp for schedule(static) nowait
      for (int slice = 0; slice < grid; slice++)
        scan_slice(&call, slice, peek_slices(&call, slice));
      return;
    }
    next_step(&call, omp_get_thread_num() == 0 ? combine_slices(&call) : peek_slices(&call, grid));
  }
}

/* Each `omp for` ends in a barrier, and every thread works out the scalars for itself. */
static void solve_in_thread(Solver solver) {
  const int grid = solver.plan->grid;
  do {
#pragma omp for schedule(static)
    for (int slice = 0; slice < grid; slice++) run_solver_phase(&solver, slice);
  } while (next_solver_phase(&solver));
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
#pragma omp parallel num_threads(plan->grid)
  if (problem->algo == CB_CG)
    solve_in_thread(start_solver(problem, plan, buffers));
  else
    run_thread(start_call(problem, plan, buffers));
  return CB_OK;
}

const cb_strategy cpu_grid_sync = {.name = "grid-sync",
                                   .summary = "one OpenMP parallel region, with barriers inside it",
                                   .flags = CPU_STRATEGY_FLAGS | CB_CAN_CG,
                                   .plan = plan_call,
                                   .enqueue = enqueue,
                                   .dtypes = CB_EVERY_DTYPE,
                                   .ops = CB_EVERY_OP};
