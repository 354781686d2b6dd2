// CUB's DeviceScan of one row.
#include "strategies/cub.cuh"

#include <cub/device/device_scan.cuh>

namespace coopbench {

cudaError_t cub_scan(const CubCall &call) {
  return with_cub_scan_op(call.problem, [&](auto item, auto op, auto identity) {
    const auto *in = static_cast<const decltype(item) *>(call.in);
    auto *out = static_cast<decltype(item) *>(call.out);
    return with_count<decltype(op)>(call, [&](auto n) {
      if (call.problem.algo == CB_INCLUSIVE_SCAN)
        return cub::DeviceScan::InclusiveScan(call.storage, call.bytes, in, out, op, n,
                                              call.stream);
      return cub::DeviceScan::ExclusiveScan(call.storage, call.bytes, in, out, op, identity, n,
                                            call.stream);
    });
  });
}

} // namespace coopbench
