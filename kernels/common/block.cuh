// Exchanges across a block of any whole number of warps. Every thread must call them.
#pragma once

#include "common/warp.cuh"

namespace coopbench {

// Each warp offers its first lane's value. Lane j of every warp gets that of warp j, and the
// lanes past the last warp get the identity.
template <class Op> __device__ ValueOf<Op> share_between_warps(const Op &op, ValueOf<Op> value) {
  __shared__ ValueOf<Op> offered[WARP_THREADS];
  __syncthreads(); // the last call's readers are done
  if (lane_id() == 0) offered[warp_id()] = value;
  __syncthreads();
  return lane_id() < warp_count() ? offered[lane_id()] : op.identity();
}

// Every thread gets the total of the threads' values.
template <class Op> __device__ ValueOf<Op> block_fold(const Op &op, ValueOf<Op> value) {
  return warp_fold(op, share_between_warps(op, warp_fold(op, value)));
}

template <class Op> constexpr int VALUES_IN_FLIGHT = sizeof(ValueOf<Op>) == 4 ? 8 : 4;

// The share of an array's total that falls to thread `rank` of `threads`.
template <class Op>
__device__ ValueOf<Op> fold_array_share(const Op &op, const ValueOf<Op> *values, unsigned count,
                                        unsigned rank, unsigned threads) {
  constexpr int IN_FLIGHT = VALUES_IN_FLIGHT<Op>;
  ValueOf<Op> total = op.identity();
#pragma unroll 1
  for (unsigned first = rank; first < count; first += IN_FLIGHT * threads) {
    ValueOf<Op> loaded[IN_FLIGHT];
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; k++) {
      const unsigned i = first + (k * threads);
      loaded[k] = i < count ? values[i] : op.identity();
    }
    for (const auto &value : loaded) total = op.combine(total, value);
  }
  return total;
}

// Every thread gets the total of an array, in an order that the count and the block size fix.
// Each warp folds a short array for itself, which is quicker than meeting the other warps.
template <class Op>
__device__ ValueOf<Op> block_fold_array(const Op &op, const ValueOf<Op> *values, unsigned count) {
  const bool by_warp = count <= VALUES_IN_FLIGHT<Op> * WARP_THREADS;
  const auto total = warp_fold(op, fold_array_share(op, values, count, by_warp ? lane_id() : threadIdx.x,
                                                    by_warp ? WARP_THREADS : blockDim.x));
  return by_warp ? total : warp_fold(op, share_between_warps(op, total));
}

} // namespace coopbench
