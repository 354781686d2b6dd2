// Reductions across a block of any whole number of warps, in thread order. Every thread must call
// them, and every thread gets the aggregate.
#pragma once

#include "coopbench/warp.cuh"

namespace coopbench {

// Room for a T. A __shared__ variable cannot have a constructor, but an accumulator may.
template <class T> class Uninitialised {
public:
  __device__ T &get() { return *reinterpret_cast<T *>(bytes); }

private:
  alignas(T) unsigned char bytes[sizeof(T)];
};

// Each warp offers its first lane's value. Returns all of them, in shared memory, padded to 32 with
// the identity.
template <class Op>
__device__ const AccumOf<Op> *share_between_warps(const Op &op, AccumOf<Op> value) {
  __shared__ __align__(VECTOR_BYTES) Uninitialised<AccumOf<Op>[WARP_THREADS]> storage;
  AccumOf<Op> *offered = storage.get();
  __syncthreads(); // the last call's readers are done
  if (lane_id() == 0) offered[warp_id()] = value;
  if (threadIdx.x >= warp_count() && threadIdx.x < WARP_THREADS)
    offered[threadIdx.x] = op.identity();
  __syncthreads();
  return offered;
}

// Every thread gets the first thread's value. A barrier must come before the next call.
template <class T> __device__ T from_first_thread(T value) {
  __shared__ Uninitialised<T> storage;
  if (threadIdx.x == 0) storage.get() = value;
  __syncthreads();
  return storage.get();
}

// Reduces one value from each warp.
template <class Op> __device__ AccumOf<Op> reduce_warps(const Op &op, AccumOf<Op> value) {
  const AccumOf<Op> *offered = share_between_warps(op, value);
  if constexpr (Op::HAS_WARP_REDUCE || sizeof(AccumOf<Op>) > 8) {
    return coopbench::warp_reduce(op, offered[lane_id()]);
  } else {
    // Reading eight small values is quicker than the three shuffles that would combine them.
    const bool few = warp_count() <= 8;
    const AccumOf<Op> *eight = offered + (few ? 0 : 8 * (lane_id() % 4));
    const auto four = [&](int i) {
      return op.combine(op.combine(eight[i], eight[i + 1]), op.combine(eight[i + 2], eight[i + 3]));
    };
    return group_reduce(op, op.combine(four(0), four(4)), few ? 1 : 4);
  }
}

// Reduces one value from each thread.
template <class Op> __device__ AccumOf<Op> block_reduce(const Op &op, AccumOf<Op> value) {
  return reduce_warps(op, coopbench::warp_reduce(op, value));
}

// A block's reduction in two halves, for a kernel that knows its warps and has its own barrier to
// put between them. It lives in shared memory.
template <class Op, int WARPS> class WarpPartials {
public:
  __device__ void offer(const Op &op, AccumOf<Op> value) {
    value = coopbench::warp_reduce(op, value);
    if (lane_id() == 0) partials.get()[warp_id()] = value;
  }

  // A whole warp calls it.
  __device__ AccumOf<Op> reduce(const Op &op) {
    if constexpr (sizeof(AccumOf<Op>) > 8)
      return coopbench::warp_reduce(op,
                                    lane_id() < WARPS ? partials.get()[lane_id()] : op.identity());
    else
      return reduce_tree<WARPS>(op, [&](int i) { return partials.get()[i]; });
  }

private:
  alignas(VECTOR_BYTES) Uninitialised<AccumOf<Op>[WARPS]> partials;
};

// Reduces an array of partials, in an order that the count and the block size fix. Each warp
// reduces a short array for itself, which is quicker than synchronising with the other warps.
template <class Op>
__device__ AccumOf<Op> block_reduce_array(const Op &op, const AccumOf<Op> *values, unsigned count) {
  constexpr int IN_FLIGHT = sizeof(AccumOf<Op>) == 4 ? 8 : 4;
  const bool by_warp = count <= IN_FLIGHT * WARP_THREADS;
  const auto share = thread_share<Op, unsigned>(count, by_warp ? lane_id() : threadIdx.x,
                                                by_warp ? WARP_THREADS : blockDim.x);
  AccumOf<Op> partial = op.identity();
#pragma unroll 1
  for (unsigned first = share.first; first < share.end; first += IN_FLIGHT * share.step) {
    AccumOf<Op> loaded[IN_FLIGHT];
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; k++) {
      const unsigned i = first + (k * share.step);
      loaded[k] = i < share.end ? values[i] : op.identity();
    }
    for (const auto &value : loaded) partial = op.combine(partial, value);
  }
  partial = coopbench::warp_reduce(op, partial);
  return by_warp ? partial : reduce_warps(op, partial);
}

} // namespace coopbench
