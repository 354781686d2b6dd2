// Builds a cb_strategy's hooks from a Reduce and a Scan, each a struct with two templates:
//   template <class Op> static int plan(Op, const Planning &);
//   template <class Op> static int enqueue(Op, const Call &);
// A strategy that lacks one of the two passes void.
#pragma once

#include "common/dispatch.cuh"
#include "common/launch.cuh"

namespace coopbench {

// Rows that each fit one block need no grid-wide barrier, so every strategy reduces them alike.
int plan_independent_rows(const Planning &planning);
int enqueue_independent_rows(const Call &call);

template <class Reduce, class Scan>
int plan_hook(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  const Planning planning{*problem, *device, *plan};
  if (problem->algo == CB_REDUCE) {
    if (rows_are_independent(problem, device)) return plan_independent_rows(planning);
    if constexpr (!std::is_void_v<Reduce>)
      return with_reduce_op(*problem, [&](auto op) { return Reduce::plan(op, planning); });
  } else if constexpr (!std::is_void_v<Scan>) {
    return with_scan_op(*problem, [&](auto op) { return Scan::plan(op, planning); });
  }
  return cudaErrorNotSupported;
}

template <class Reduce, class Scan>
int enqueue_hook(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const Call call{*problem, *plan, *buffers};
  if (problem->algo == CB_REDUCE) {
    if (plan->state[ROW_LANES]) return enqueue_independent_rows(call);
    if constexpr (!std::is_void_v<Reduce>)
      return with_reduce_op(*problem, [&](auto op) { return Reduce::enqueue(op, call); });
  } else if constexpr (!std::is_void_v<Scan>) {
    return with_scan_op(*problem, [&](auto op) { return Scan::enqueue(op, call); });
  }
  return cudaErrorNotSupported;
}

} // namespace coopbench
