// CUB's segmented reduction of equal or ragged rows, and the offsets that its segmented calls take.
#pragma once

#include "strategies/cub.cuh"

#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace coopbench {

// Those of equal rows are computed, not stored, so they cost no bandwidth.
class RowStart {
public:
  explicit RowStart(const CubCall &call)
      : offsets(static_cast<const int *>(call.row_offsets)),
        words(call.problem.offset_bytes / sizeof(int)),
        row_length(static_cast<int>(call.row_length())) {}
  __host__ __device__ int operator()(int row) const {
    return words ? offsets[size_t{words} * row] : row * row_length;
  }

private:
  const int *offsets;
  unsigned words;
  int row_length;
};

inline auto row_starts(const CubCall &call) {
  return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RowStart(call));
}

template <class In, class Out, class Op, class Accum>
cudaError_t reduce_segments(const CubCall &call, In in, Out out, Op op, Accum identity) {
  const auto rows = static_cast<int64_t>(call.problem.segments);
#if CB_CUB_HAS_EQUAL_ROWS
  if (!call.problem.offset_bytes)
    return cub::DeviceSegmentedReduce::Reduce(call.storage, call.bytes, in, out, rows,
                                              static_cast<int>(call.row_length()), op, identity,
                                              call.stream);
#endif
  const auto starts = row_starts(call);
  return cub::DeviceSegmentedReduce::Reduce(call.storage, call.bytes, in, out, rows, starts,
                                            starts + 1, op, identity, call.stream);
}

} // namespace coopbench
