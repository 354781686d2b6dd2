// CUB's reductions of one row: DeviceReduce::Reduce, and TransformReduce for dependent steps.
#include "strategies/cub.cuh"

#include <cub/device/device_reduce.cuh>

namespace coopbench {
namespace {

template <class Sum> struct Weigh {
  const Sum *previous;
  uint32_t step;

  // The read-only load lets the compiler work the weight out once for all of a thread's items.
  template <class T> __device__ Sum operator()(T item) const {
    const Sum result = __ldg(previous);
    uint64_t bits = 0;
    memcpy(&bits, &result, sizeof result);
    return static_cast<Sum>(cb_step_weight(bits, step)) * static_cast<Sum>(item);
  }
};

template <class T, class Sum> cudaError_t later_steps(const CubCall &call, const T *in, Sum *out) {
  cudaError_t status = cudaSuccess;
  for (uint32_t step = 1; step < call.problem.steps && status == cudaSuccess; step++)
    status = cub::DeviceReduce::TransformReduce(
        call.storage, call.bytes, in, out + step, static_cast<uint32_t>(call.problem.n),
        cuda::std::plus<>{}, Weigh<Sum>{out + step - 1, step}, Sum{}, call.stream);
  return status;
}

} // namespace

cudaError_t cub_reduce(const CubCall &call) {
  return with_cub_reduce_op(call.problem, [&](auto item, auto op, auto identity) {
    const auto *in = static_cast<const decltype(item) *>(call.in);
    auto *out = static_cast<decltype(identity) *>(call.out);
    cudaError_t status = with_count<decltype(op)>(call, [&](auto n) {
      return cub::DeviceReduce::Reduce(call.storage, call.bytes, in, out, n, op, identity,
                                       call.stream);
    });
    if constexpr (IS_SUM<decltype(op)>) {
      const size_t first_step_bytes = call.bytes;
      if (status == cudaSuccess) status = later_steps(call, in, out);
      if (call.bytes < first_step_bytes) call.bytes = first_step_bytes;
    }
    return status;
  });
}

} // namespace coopbench
