// Reductions and scans across the lanes of a warp. All 32 lanes must call them together.
#pragma once

#include "common/ops.cuh"

namespace coopbench {

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

inline __device__ unsigned lane_id() { return threadIdx.x % WARP_THREADS; }
inline __device__ unsigned warp_id() { return threadIdx.x / WARP_THREADS; }
inline __device__ unsigned warp_count() { return blockDim.x / WARP_THREADS; }

// Folds each aligned group of `lanes` lanes, a power of two. Every lane gets its group's total.
template <class Op>
__device__ ValueOf<Op> group_fold(const Op &op, ValueOf<Op> value, unsigned lanes) {
#pragma unroll
  for (int distance = 1; distance < WARP_THREADS; distance *= 2) {
    if (distance >= lanes) break;
    auto other = bit_cast<Words<ValueOf<Op>>>(value);
    for (uint32_t &word : other.word) word = __shfl_xor_sync(ALL_LANES, word, distance);
    value = op.combine(value, bit_cast<ValueOf<Op>>(other));
  }
  return value;
}

template <class Op> __device__ ValueOf<Op> warp_fold(const Op &op, ValueOf<Op> value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<ValueOf<Op>, uint32_t>)
    return IS_MIN<Op> ? __reduce_min_sync(ALL_LANES, value) : __reduce_add_sync(ALL_LANES, value);
  if constexpr (IS_ARG<Op>) {
    // The least key, then the least index among the lanes that hold it, high word first.
    const auto key = warp_fold(op.keys, value.key);
    const bool holds = value.key == key;
    const uint32_t high = __reduce_min_sync(ALL_LANES, holds ? value.index_high : UINT32_MAX);
    const bool leads = holds && value.index_high == high;
    return {key, __reduce_min_sync(ALL_LANES, leads ? value.index_low : UINT32_MAX), high};
  }
#endif
  return group_fold(op, value, WARP_THREADS);
}

// The inclusive scan of the lanes' values, after `carry`. A lane whose bit is set in `restarts`
// takes nothing from the lanes before it.
template <class Op>
__device__ ValueOf<Op> warp_scan(const Op &op, ValueOf<Op> carry, ValueOf<Op> value,
                                 unsigned restarts) {
  const unsigned restarts_so_far = restarts & (ALL_LANES >> (31 - lane_id()));
  const unsigned first_lane = restarts_so_far ? 31 - __clz(static_cast<int>(restarts_so_far)) : 0;
#pragma unroll
  for (unsigned distance = 1; distance < WARP_THREADS; distance *= 2) {
    const auto earlier = __shfl_up_sync(ALL_LANES, value, distance);
    if (lane_id() >= first_lane + distance) value = op.combine(earlier, value);
  }
  return restarts_so_far ? value : op.combine(carry, value);
}

} // namespace coopbench
