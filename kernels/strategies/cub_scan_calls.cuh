// CUB's scans through any iterators, inclusive or exclusive as the problem asks.
#pragma once

#include "strategies/cub_special.cuh"

#include <cub/device/device_scan.cuh>
#include <thrust/iterator/reverse_iterator.h>

namespace coopbench {

template <class Item> auto reversed(const CubCall &call, Item *items) {
  return thrust::make_reverse_iterator(items + call.problem.n);
}

template <class Types, class In, class Out>
cudaError_t scan_through(const CubCall &call, In in, Out out) {
  const auto n = static_cast<uint32_t>(call.problem.n);
  const typename Types::Op op{};
  if (call.problem.algo == CB_INCLUSIVE_SCAN)
    return cub::DeviceScan::InclusiveScan(call.storage, call.bytes, in, out, op, n, call.stream);
  return cub::DeviceScan::ExclusiveScan(call.storage, call.bytes, in, out, op, Types::identity(), n,
                                        call.stream);
}

template <class Types, class Keys, class In, class Out>
cudaError_t scan_by_key(const CubCall &call, Keys keys, In in, Out out) {
  const auto n = static_cast<uint32_t>(call.problem.n);
  const typename Types::Op op{};
  const cuda::std::equal_to<> same;
  if (call.problem.algo == CB_INCLUSIVE_SCAN)
    return cub::DeviceScan::InclusiveScanByKey(call.storage, call.bytes, keys, in, out, op, n, same,
                                               call.stream);
  return cub::DeviceScan::ExclusiveScanByKey(call.storage, call.bytes, keys, in, out, op,
                                             Types::identity(), n, same, call.stream);
}

} // namespace coopbench
