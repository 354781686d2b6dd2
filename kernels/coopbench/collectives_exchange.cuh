// The tagged exchange under the grid collectives and `mailbox`. In each round every block publishes
// a value with the round's tag, and whoever needs the values polls for them.
#pragma once

#include "coopbench/block.cuh"
#include "coopbench/tile_status.cuh"

namespace coopbench {

// A value from each warp, in shared memory. A block barrier must come between `offer` and `reduce`,
// and another before the next `offer`. Each USER has storage of its own.
template <class Op, class User> struct WarpValues {
  using Accum = AccumOf<Op>;

  static __device__ void offer(Accum value, unsigned from_lane = 0) {
    if (lane_id() == from_lane) values()[warp_id()] = value;
  }

  // A whole warp calls it. Every lane gets the same bits: the aggregate of the first warps' values.
  static __device__ Accum reduce(const Op &op, unsigned warps) {
    const auto value = [&](unsigned warp) { return warp < warps ? values()[warp] : op.identity(); };
    if constexpr (Op::HAS_WARP_REDUCE) {
      return coopbench::warp_reduce(op, value(lane_id()));
    } else {
      if (sizeof(Accum) <= 8 && warps <= 8) return reduce_tree<8>(op, value);
      // An operator that commutes may still round combine(a, b) and combine(b, a) differently.
      return coopbench::shuffle(coopbench::warp_reduce(op, value(lane_id())), 0);
    }
  }

private:
  static __device__ Accum *values() {
    __shared__ __align__(VECTOR_BYTES) Uninitialised<Accum[WARP_THREADS]> storage;
    return storage.get();
  }
};

// One round, as one block sees it. Every thread of the block makes it and calls its members.
//
// Rounds use two sets of statuses in turn. That is enough if each block, before it starts another
// round in the same kernel, has reduced all the blocks: none can then get two rounds ahead. Every
// round rewrites its whole set, so an old tag is two rounds old, and the count may wrap.
template <class Op> class TaggedRound {
public:
  using Accum = AccumOf<Op>;
  using Status = TileStatus<Accum>;

  // Publishes the first thread's value for block `rank` of `blocks`. `sets` is 2 * blocks statuses.
  // `round` counts from when they were zeroed. `counter` is this block's, and keeps that count for
  // the next kernel, since a graph would freeze an argument.
  __device__ TaggedRound(Status *sets, unsigned rank, unsigned blocks, unsigned round,
                         unsigned &counter, Accum value)
      : statuses(sets + (round % 2 * blocks)), tag(tag_of(round)) {
    if (threadIdx.x == 0) statuses[rank].publish(value, tag);
    __syncthreads(); // every thread has read the counter, and the last round's aggregate
    published = clock();
    if (threadIdx.x == 0) counter = round + 1;
  }
  TaggedRound() = default;

  // Waits for the blocks i < count. Every thread gets the aggregate of those for which wanted(i). A
  // block barrier must come between two calls in one round.
  template <class Wanted>
  __device__ Accum reduce(const Op &op, unsigned count, Wanted wanted) const {
    using Polled = WarpValues<Op, TaggedRound>;
    const unsigned warps = min((count + WARP_THREADS - 1) / WARP_THREADS, warp_count());
    if (warp_id() < warps) {
      const auto share = thread_share<Op>(count, threadIdx.x, blockDim.x);
      Accum partial = op.identity();
      pause_before_polling();
#pragma unroll 1
      for (unsigned i = share.first; i < share.end; i += share.step) {
        const Accum value = statuses[i].wait_for(tag);
        if (wanted(i)) partial = op.combine(partial, value);
      }
      __syncwarp(); // polling parts the lanes, and shuffles are then slow
      Polled::offer(coopbench::warp_reduce(op, partial));
    }
    __syncthreads();
    return Polled::reduce(op, warps);
  }
  __device__ Accum reduce(const Op &op, unsigned count) const {
    return reduce(op, count, [](unsigned) { return true; });
  }

private:
  // A poll that comes too soon misses, and the next one is a whole trip to L2 later. Waiting about
  // as long as a status takes to arrive is quicker than asking twice.
  __device__ void pause_before_polling() const {
    while (static_cast<uint32_t>(clock()) - published < 400) {
    }
  }

  Status *statuses;
  uint32_t tag, published;
};

} // namespace coopbench
