// Makes a cb_strategy from a solver. A solver is a struct template over the float type. It holds
// its own plan, which must fit in cb_plan.state, and has two members:
//
//   int plan(Planning &, Extent)     fills the plan's block, grid and scratch_bytes, or refuses
//   int enqueue(const SolverCall<T> &) const
//
// Its scratch is zeroed before the first call.
#pragma once

#include "solver/solver.h"
#include "strategies/adapter.cuh"

namespace coopbench::solver {

// Of the grid of unknowns.
struct Extent {
  int64_t height, width;
};

// One column lies in memory as one row does, and has the same matrix. A row is faster.
inline Extent extent_of(const cb_problem &problem) {
  const auto n = static_cast<int64_t>(problem.n);
  const auto width = problem.width > 1 ? static_cast<int64_t>(problem.width) : n;
  return {n / width, width};
}

template <class T> struct SolverCall {
  const T *b;
  T *x;
  unsigned iterations;
  char *scratch;
  cudaStream_t stream;
};

template <template <class> class Solver> struct SolverHooks {
  static int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
    if (problem->dtype == CB_F32) return plan_in<float>(*problem, *device, *plan);
    if (problem->dtype == CB_F64) return plan_in<double>(*problem, *device, *plan);
    snprintf(plan->note, sizeof plan->note, "cg takes f32 and f64");
    return CB_SKIP;
  }

  static int prepare(const cb_problem *, const cb_plan *plan, const cb_buffers *buffers) {
    if (plan->scratch_bytes == 0) return CB_OK;
    return cudaMemsetAsync(buffers->scratch, 0, plan->scratch_bytes,
                           static_cast<cudaStream_t>(buffers->stream));
  }

  static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
    return (problem->dtype == CB_F32 ? enqueue_in<float> : enqueue_in<double>)(*problem, *plan,
                                                                               *buffers);
  }

private:
  template <class T>
  static int plan_in(const cb_problem &problem, const cb_device &device, cb_plan &plan) {
    Solver<T> solver{};
    static_assert(sizeof solver < sizeof plan.state); // `auto` takes the last word
    CB_TRY(fill_plan(problem, device, plan, [&](Planning &planning) {
      return solver.plan(planning, extent_of(problem));
    }));
    memcpy(plan.state, &solver, sizeof solver);
    return CB_OK;
  }

  template <class T>
  static int enqueue_in(const cb_problem &problem, const cb_plan &plan, const cb_buffers &buffers) {
    Solver<T> solver;
    memcpy(static_cast<void *>(&solver), plan.state, sizeof solver);
    return solver.enqueue({static_cast<const T *>(buffers.in), static_cast<T *>(buffers.out),
                           problem.steps, static_cast<char *>(buffers.scratch),
                           static_cast<cudaStream_t>(buffers.stream)});
  }
};

template <template <class> class Solver>
constexpr cb_strategy make_solver(const char *name, const char *summary) noexcept {
  using Hooks = SolverHooks<Solver>;
  return {name, summary, CB_CAN_CG | CB_REPRODUCIBLE, Hooks::plan, Hooks::prepare, Hooks::enqueue};
}

} // namespace coopbench::solver
