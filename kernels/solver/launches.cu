// multi-launch and dependent-launch: one kernel for each iteration, and nothing between them.
#include "coopbench/algorithms/multi_launch.cuh"
#include "solver/sweep.cuh"

namespace coopbench::solver {

template <class T, bool OVERLAP> struct InLaunches {
  Sweeps<T, true> sweeps;

  int plan(Planning &planning, Extent extent) {
    if (OVERLAP) CB_TRY(require_dependent_launch(planning));
    return sweeps.plan(planning, extent, OVERLAP);
  }
  int enqueue(const SolverCall<T> &call) const {
    return sweeps.enqueue(call, [](const Sweep<T> &) { return cudaSuccess; });
  }
};

template <class T> using MultiLaunch = InLaunches<T, false>;
template <class T> using DependentLaunch = InLaunches<T, true>;

} // namespace coopbench::solver

using namespace coopbench::solver;

const cb_strategy cb_cg_multi_launch =
    make_solver<MultiLaunch>("multi-launch", "one kernel for each iteration");
const cb_strategy cb_cg_dependent_launch = make_solver<DependentLaunch>(
    "dependent-launch", "one kernel for each iteration, launched while the last still runs");
