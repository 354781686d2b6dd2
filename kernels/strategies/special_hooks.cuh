// Makes the parts of `auto` that take the problems which other strategies skip. Having no row of
// their own, they need no flags.
#pragma once

#include "coopbench/shaped_call.cuh"
#include "strategies/hooks.cuh"
#include "strategies/special_dispatch.cuh"

namespace coopbench {

template <template <class> class Reduce> struct SpecialReduction {
  template <class Visit> static int with(const cb_problem &problem, Visit visit) {
    return with_special_reduce_op(
        problem, [&](auto op) { return visit_reduction<Reduce>(problem, op, visit); });
  }
};

template <template <class> class Reduce> struct AnyReduction {
  template <class Visit> static int with(const cb_problem &problem, Visit visit) {
    return needs_special_op(problem) ? SpecialReduction<Reduce>::with(problem, visit)
                                     : ReduceOrScan<Reduce, NoAlgorithm>::with(problem, visit);
  }
};

template <template <class, class> class Scan> struct AnyScan {
  template <class Visit> static int with(const cb_problem &problem, Visit visit) {
    return with_output_scan_op(problem, [&](auto op) {
      using Op = decltype(op);
      using Item = ItemOf<Op>;
      using Input = SourcesOf<Item>;
      return visit(Scan<Op, Input>{}, [&](const CallContext &context, const cb_buffers &buffers) {
        return ShapedScanCall<Op, Input>{context,
                                         op,
                                         stored_items<Item>(buffers.in, problem.dtype),
                                         static_cast<Item *>(buffers.out),
                                         problem.algo == CB_EXCLUSIVE_SCAN,
                                         problem.reverse,
                                         offsets_of(problem, buffers)};
      });
    });
  }
};

template <class Dispatch> constexpr cb_strategy make_part(const char *name) {
  return {name, "", 0, Hooks<Dispatch>::plan, Hooks<Dispatch>::prepare, Hooks<Dispatch>::enqueue};
}

} // namespace coopbench
