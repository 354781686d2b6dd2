// Exchanges across a block of any whole number of warps. Every thread must call them.
#pragma once

#include "common/warp.cuh"

namespace coopbench {

// Each warp offers its first lane's value. Returns all of them, in shared memory, padded to 32 with
// the identity.
template <class Op>
__device__ const ValueOf<Op> *share_between_warps(const Op &op, ValueOf<Op> value) {
  __shared__ __align__(VECTOR_BYTES) ValueOf<Op> offered[WARP_THREADS];
  __syncthreads(); // the last call's readers are done
  if (lane_id() == 0) offered[warp_id()] = value;
  if (threadIdx.x >= warp_count() && threadIdx.x < WARP_THREADS)
    offered[threadIdx.x] = op.identity();
  __syncthreads();
  return offered;
}

// Every thread gets the total of the warps' values.
template <class Op> __device__ ValueOf<Op> fold_warps(const Op &op, ValueOf<Op> value) {
  const ValueOf<Op> *offered = share_between_warps(op, value);
  if constexpr (IS_ARG<Op> || std::is_same_v<ValueOf<Op>, uint32_t>) {
    return warp_fold(op, offered[lane_id()]);
  } else {
    // Reading eight values is quicker than the three shuffles that would combine them.
    const bool few = warp_count() <= 8;
    const ValueOf<Op> *eight = offered + (few ? 0 : 8 * (lane_id() % 4));
    const auto four = [&](int i) {
      return op.combine(op.combine(eight[i], eight[i + 1]), op.combine(eight[i + 2], eight[i + 3]));
    };
    return group_fold(op, op.combine(four(0), four(4)), few ? 1 : 4);
  }
}

// Every thread gets the total of the threads' values.
template <class Op> __device__ ValueOf<Op> block_fold(const Op &op, ValueOf<Op> value) {
  return fold_warps(op, warp_fold(op, value));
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
  const auto total =
      warp_fold(op, fold_array_share(op, values, count, by_warp ? lane_id() : threadIdx.x,
                                     by_warp ? WARP_THREADS : blockDim.x));
  return by_warp ? total : fold_warps(op, total);
}

} // namespace coopbench
