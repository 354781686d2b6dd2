// CUB's exclusive scan of one row.
#include "strategies/cub.cuh"

#include <cub/device/device_scan.cuh>

namespace coopbench {

template <bool WIDE> cudaError_t cub_exclusive_scan(const CubCall &call) {
  return with_cub_scan_op<WIDE>(call.problem, [&](auto item, auto op, auto identity) {
    const auto *in = static_cast<const decltype(item) *>(call.in);
    auto *out = static_cast<decltype(item) *>(call.out);
    return with_count<decltype(op)>(call, [&](auto n) {
      return cub::DeviceScan::ExclusiveScan(call.storage, call.bytes, in, out, op, identity, n,
                                            call.stream);
    });
  });
}

template cudaError_t cub_exclusive_scan<CB_WIDE_ITEMS>(const CubCall &);

} // namespace coopbench
