// The keys of CUB's scans by key. They are computed, not stored, so they cost no bandwidth.
#pragma once

#include "coopbench/plugin/row_of.cuh"
#include "strategies/cub.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace coopbench {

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
