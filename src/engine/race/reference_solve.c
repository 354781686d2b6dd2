/* Conjugate gradient amplifies rounding by an amount that depends on the grid, the data and the
 * number of iterations. So it is solved twice: in more precision for the answer, and in the
 * problem's own, to see how far rounding moves it. */
#include "engine/race/data.h"
#include "engine/race/key.h"
#include "harness/solver.h"

enum { VECTORS = 4 };

/* Each dot product of the second solve is off by up to this many roundoffs, as a strategy's are. */
static const double DOT_ROUNDOFFS = 8;

/* Once r.r has fallen this far, no later iteration reaches the last bit of a double in x. */
static const double CONVERGED = 0x1p-200;

typedef struct {
  Race *race;
  Task task;
  DoubleDouble *sums[2];
  bool is_rough; /* the second solve */
  uint64_t dots;
} Solve;

size_t solver_bytes(const cb_problem *problem) {
  return ((VECTORS * problem->n) + (2 * solver_items(problem->n))) * sizeof(DoubleDouble);
}

static Status run_step(Solve *solve, SolverStep step, DoubleDouble factor) {
  SolverTask *solver = &solve->task.solver;
  solver->step = step;
  solver->factor = factor;
  solver->points = solve->task.problem.n;
  solver->sums = solve->sums[0];
  return run_items(solve->race, solve->task, TASK_SOLVE, 0, solver_items(solver->points));
}

static Status run_dot_step(Solve *solve, SolverStep step, DoubleDouble factor, DoubleDouble *dot) {
  Race *race = solve->race;
  SolverTask *solver = &solve->task.solver;
  TRY(run_step(solve, step, factor));
  solver->step = SOLVE_GATHER;
  for (int level = 1; solver_items(solver->points) > ITEMS_ABREAST; level++) {
    solver->points = solver_items(solver->points);
    solver->parts = solver->sums;
    solver->sums = solve->sums[level % 2];
    TRY(run_items(race, solve->task, TASK_SOLVE, 0, solver_items(solver->points)));
  }
  DoubleDouble parts[ITEMS_ABREAST];
  TRY(device_read(race->device, parts, solver->sums, sizeof parts, &race->error));
  *dot = pair_of(0);
  for (int i = 0; i < ITEMS_ABREAST; i++) *dot = normalised(add_pairs(*dot, parts[i]));
  if (!solve->is_rough) return STATUS_OK;
  const cb_dtype dtype = solve->task.problem.dtype;
  const double error = DOT_ROUNDOFFS * ((2 * fraction(random_bits(0, solve->dots++))) - 1);
  *dot = pair_of(round_to(dot->high + (dot->high * error * unit_roundoff(dtype)), dtype));
  return STATUS_OK;
}

static Status run_measuring_step(Solve *solve, SolverStep step, double *largest) {
  Findings found;
  TRY(clear_findings(solve->race));
  TRY(run_step(solve, step, pair_of(0)));
  TRY(read_findings(solve->race, &found));
  *largest = double_from_bits(found.worst_error);
  return STATUS_OK;
}

/* Leaves p as the last iteration used it. `alpha` is that iteration's, or 0 if it changed nothing.
 */
static Status iterate(Solve *solve, double *alpha) {
  Race *race = solve->race;
  DoubleDouble rr, last_rr = pair_of(0), pq;
  TRY(run_dot_step(solve, SOLVE_START, pair_of(0), &rr));
  /* Dot products that have lost bits to underflow can make the iteration diverge. */
  const cb_dtype dtype = solve->is_rough ? race->task.problem.dtype : CB_F64;
  const double enough =
      fmax(CONVERGED * finite_size(rr.high), least_normal(dtype) / unit_roundoff(dtype));
  for (uint32_t i = 0; i < race->task.problem.steps; i++) {
    TRY(keep_going(race->setup.budget.should_stop, &race->error));
    *alpha = 0;
    if (!(rr.high > enough)) break;
    if (i > 0) TRY(run_step(solve, SOLVE_TURN, normalised(divide_pairs(rr, last_rr))));
    TRY(run_dot_step(solve, SOLVE_APPLY, pair_of(0), &pq));
    if (!(pq.high > 0)) break;
    const DoubleDouble factor = normalised(divide_pairs(rr, pq));
    *alpha = factor.high;
    last_rr = rr;
    TRY(run_dot_step(solve, SOLVE_ADVANCE, factor, &rr));
  }
  return STATUS_OK;
}

Status solve_for_key(Race *race, char *workspace, AnswerKey *key) {
  const cb_problem *problem = &race->task.problem;
  const uint64_t n = problem->n;
  DoubleDouble *x = (DoubleDouble *)workspace, *sums = x + (VECTORS * n);
  Solve solve = {race, race->task, {sums, sums + solver_items(n)}};
  SolverTask *solver = &solve.task.solver;
  solve.task.key = *key;
  *solver = (SolverTask){x, x + n, x + (2 * n), x + (3 * n), .in_pairs = problem->dtype == CB_F64};
  double alpha = 0, size = 0, stride = 0, error = 0;
  TRY(iterate(&solve, &alpha));
  TRY(run_measuring_step(&solve, SOLVE_SAVE, &size));
  TRY(run_measuring_step(&solve, SOLVE_MEASURE_P, &stride));
  key->last_step = size > 0 ? alpha * stride / size : 0;

  solve.is_rough = true;
  solver->in_pairs = false;
  solver->in_f32 = problem->dtype == CB_F32;
  TRY(iterate(&solve, &alpha));
  TRY(run_measuring_step(&solve, SOLVE_MEASURE_ERROR, &error));
  if (size > 0) key->gain = fmax(1, error / (size * unit_roundoff(problem->dtype)));
  /* Where the problem's own precision overflows, no one answer is the right one. */
  if (!is_finite(error)) key->gain = INFINITY;
  TRY(race->device->ops->copy(race->device, key->scales, &size, sizeof size, &race->error));
  return device_wait(race->device, &race->error);
}
