// auto: the on-chip solver where the vectors fit, and otherwise a kernel for each iteration. Once
// the vectors stream from L2 or DRAM, a kernel boundary is a small part of an iteration.
#include "solver/solver.h"

#include <cstdio>
#include <iterator>
#include <type_traits>

namespace {

const cb_strategy *const SOLVERS[] = {&cb_cg_on_chip, &cb_cg_dependent_launch, &cb_cg_multi_launch};

// Where the plan keeps the index of the solver that took it.
constexpr size_t PICKED = std::extent_v<decltype(cb_plan::state)> - 1;

int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  const cb_plan blank = *plan;
  int status = CB_SKIP;
  for (size_t i = 0; i < std::size(SOLVERS) && status == CB_SKIP; i++) {
    *plan = blank;
    status = SOLVERS[i]->plan(problem, device, plan);
    plan->state[PICKED] = i;
    // The on-chip solver is no strategy's own kernel, and leaves a note itself.
    if (status != CB_OK || SOLVERS[i] == &cb_cg_on_chip) continue;
    plan->picked = SOLVERS[i]->name;
    snprintf(plan->note, sizeof plan->note, "picked %s", plan->picked);
  }
  return status;
}

int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return SOLVERS[plan->state[PICKED]]->prepare(problem, plan, buffers);
}

int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return SOLVERS[plan->state[PICKED]]->enqueue(problem, plan, buffers);
}

} // namespace

const cb_strategy cb_cg_auto = {
    "auto", "the fastest solver for the grid", CB_CAN_CG | CB_REPRODUCIBLE, plan, prepare, enqueue,
};
