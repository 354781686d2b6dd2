#include "coopbench/algorithms/atomic.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

namespace {

// Argmin and argmax are the operators without an atomic.
template <class Op> struct NoAtomic : NoAlgorithm<Op> {
  static int plan(Planning &planning) {
    return refuse(planning, "no atomic updates a value and its index together");
  }
};

template <class Op>
using AtomicIfAny = std::conditional_t<Op::HAS_ATOMIC, AtomicReduce<Op>, NoAtomic<Op>>;

} // namespace

const cb_strategy cb_atomic = make_strategy<AtomicIfAny, NoAlgorithm>(
    "atomic", "each block adds its partial to the result with one atomic",
    CB_CAN_DO_ALL & ~CB_CAN_SCAN);
