#include "cg.h"

#include "team.h"

#include <string.h>

// NOLINTBEGIN(readability-duplicate-include)
#define REAL float
#define TYPED(name) name##_f32
#include "cg_template.h"

#define REAL double
#define TYPED(name) name##_f64
#include "cg_template.h"
// NOLINTEND(readability-duplicate-include)

static size_t bytes_of(const cb_problem *problem, uint64_t count) {
  return count * cb_dtype_size(problem->dtype);
}

/* The partial dot products, r, q, and p between its rows of zeros. */
size_t solver_scratch_bytes(const cb_problem *problem, const cb_plan *plan) {
  return (sizeof(PartialDots) * plan->grid) +
         bytes_of(problem, (3 * problem->n) + (2 * problem->width));
}

Solver start_solver(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  PartialDots *dots = buffers->scratch;
  char *vectors = (char *)(dots + plan->grid);
  return (Solver){.problem = problem,
                  .plan = plan,
                  .b = buffers->in,
                  .x = buffers->out,
                  .r = vectors,
                  .q = vectors + bytes_of(problem, problem->n),
                  .p = vectors + bytes_of(problem, (2 * problem->n) + problem->width),
                  .dots = dots,
                  .phase = CG_START};
}

static void clear_outer_rows(const Solver *solver) {
  const size_t row = bytes_of(solver->problem, solver->problem->width);
  memset((char *)solver->p - row, 0, row);
  memset((char *)solver->p + bytes_of(solver->problem, solver->problem->n), 0, row);
}

void run_solver_phase(const Solver *solver, int slice) {
  const Slice own = team_slice(solver->problem, solver->plan, slice);
  if (solver->phase == CG_START && slice == 0) clear_outer_rows(solver);
  (solver->problem->dtype == CB_F32 ? run_phase_f32 : run_phase_f64)(solver, own,
                                                                     &solver->dots[slice]);
}

/* The product that the phase has worked out. Faster threads may be writing the other one. */
static double dot_product(const Solver *solver) {
  double sum = 0;
  for (int slice = 0; slice < solver->plan->grid; slice++)
    sum += solver->phase == CG_MULTIPLY ? solver->dots[slice].pq : solver->dots[slice].rr;
  return sum;
}

bool next_solver_phase(Solver *solver) {
  const double product = solver->phase == CG_TURN ? 0 : dot_product(solver);
  switch (solver->phase) {
  case CG_START:
    solver->rr = product;
    solver->phase = CG_MULTIPLY;
    return true;
  case CG_MULTIPLY:
    solver->moves = solver->rr > cb_cg_least_dot(solver->problem->dtype) && product > 0;
    if (solver->moves) solver->alpha = solver->rr / product;
    solver->phase = CG_STEP;
    return true;
  case CG_STEP:
    if (solver->moves) solver->beta = product / solver->rr;
    solver->rr = product;
    solver->phase = CG_TURN;
    return ++solver->iteration < solver->problem->steps;
  default: solver->phase = CG_MULTIPLY; return true;
  }
}
