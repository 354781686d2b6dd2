// Makes a cb_strategy from a reduction and a scan of the header library, for every type and
// operator.
#pragma once

#include "coopbench/reduce.cuh"
#include "coopbench/scan.cuh"
#include "strategies/adapter.cuh"
#include "strategies/dispatch.cuh"

namespace coopbench {

// Stands for the reduction or scan that a strategy lacks. Its flags keep such problems away.
template <class Op> struct NoAlgorithm {
  static int plan(Planning &) { return cudaErrorNotSupported; }
  static int prepare(const CallContext &) { return cudaErrorNotSupported; }
  static int enqueue(const CallContext &) { return cudaErrorNotSupported; }
};

// Dispatch::with(problem, visit) calls visit(algorithm, make_call), where make_call(context,
// buffers) gives the algorithm's call.
template <class Dispatch> struct Hooks {
  static int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
    return fill_plan(*problem, *device, *plan, [&](Planning &planning) {
      return Dispatch::with(*problem,
                            [&](auto algorithm, auto) { return algorithm.plan(planning); });
    });
  }

  static int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
    return with_context(*problem, *plan, *buffers, [&](const CallContext &context) {
      return Dispatch::with(*problem, [&](auto algorithm, auto make_call) {
        return algorithm.prepare(make_call(context, *buffers));
      });
    });
  }

  static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
    return with_context(*problem, *plan, *buffers, [&](const CallContext &context) {
      return Dispatch::with(*problem, [&](auto algorithm, auto make_call) {
        return algorithm.enqueue(make_call(context, *buffers));
      });
    });
  }
};

template <template <class> class Reduce, class Op, class Visit>
int visit_reduction(const cb_problem &problem, Op op, Visit visit) {
  return visit(Reduce<Op>{}, [&](const CallContext &context, const cb_buffers &buffers) {
    return ReduceCall<Op>{context, op, static_cast<const ItemOf<Op> *>(buffers.in),
                          static_cast<ResultOf<Op> *>(buffers.out), offsets_of(problem, buffers)};
  });
}

template <template <class> class Reduce, template <class> class Scan> struct ReduceOrScan {
  template <class Visit> static int with(const cb_problem &problem, Visit visit) {
    if (is_reduction(problem))
      return with_reduce_op(problem,
                            [&](auto op) { return visit_reduction<Reduce>(problem, op, visit); });
    return with_scan_op(problem, [&](auto op) {
      using Op = decltype(op);
      return visit(Scan<Op>{}, [&](const CallContext &context, const cb_buffers &buffers) {
        return ScanCall<Op>{context, op, static_cast<const ItemOf<Op> *>(buffers.in),
                            static_cast<ItemOf<Op> *>(buffers.out),
                            problem.algo == CB_EXCLUSIVE_SCAN};
      });
    });
  }
};

inline int require_nothing(Planning &) { return cudaSuccess; }

// Rows that each fit one block need no grid-wide barrier, so every strategy hands them to
// cb_independent_rows. REQUIRE skips even those on a GPU that cannot run the strategy.
template <template <class> class Reduce, template <class> class Scan,
          int (*REQUIRE)(Planning &) = require_nothing>
constexpr cb_strategy make_strategy(const char *name, const char *summary, unsigned flags) {
  using Own = Hooks<ReduceOrScan<Reduce, Scan>>;
  return {
      name,
      summary,
      flags,
      [](const cb_problem *problem, const cb_device *device, cb_plan *plan) {
        bool independent = false;
        CB_TRY(fill_plan(*problem, *device, *plan, [&](Planning &planning) {
          independent =
              is_reduction(*problem) && rows_are_independent(planning.problem, planning.gpu);
          return REQUIRE(planning);
        }));
        return (independent ? cb_independent_rows.plan : Own::plan)(problem, device, plan);
      },
      [](const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
        return (has_independent_rows(*plan) ? cb_independent_rows.prepare
                                            : Own::prepare)(problem, plan, buffers);
      },
      [](const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
        return (has_independent_rows(*plan) ? cb_independent_rows.enqueue
                                            : Own::enqueue)(problem, plan, buffers);
      },
      /*context=*/nullptr,
      /*release=*/nullptr,
      CB_EVERY_DTYPE,
      DISPATCHED_OPS,
  };
}

} // namespace coopbench
