/* One parallel region per phase, as the GPU has one kernel per phase. The end of a region is the
 * only barrier, so nothing can go wrong, but every phase of every step pays for a fork and a join.
 */
#include "cg.h"
#include "phases.h"

static int solve(Solver solver) {
  const int grid = solver.plan->grid;
  do {
#pragma omp parallel for num_threads(grid) schedule(static)
    for (int slice = 0; slice < grid; slice++) run_solver_phase(&solver, slice);
  } while (next_solver_phase(&solver));
  return CB_OK;
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  if (problem->algo == CB_CG) return solve(start_solver(problem, plan, buffers));
  TeamCall call = start_call(problem, plan, buffers);
  while (call.step < problem->steps) {
#pragma omp parallel for num_threads(plan->grid) schedule(static)
    for (int slice = 0; slice < plan->grid; slice++) reduce_slice(&call, slice);

    Partial aggregate;
#pragma omp parallel num_threads(1)
    aggregate = combine_slices(&call);

    if (call.scans) scan_from_carries(&call);
    next_step(&call, aggregate);
  }
  return CB_OK;
}

const cb_strategy cpu_multi_launch = {.name = "multi-launch",
                                      .summary = "one OpenMP parallel region per phase",
                                      .flags = CPU_STRATEGY_FLAGS | CB_CAN_CG,
                                      .plan = plan_call,
                                      .enqueue = enqueue,
                                      .dtypes = CB_EVERY_DTYPE,
                                      .ops = CB_EVERY_OP};
