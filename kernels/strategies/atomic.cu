// atomic: each block adds its total to one accumulator with a single atomic.
//
// It is the shortest kernel and stores no partials. But the order of the atomics varies, so float
// sums change from run to run, and the accumulator must be reset: a second, tiny launch moves it
// to the output and does that.
#include "common/hooks.cuh"
#include "common/reduce.cuh"
#include "strategies/strategies.h"

#include <cuda/atomic>

namespace coopbench {
namespace {

// The hardware has no atomic min for floats. Read as integers, those with a clear sign bit are in
// order, and those with it set are in reverse order.
template <class T> __device__ void atomic_min(T &target, T value) {
  const auto relaxed = cuda::memory_order_relaxed;
  using Unsigned = Bits<T>;
  using Signed = std::make_signed_t<Unsigned>;
  const cuda::atomic_ref<Unsigned, cuda::thread_scope_device> as_unsigned(
      reinterpret_cast<Unsigned &>(target));
  const cuda::atomic_ref<Signed, cuda::thread_scope_device> as_signed(
      reinterpret_cast<Signed &>(target));
  if constexpr (std::is_integral_v<T>)
    as_unsigned.fetch_min(value, relaxed);
  else if (bit_cast<Signed>(value) >= 0)
    as_signed.fetch_min(bit_cast<Signed>(value), relaxed);
  else
    as_unsigned.fetch_max(bit_cast<Unsigned>(value), relaxed);
}

template <class Op> CB_REDUCE_KERNEL void accumulate(ReduceJob<Op> job, ValueOf<Op> *accumulators) {
  const auto total = job.fold_part();
  if (threadIdx.x > 0) return;
  if constexpr (IS_MIN<Op>)
    atomic_min(accumulators[blockIdx.y], total);
  else
    cuda::atomic_ref<ValueOf<Op>, cuda::thread_scope_device>(accumulators[blockIdx.y])
        .fetch_add(total, cuda::memory_order_relaxed);
}

// With no output, it only resets.
template <class Op>
__global__ void publish_and_reset(Op op, ValueOf<Op> *accumulators, typename Op::Result *out) {
  if (out) out[blockIdx.x] = op.finish(accumulators[blockIdx.x]);
  accumulators[blockIdx.x] = op.identity();
}

template <class Op> int enqueue_publish(Op op, const Call &call, typename Op::Result *out) {
  return Launch(call, call.problem.segments, 1)(
      publish_and_reset<Op>, op, static_cast<ValueOf<Op> *>(call.buffers.scratch), out);
}

struct Reduce {
  template <class Op> static int plan(Op, const Planning &planning) {
    if (IS_ARG<Op>) return skip(planning.plan, "no atomic updates a value and its index together");
    plan_streamed_parts(planning);
    planning.plan.scratch_bytes = planning.problem.segments * sizeof(ValueOf<Op>);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    if constexpr (IS_ARG<Op>)
      return cudaErrorNotSupported;
    else
      return for_each_step(op, call, [&](const ReduceJob<Op> &job) -> int {
        CB_TRY(Launch(call, reduce_grid(call))(accumulate<Op>, job,
                                               static_cast<ValueOf<Op> *>(call.buffers.scratch)));
        return enqueue_publish(op, call, job.out);
      });
  }
};

int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  if (plan->scratch_bytes == 0) return CB_OK;
  return with_reduce_op(*problem, [&](auto op) -> int {
    if constexpr (IS_ARG<decltype(op)>)
      return cudaErrorNotSupported;
    else
      return enqueue_publish(op, {*problem, *plan, *buffers}, nullptr);
  });
}

} // namespace
} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_atomic = {
    "atomic",
    "each block adds its total to the result with one atomic",
    CB_CAN_DO_ALL & ~CB_CAN_SCAN,
    plan_hook<Reduce, void>,
    prepare,
    enqueue_hook<Reduce, void>,
};
