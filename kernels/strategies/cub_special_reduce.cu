// CUB's reductions of one row or several, to a wider type or with NaN that propagates.
#include "strategies/cub_offsets.cuh"
#include "strategies/cub_special.cuh"

#include <cub/device/device_reduce.cuh>

cudaError_t coopbench::cub_special_reduce(const CubCall &call) {
  return with_special_op<CubSumOf<uint32_t, uint64_t>>(call.problem, [&](auto types) {
    const typename decltype(types)::Op op{};
    if (call.problem.segments > 1 || call.problem.offset_bytes)
      return reduce_segments(call, types.in(call), types.out(call), op, types.identity());
    return cub::DeviceReduce::Reduce(call.storage, call.bytes, types.in(call), types.out(call),
                                     static_cast<uint32_t>(call.problem.n), op, types.identity(),
                                     call.stream);
  });
}
