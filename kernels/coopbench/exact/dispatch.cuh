// From an exact sum of coopbench.cuh to its algorithm.
#pragma once

#include "coopbench/algorithms/exact.cuh"
#include "coopbench/dispatch.cuh"

namespace coopbench {

template <Task TASK, class Sizing, class In, class Out, class Shape>
cudaError_t dispatch_exact(void *scratch, Sizing &sizing, In in, Out out, Shape shape,
                           cudaStream_t stream) {
  constexpr bool SCANS = TASK != Task::REDUCE;
  int status = cudaErrorInvalidValue;
  if constexpr (misuse::is_sound_exact_call<SCANS, Sizing, In, Out, Shape>()) {
    using T = ValueOf<In>;
    using Algorithm = std::conditional_t<SCANS, ExactScan<T>, ExactReduce<T>>;
    const auto extents = extents_of(shape);
    if (!is_possible(extents)) return cudaErrorInvalidValue;
    const auto enqueue = [&](const CallContext &context) -> int {
      if constexpr (SCANS)
        return extents.n == 0
                   ? cudaSuccess
                   : Algorithm::enqueue({context, in, out, TASK == Task::EXCLUSIVE_SCAN});
      else
        return extents.n == 0 ? cudaMemsetAsync(out, 0, extents.rows * sizeof *out, stream)
                              : Algorithm::enqueue({context, in, out});
    };
    status = plan_or_run<Algorithm>(scratch, sizing, problem_for(in, extents), stream, enqueue);
  }
  return static_cast<cudaError_t>(status);
}

} // namespace coopbench
