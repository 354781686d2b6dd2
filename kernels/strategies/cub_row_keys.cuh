// The keys of CUB's scans by key. They are computed, not stored, so they cost no bandwidth.
#pragma once

#include "strategies/cub.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace coopbench {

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

// Where an item lies in the array, given its place when the columns are laid end to end.
class ColumnOrder {
public:
  explicit ColumnOrder(const cb_problem &problem)
      : length(problem.n / problem.segments), stride(problem.stride), row_of(length),
        slab_of(stride), reverse(problem.reverse) {}
  __host__ __device__ uint32_t operator()(uint32_t place) const {
    const uint32_t row = row_of(place);
    const uint32_t slab = slab_of(row);
    const uint32_t position = place - (row * length);
    return (((slab * length) + (reverse ? length - 1 - position : position) - slab) * stride) + row;
  }

private:
  uint32_t length, stride;
  RowOf row_of, slab_of;
  bool reverse;
};

// Each item's row.
inline auto row_keys(const CubCall &call) {
  return thrust::make_transform_iterator(thrust::counting_iterator<uint32_t>(0),
                                         RowOf(call.row_length()));
}

} // namespace coopbench
