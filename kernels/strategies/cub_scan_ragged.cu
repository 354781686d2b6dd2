// CUB's scan of ragged rows. Its segmented scan gives each row a block, which suits only long ones.
// Otherwise the call marks where rows begin, sums the marks to get keys, and scans by key.
#include "strategies/cub_offsets.cuh"
#include "strategies/cub_scan_calls.cuh"

#include <algorithm>
#if CB_CUB_HAS_SEGMENTED_SCAN
#include <cub/device/device_segmented_scan.cuh>
#endif

namespace coopbench {
namespace {

constexpr unsigned MARKING_BLOCK = 256;

__global__ void mark_rows(RowStart start_of, unsigned rows, int n, uint8_t *marks) {
  const unsigned row = (blockIdx.x * MARKING_BLOCK) + threadIdx.x;
  const int start = row < rows ? start_of(static_cast<int>(row)) : n;
  if (start < n) marks[start] = 1;
}

// The keys start the storage. They wrap, as only neighbours need differ.
template <class Scan> cudaError_t with_keys(const CubCall &call, Scan scan) {
  const auto n = static_cast<uint32_t>(call.problem.n);
  const auto rows = static_cast<unsigned>(call.problem.segments);
  const size_t key_bytes = ((size_t{n} / 256) + 1) * 256;
  auto *keys = static_cast<uint8_t *>(call.storage);
  void *storage = keys ? keys + key_bytes : nullptr;
  size_t sum_bytes = keys ? call.bytes - key_bytes : 0;
  size_t scan_bytes = sum_bytes;
  cudaError_t status = keys ? cudaMemsetAsync(keys, 0, n, call.stream) : cudaSuccess;
  if (keys && status == cudaSuccess)
    mark_rows<<<(rows + MARKING_BLOCK - 1) / MARKING_BLOCK, MARKING_BLOCK, 0, call.stream>>>(
        RowStart(call), rows, static_cast<int>(n), keys);
  if (status == cudaSuccess)
    status = cub::DeviceScan::InclusiveSum(storage, sum_bytes, keys, keys, n, call.stream);
  if (status == cudaSuccess)
    status = scan(CubCall{call.problem, call.in, call.out, storage, scan_bytes, call.stream},
                  static_cast<const uint8_t *>(keys));
  call.bytes = key_bytes + std::max(sum_bytes, scan_bytes);
  return status;
}

template <class Types> cudaError_t scan_forwards(const CubCall &call) {
#if CB_CUB_HAS_SEGMENTED_SCAN
  constexpr uint64_t LONG_ROW = 512, MANY_ROWS = 512;
  if (call.row_length() >= LONG_ROW && call.problem.segments >= MANY_ROWS) {
    using cub::DeviceSegmentedScan;
    const auto starts = row_starts(call);
    const auto rows = static_cast<int64_t>(call.problem.segments);
    const typename Types::Op op{};
    if (call.problem.algo == CB_INCLUSIVE_SCAN)
      return DeviceSegmentedScan::InclusiveSegmentedScan(call.storage, call.bytes, Types::in(call),
                                                         Types::out(call), starts, starts + 1, rows,
                                                         op, call.stream);
    return DeviceSegmentedScan::ExclusiveSegmentedScan(call.storage, call.bytes, Types::in(call),
                                                       Types::out(call), starts, starts + 1, rows,
                                                       op, Types::identity(), call.stream);
  }
#endif
  return with_keys(call, [](const CubCall &inner, const uint8_t *keys) {
    return scan_by_key<Types>(inner, keys, Types::in(inner), Types::out(inner));
  });
}

} // namespace

cudaError_t cub_scan_ragged(const CubCall &call) {
  if (!call.problem.reverse)
    return with_usual_scan(call.problem,
                           [&](auto types) { return scan_forwards<decltype(types)>(call); });
  return with_listed<CubSumOf<float>>(call.problem, [&](auto types) {
    return with_keys(call, [&](const CubCall &inner, const uint8_t *keys) {
      return scan_by_key<decltype(types)>(inner, reversed(call, keys),
                                          reversed(call, types.in(inner)),
                                          reversed(call, types.out(inner)));
    });
  });
}

} // namespace coopbench
