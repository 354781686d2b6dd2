// Shuffles, reductions and scans across the lanes of a warp, in lane order. All 32 lanes must call
// them together.
#pragma once

#include "coopbench/operator.cuh"

#define CB_NVCC_VERSION ((100 * __CUDACC_VER_MAJOR__) + __CUDACC_VER_MINOR__)

namespace coopbench {

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

inline __device__ unsigned lane_id() { return threadIdx.x % WARP_THREADS; }
inline __device__ unsigned warp_id() { return threadIdx.x / WARP_THREADS; }
inline __device__ unsigned warp_count() { return blockDim.x / WARP_THREADS; }

// A number is shuffled whole, and any other type a word at a time.
template <class T, class ShuffleOne> __device__ T shuffle_with(T value, ShuffleOne shuffle_one) {
  if constexpr (std::is_arithmetic_v<T>) {
    return shuffle_one(value);
  } else {
    auto words = Words<T>::of(value);
#pragma unroll
    for (uint32_t &word : words.word) word = shuffle_one(word);
    return words.value();
  }
}

template <class T> __device__ T shuffle(T value, unsigned lane) {
  return shuffle_with(value, [=](auto part) { return __shfl_sync(ALL_LANES, part, lane); });
}

template <class T> __device__ T shuffle_up(T value, unsigned distance) {
  return shuffle_with(value, [=](auto part) { return __shfl_up_sync(ALL_LANES, part, distance); });
}

template <class T> __device__ T shuffle_xor(T value, int mask) {
  return shuffle_with(Words<T>::of(value),
                      [=](auto part) { return __shfl_xor_sync(ALL_LANES, part, mask); })
      .value();
}

// The previous lane's value, or `first` in lane 0.
template <class T> __device__ T from_previous_lane(T value, T first) {
  const T previous = coopbench::shuffle_up(value, 1);
  return lane_id() == 0 ? first : previous;
}

template <class T> __device__ T from_last_lane(T value) {
  return coopbench::shuffle(value, WARP_THREADS - 1);
}

// Reduces each aligned group of `lanes` lanes, a power of two. Every lane gets its group's
// aggregate.
template <class Op>
__device__ AccumOf<Op> group_reduce(const Op &op, AccumOf<Op> value, unsigned lanes) {
#pragma unroll
  for (int distance = 1; distance < WARP_THREADS; distance *= 2) {
    if (distance >= lanes) break;
    const AccumOf<Op> other = coopbench::shuffle_xor(value, distance);
    const bool swap = !Op::COMMUTATIVE && (lane_id() & distance); // the other lane is the earlier
    value = op.combine(swap ? other : value, swap ? value : other);
  }
  return value;
}

// Every lane gets the aggregate.
template <class Op> __device__ AccumOf<Op> warp_reduce(const Op &op, AccumOf<Op> value) {
  // For sm_90, CUDA 12.4's ptxas can leave a redux.sync's result in the wrong register of a pair.
#if __CUDA_ARCH__ >= 800 && (__CUDA_ARCH__ < 900 || CB_NVCC_VERSION >= 1205)
  if constexpr (Op::HAS_WARP_REDUCE) return op.reduce_warp(value);
#endif
  return group_reduce(op, value, WARP_THREADS);
}

// Inclusive scans across the lanes, COUNT of them side by side so that their shuffles overlap.
// A lane takes nothing from those before `first_lane`.
template <class Op, int COUNT>
__device__ void warp_scans(const Op &op, AccumOf<Op> (&values)[COUNT], unsigned first_lane = 0) {
#pragma unroll
  for (unsigned distance = 1; distance < WARP_THREADS; distance *= 2) {
#pragma unroll
    for (auto &value : values) {
      const auto earlier = coopbench::shuffle_up(value, distance);
      if (lane_id() >= first_lane + distance) value = op.combine(earlier, value);
    }
  }
}

// An inclusive scan after `carry`, which begins afresh at each lane that `restarts`.
template <class Op>
__device__ AccumOf<Op> warp_scan(const Op &op, AccumOf<Op> carry, AccumOf<Op> value,
                                 bool restarts) {
  const int so_far = __ballot_sync(ALL_LANES, restarts) & (ALL_LANES >> (31 - lane_id()));
  AccumOf<Op> values[] = {value};
  warp_scans(op, values, so_far ? 31 - __clz(so_far) : 0);
  return so_far ? values[0] : op.combine(carry, values[0]);
}

} // namespace coopbench
