#include "coopbench/algorithms/exact.cuh"
#include "strategies/hooks.cuh"
#include "strategies/special_dispatch.cuh"

using namespace coopbench;

namespace {

struct ExactSum {
  template <class Visit> static int with(const cb_problem &problem, Visit visit) {
    return with_float_type(problem.dtype, [&](auto item) {
      using T = decltype(item);
      if (is_reduction(problem))
        return visit(ExactReduce<T>{}, [](const CallContext &context, const cb_buffers &buffers) {
          return ExactSumCall<T>{context, static_cast<const T *>(buffers.in),
                                 static_cast<Widened<T> *>(buffers.out)};
        });
      return visit(ExactScan<T>{}, [&](const CallContext &context, const cb_buffers &buffers) {
        return ExactScanCall<T>{context, static_cast<const T *>(buffers.in),
                                static_cast<T *>(buffers.out), problem.algo == CB_EXCLUSIVE_SCAN};
      });
    });
  }
};

} // namespace

const cb_strategy cb_exact = {
    "exact",
    "adds floats as one long integer, and rounds once",
    CB_EXACT_FLAGS,
    Hooks<ExactSum>::plan,
    Hooks<ExactSum>::prepare,
    Hooks<ExactSum>::enqueue,
    /*context=*/nullptr,
    /*release=*/nullptr,
    CB_FLOAT_DTYPES,
    CB_BIT(CB_SUM),
};
