// CUB's inclusive scan by key, with the row as the key.
#include "strategies/cub_row_keys.cuh"

#include <cub/device/device_scan.cuh>

namespace coopbench {

template <bool WIDE> cudaError_t cub_inclusive_scan_rows(const CubCall &call) {
  const auto n = static_cast<uint32_t>(call.problem.n);
  return with_cub_scan_op<WIDE>(call.problem, [&](auto item, auto op, auto) {
    const auto *in = static_cast<const decltype(item) *>(call.in);
    auto *out = static_cast<decltype(item) *>(call.out);
    return cub::DeviceScan::InclusiveScanByKey(call.storage, call.bytes, row_keys(call), in, out,
                                               op, n, cuda::std::equal_to<>{}, call.stream);
  });
}

template cudaError_t cub_inclusive_scan_rows<CB_WIDE_ITEMS>(const CubCall &);

} // namespace coopbench
