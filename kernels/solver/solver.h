/* Conjugate gradient on the GPU. These are not in the table: the strategies of the same names hand
 * them CB_CG. Each uses cb_plan.state in its own way, and skips types other than f32 and f64. */
#pragma once

#include "strategy.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const cb_strategy cb_cg_multi_launch, cb_cg_dependent_launch, cb_cg_grid_sync, cb_cg_cub,
    cb_cg_auto;

/* What `auto` runs where the vectors fit in the SMs. It skips larger grids. */
extern const cb_strategy cb_cg_on_chip;

#ifdef __cplusplus
}

// OWN, which also solves CB_CG through SOLVER.
template <const cb_strategy &OWN, const cb_strategy &SOLVER>
constexpr cb_strategy with_solver() noexcept {
  cb_strategy both = OWN;
  both.flags |= CB_CAN_CG;
  both.plan = [](const cb_problem *problem, const cb_device *device, cb_plan *plan) {
    return (problem->algo == CB_CG ? SOLVER : OWN).plan(problem, device, plan);
  };
  both.prepare = [](const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
    return (problem->algo == CB_CG ? SOLVER : OWN).prepare(problem, plan, buffers);
  };
  both.enqueue = [](const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
    return (problem->algo == CB_CG ? SOLVER : OWN).enqueue(problem, plan, buffers);
  };
  return both;
}
#endif
