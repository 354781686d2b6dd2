// CUB's exclusive scan by key, with the row as the key.
#include "strategies/cub_row_keys.cuh"

#include <cub/device/device_scan.cuh>

namespace coopbench {

template <bool WIDE> cudaError_t cub_exclusive_scan_rows(const CubCall &call) {
  const auto n = static_cast<uint32_t>(call.problem.n);
  return with_cub_scan_op<WIDE>(call.problem, [&](auto item, auto op, auto identity) {
    const auto *in = static_cast<const decltype(item) *>(call.in);
    auto *out = static_cast<decltype(item) *>(call.out);
    return cub::DeviceScan::ExclusiveScanByKey(call.storage, call.bytes, row_keys(call), in, out,
                                               op, identity, n, cuda::std::equal_to<>{},
                                               call.stream);
  });
}

template cudaError_t cub_exclusive_scan_rows<CB_WIDE_ITEMS>(const CubCall &);

} // namespace coopbench
