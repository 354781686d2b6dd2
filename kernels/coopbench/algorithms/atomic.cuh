// atomic: each block combines its partial into one accumulator with a single atomic.
//
// It is the shortest kernel and stores no partials. But the order of the atomics varies, so the
// operator must be commutative and float sums change from run to run. And the accumulator must be
// reset: a second, tiny launch moves it to the output and does that.
#pragma once

#include "coopbench/reduce.cuh"

namespace coopbench {

template <class Op>
CB_REDUCE_KERNEL void accumulate_parts(Reduction<Op> reduction, AccumOf<Op> *accumulators) {
  const auto partial = reduction.reduce_part();
  if (threadIdx.x == 0) reduction.op.combine_atomically(accumulators[blockIdx.y], partial);
}

// With no output, it only resets.
template <class Op>
__global__ void write_and_reset(Op op, AccumOf<Op> *accumulators, ResultOf<Op> *out) {
  if (out) out[blockIdx.x] = op.finish(accumulators[blockIdx.x]);
  accumulators[blockIdx.x] = op.identity();
}

template <class Op> struct AtomicReduce {
  static_assert(Op::COMMUTATIVE, "atomics arrive in any order: the operator must be COMMUTATIVE");
  static_assert(Op::HAS_ATOMIC, "AtomicReduce needs an operator that HAS_ATOMIC");

  static int plan(Planning &planning) {
    plan_streamed_parts<Op>(planning);
    planning.plan.scratch_bytes = planning.problem.rows * sizeof(AccumOf<Op>);
    return load_kernels({accumulate_parts<Op>, write_and_reset<Op>});
  }

  static int prepare(const ReduceCall<Op> &call) { return enqueue_reset(call, nullptr); }

  static int enqueue(const ReduceCall<Op> &call) {
    return for_each_step(call, [&](const Reduction<Op> &reduction) -> int {
      CB_TRY(KernelLaunch(call, call.grid())(accumulate_parts<Op>, reduction, accumulators(call)));
      return enqueue_reset(call, reduction.out);
    });
  }

private:
  static AccumOf<Op> *accumulators(const CallContext &call) {
    return static_cast<AccumOf<Op> *>(call.scratch);
  }
  static int enqueue_reset(const ReduceCall<Op> &call, ResultOf<Op> *out) {
    return KernelLaunch(call.stream, call.problem.rows, 1)(write_and_reset<Op>, call.op,
                                                           accumulators(call), out);
  }
};

} // namespace coopbench
