// CUB's sum of one row: DeviceReduce::Reduce, and TransformReduce for dependent steps.
#include "strategies/cub.cuh"

#include <cub/device/device_reduce.cuh>

namespace coopbench {
namespace {

template <class Accum> struct Weigh {
  const Accum *previous;
  uint32_t step;

  // The read-only load lets the compiler work the weight out once for all of a thread's items.
  template <class T> __device__ Accum operator()(T item) const {
    const Accum result = __ldg(previous);
    uint64_t bits = 0;
    memcpy(&bits, &result, sizeof result);
    return static_cast<Accum>(cb_step_weight(bits, step)) * static_cast<Accum>(item);
  }
};

template <class T, class Accum>
cudaError_t later_steps(const CubCall &call, const T *in, Accum *out) {
  cudaError_t status = cudaSuccess;
#if CB_CUB_HAS_TRANSFORM_REDUCE
  for (uint32_t step = 1; step < call.problem.steps && status == cudaSuccess; step++)
    status = cub::DeviceReduce::TransformReduce(
        call.storage, call.bytes, in, out + step, static_cast<uint32_t>(call.problem.n),
        cuda::std::plus<>{}, Weigh<Accum>{out + step - 1, step}, Accum{}, call.stream);
#endif
  return status;
}

} // namespace

template <bool WIDE> cudaError_t cub_sum(const CubCall &call) {
  return with_item_type<WIDE>(call.problem.dtype, [&](auto item) {
    using T = decltype(sum_item<4>(item));
    const auto *in = static_cast<const T *>(call.in);
    auto *out = static_cast<CubReduceSum<T> *>(call.out);
    cudaError_t status = with_count<CubPlus<T>>(call, [&](auto n) {
      return cub::DeviceReduce::Reduce(call.storage, call.bytes, in, out, n, CubPlus<T>{},
                                       CubReduceSum<T>{}, call.stream);
    });
    const size_t first_step_bytes = call.bytes;
    if (status == cudaSuccess) status = later_steps(call, in, out);
    if (call.bytes < first_step_bytes) call.bytes = first_step_bytes;
    return status;
  });
}

template cudaError_t cub_sum<CB_WIDE_ITEMS>(const CubCall &);

} // namespace coopbench
