// CUB's scan of one row to a wider type, or with NaN that propagates.
#include "strategies/cub_scan_calls.cuh"

cudaError_t coopbench::cub_special_scan(const CubCall &call) {
  if (call.problem.segments > 1) return cudaErrorNotSupported;
  return with_special_op<CubSumOf<uint8_t, uint32_t>, CubSumOf<__half, float>,
                         CubSumOf<__nv_bfloat16, float>>(call.problem, [&](auto types) {
    using Types = decltype(types);
    if constexpr (Types::SUMS)
      return scan_through<Types>(
          call, thrust::make_transform_iterator(types.in(call), ConvertTo<typename Types::Out>{}),
          types.out(call));
    else
      return scan_through<Types>(call, types.in(call), types.out(call));
  });
}
