// CUB's min and max of one row.
#include "strategies/cub.cuh"

#include <cub/device/device_reduce.cuh>

namespace coopbench {

template <bool WIDE> cudaError_t cub_extremum(const CubCall &call) {
  const auto reduce = [&](auto item, auto op, auto identity) {
    const auto *in = static_cast<const decltype(item) *>(call.in);
    auto *out = static_cast<decltype(item) *>(call.out);
    return with_count<decltype(op)>(call, [&](auto n) {
      return cub::DeviceReduce::Reduce(call.storage, call.bytes, in, out, n, op, identity,
                                       call.stream);
    });
  };
  return with_item_type<WIDE>(
      call.problem.dtype, [&](auto item) { return with_extremum(call.problem.op, item, reduce); });
}

template cudaError_t cub_extremum<CB_WIDE_ITEMS>(const CubCall &);

} // namespace coopbench
