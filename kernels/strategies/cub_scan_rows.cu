// CUB's scan by key. Keys are computed, not stored, so they cost no bandwidth.
#include "strategies/cub.cuh"

#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace coopbench {
namespace {

// Divides by the row length with a multiplication and a shift: exact for indices below 2^31.
class RowOf {
public:
  explicit RowOf(uint64_t row_length) {
    while ((uint64_t{1} << (shift - 31)) < row_length) shift++;
    multiplier = static_cast<uint32_t>(((uint64_t{1} << shift) + row_length - 1) / row_length);
  }
  __host__ __device__ uint32_t operator()(uint32_t index) const {
    return static_cast<uint32_t>(uint64_t{index} * multiplier >> shift);
  }

private:
  uint32_t multiplier;
  uint32_t shift = 31;
};

} // namespace

cudaError_t cub_scan_rows(const CubCall &call) {
  const auto keys = thrust::make_transform_iterator(thrust::counting_iterator<uint32_t>(0),
                                                    RowOf(call.row_length()));
  const auto n = static_cast<uint32_t>(call.problem.n);
  const cuda::std::equal_to<> same_row;
  return with_cub_scan_op(call.problem, [&](auto item, auto op, auto identity) {
    const auto *in = static_cast<const decltype(item) *>(call.in);
    auto *out = static_cast<decltype(item) *>(call.out);
    if (call.problem.algo == CB_INCLUSIVE_SCAN)
      return cub::DeviceScan::InclusiveScanByKey(call.storage, call.bytes, keys, in, out, op, n,
                                                 same_row, call.stream);
    return cub::DeviceScan::ExclusiveScanByKey(call.storage, call.bytes, keys, in, out, op,
                                               identity, n, same_row, call.stream);
  });
}

} // namespace coopbench
