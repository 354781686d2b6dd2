// CUB has no call for columns. Its calls by key take them one after another, through iterators that
// transpose. Unlike its segmented calls, these use every SM however few the columns are.
#include "strategies/cub_row_keys.cuh"
#include "strategies/cub_scan_calls.cuh"

#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/discard_iterator.h>

namespace coopbench {

// The CUB of CUDA 12.4 takes the type of the keys from the iterator that discards them.
struct DiscardedKeys : thrust::discard_iterator<> {
  using value_type = void;
};

cudaError_t cub_reduce_columns(const CubCall &call) {
  return with_listed<CubSumOf<float>, CubSumOf<double>, CubSumOf<__half, float>,
                     CubSumOf<__nv_bfloat16, float>, CubSumOf<uint32_t>, CubMaxOf<float>>(
      call.problem, [&](auto types) {
        using Types = decltype(types);
        const auto in = thrust::make_transform_iterator(
            permuted(types.in(call), ColumnOrder(call.problem)), ConvertTo<typename Types::Out>{});
        return cub::DeviceReduce::ReduceByKey(call.storage, call.bytes, row_keys(call),
                                              DiscardedKeys{}, in, types.out(call),
                                              thrust::make_discard_iterator(), typename Types::Op{},
                                              static_cast<int>(call.problem.n), call.stream);
      });
}

cudaError_t cub_scan_columns(const CubCall &call) {
  return with_listed<CubSumOf<float>, CubSumOf<__nv_bfloat16>, CubSumOf<uint32_t>, CubMaxOf<float>>(
      call.problem, [&](auto types) {
        const ColumnOrder order(call.problem);
        return scan_by_key<decltype(types)>(call, row_keys(call), permuted(types.in(call), order),
                                            permuted(types.out(call), order));
      });
}

} // namespace coopbench
