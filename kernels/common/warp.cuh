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

// Inclusive scans across the lanes, COUNT of them side by side so that their shuffles overlap.
// A lane takes nothing from those before `first_lane`.
template <class Op, int COUNT>
__device__ void warp_scans(const Op &op, ValueOf<Op> (&values)[COUNT], unsigned first_lane = 0) {
#pragma unroll
  for (unsigned distance = 1; distance < WARP_THREADS; distance *= 2) {
#pragma unroll
    for (auto &value : values) {
      const auto earlier = __shfl_up_sync(ALL_LANES, value, distance);
      if (lane_id() >= first_lane + distance) value = op.combine(earlier, value);
    }
  }
}

// An inclusive scan after `carry`, which begins afresh at each lane that `restarts`.
template <class Op>
__device__ ValueOf<Op> warp_scan(const Op &op, ValueOf<Op> carry, ValueOf<Op> value,
                                 bool restarts) {
  const int so_far = __ballot_sync(ALL_LANES, restarts) & (ALL_LANES >> (31 - lane_id()));
  ValueOf<Op> values[] = {value};
  warp_scans(op, values, so_far ? 31 - __clz(so_far) : 0);
  return so_far ? values[0] : op.combine(carry, values[0]);
}

// The previous lane's value, or `first` in lane 0.
template <class T> __device__ T from_previous_lane(T value, T first) {
  const T previous = __shfl_up_sync(ALL_LANES, value, 1);
  return lane_id() == 0 ? first : previous;
}

template <class T> __device__ T from_last_lane(T value) {
  return __shfl_sync(ALL_LANES, value, WARP_THREADS - 1);
}

} // namespace coopbench
