#pragma once

#include "coopbench/plugin/converting_output.cuh"
#include "strategies/cub.cuh"

#include <cuda/std/utility>

namespace coopbench {

struct IndexIn {
  template <class T> __device__ int operator()(const cub::KeyValuePair<int, T> &pair) const {
    return pair.key;
  }
  template <class T> __device__ int operator()(const cuda::std::pair<int, T> &pair) const {
    return pair.first;
  }
};

// Takes the (index, value) pairs that CUB writes and keeps the index.
template <class Pair> using IndexOutput = ConvertingOutput<Pair, int64_t, IndexIn>;

} // namespace coopbench
