#pragma once

#include "strategies/cub.cuh"

#include <cuda/std/utility>
#include <iterator>

namespace coopbench {

// Takes the (index, value) pairs that CUB writes and keeps the index.
template <class Pair> struct IndexOutput {
  using value_type = Pair;
  template <class T> static __device__ int index_in(const cub::KeyValuePair<int, T> &pair) {
    return pair.key;
  }
  template <class T> static __device__ int index_in(const cuda::std::pair<int, T> &pair) {
    return pair.first;
  }
  using difference_type = int64_t;
  using iterator_category = std::random_access_iterator_tag;
  using pointer = void;
  using reference = IndexOutput;

  int64_t *index;
  __device__ IndexOutput operator*() const { return *this; }
  __device__ IndexOutput operator[](int64_t row) const { return {index + row}; }
  __host__ __device__ IndexOutput operator+(int64_t rows) const { return {index + rows}; }
  __host__ __device__ IndexOutput &operator+=(int64_t rows) { return *this = *this + rows; }
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): a proxy has nothing to return
  __device__ void operator=(const value_type &pair) const { *index = index_in(pair); }
};

} // namespace coopbench
