// Collectives for your own cooperative kernel: an all-reduce, scans and a barrier across the grid.
//
//   __global__ void kernel(coopbench::GridScratch scratch) {
//     coopbench::GridCollectives grid(scratch);
//     const float total = grid.all_reduce(op, value);
//   }
//
// What each orders:
//   - `sync` orders all memory across the grid, as grid.sync() does. Whatever any thread read or
//     wrote before it happens before whatever any thread reads or writes after it.
//   - The all-reduces and scans carry their values and order NO memory between blocks. A block that
//     has its result may still read stale data from a block that contributed to it. Within a block,
//     each is a __syncthreads().
//
// Limits:
//   - The launch is cooperative, of exactly the scratch's number of blocks, in up to 3 dimensions.
//   - A block has one dimension and whole warps. Another block or grid traps.
//   - Every thread of the grid makes the same calls in the same order.
//   - A value is trivially copyable, and of at most MAX_COLLECTIVE_BYTES.
#pragma once

#include "coopbench/collectives_barrier.cuh"
#include "coopbench/collectives_exchange.cuh"
#include "coopbench/functors.cuh"

namespace coopbench {

constexpr size_t MAX_COLLECTIVE_BYTES = 64;

// The global memory through which a grid's blocks meet. Pass it to the kernel by value. Zeroed
// once, it serves any number of launches and graph replays, of any kernels with that many blocks,
// that do not overlap. Zero it again after a kernel that did not run to its end.
class GridScratch {
public:
  static constexpr __host__ __device__ size_t bytes(unsigned blocks) {
    return channel_start(blocks, CHANNELS);
  }

  // `memory` is bytes(blocks) of device memory, aligned to 16 bytes or, to be fastest, to 256.
  __host__ __device__ GridScratch(void *memory, unsigned blocks)
      : memory(static_cast<char *>(memory)), blocks(blocks) {}

  cudaError_t zero(cudaStream_t stream = nullptr) const {
    if (blocks == 0 || reinterpret_cast<uintptr_t>(memory) % VECTOR_BYTES != 0)
      return cudaErrorInvalidValue;
    return cudaMemsetAsync(memory, 0, bytes(blocks), stream);
  }

private:
  friend class GridCollectives;

  // Each size of status has a channel with its own rounds. If sizes shared one, a large value's
  // last words could keep a tag until the count wrapped round to it. Channel c has statuses of 2c
  // words, and channel 0 of one.
  static constexpr unsigned CHANNELS = (MAX_COLLECTIVE_BYTES / 8) + 1;
  template <class T> static constexpr unsigned CHANNEL_OF = Tagged<T>::WORDS / 2;

  // After the barrier's counters, each channel has a counter for each block and then its two sets.
  static constexpr __host__ __device__ size_t padded(unsigned blocks) {
    return size_t{(blocks + WARP_THREADS - 1) / WARP_THREADS} * WARP_THREADS;
  }
  static constexpr __host__ __device__ size_t channel_start(unsigned blocks, unsigned channel) {
    const size_t earlier_words = channel == 0 ? 0 : 1 + (channel * (channel - 1));
    return GridBarrier::bytes(blocks) + (padded(blocks) * ((channel * sizeof(unsigned)) +
                                                           (2 * earlier_words * sizeof(uint64_t))));
  }
  __device__ unsigned *counters(unsigned channel) const {
    return reinterpret_cast<unsigned *>(memory + channel_start(blocks, channel));
  }
  template <class T> __device__ TileStatus<T> *sets() const {
    return reinterpret_cast<TileStatus<T> *>(counters(CHANNEL_OF<T>) + padded(blocks));
  }

  char *memory;
  unsigned blocks;
};

// Every thread makes one, and passes it on by reference: it counts the rounds, so a scratch must
// not have two at a time.
//
// `op` is any associative Operator, and a value is its accumulator. Values combine in the order of
// the threads, block after block, with blockIdx.x running fastest. The grouping depends on the
// launch shape alone, so floats give the same bits on every launch. An operator that is COMMUTATIVE
// may be given them in another order.
class GridCollectives {
  // A call that is not USABLE compiles to nothing, so that its assertion is the only error.
  template <class Op, class T, class = void> struct Checked {
    static_assert(sizeof(Op) == 0,
                  "coopbench: a grid collective's first argument must be a coopbench::Operator");
    using Accum = T;
    static constexpr bool USABLE = false;
  };
  template <class Op, class T> struct Checked<Op, T, std::void_t<typename Op::Accum>> {
    using Accum = typename Op::Accum;
    static_assert(sizeof(Accum) <= MAX_COLLECTIVE_BYTES,
                  "coopbench: a grid collective's value must be at most 64 bytes");
    static_assert(std::is_convertible_v<T, Accum> &&
                      !(std::is_floating_point_v<T> && std::is_integral_v<Accum>),
                  "coopbench: a grid collective's value must be its operator's accumulator");
    static constexpr bool USABLE = std::is_convertible_v<T, Accum>;
  };
  template <class Op, class T> using Value = typename Checked<Op, T>::Accum;

public:
  __device__ explicit GridCollectives(const GridScratch &scratch)
      : scratch(fitting(scratch)),
        barrier(reinterpret_cast<unsigned *>(scratch.memory), block_rank(), scratch.blocks) {
    // The compiler drops the loads for the channels that the kernel does not use.
#pragma unroll
    for (unsigned channel = 0; channel < GridScratch::CHANNELS; channel++)
      rounds[channel] = scratch.counters(channel)[block_rank()];
  }

  static __device__ unsigned block_rank() {
    return (((blockIdx.z * gridDim.y) + blockIdx.y) * gridDim.x) + blockIdx.x;
  }

  // Waits for every thread of the grid, and orders all memory.
  __device__ void sync() {
    barrier.sync([] { return true; });
  }

  // ---- A value from each thread

  // Every thread gets the same bits: the aggregate of all the values.
  template <class Op, class T> __device__ Value<Op, T> all_reduce(const Op &op, T value) {
    return all_reduce(op, value, [] {});
  }

  // Every thread also calls meanwhile() while the values travel. It must call no collective.
  template <class Op, class T, class Meanwhile>
  __device__ Value<Op, T> all_reduce(const Op &op, T value, Meanwhile meanwhile) {
    if constexpr (Checked<Op, T>::USABLE) {
      Warps<Op>::offer(coopbench::warp_reduce(op, value));
      __syncthreads();
      const auto round = publish<Op>(of_block(op));
      meanwhile();
      return round.reduce(op, scratch.blocks);
    } else {
      return {};
    }
  }

  // The aggregate of the values up to and including this thread's. If `total` is given, in every
  // thread, it gets that of all the values.
  template <class Op, class T>
  __device__ Value<Op, T> inclusive_scan(const Op &op, T value, Value<Op, T> *total = nullptr) {
    return scan(op, value, true, total);
  }

  // The aggregate of the values before this thread's, which for the first is the identity.
  template <class Op, class T>
  __device__ Value<Op, T> exclusive_scan(const Op &op, T value, Value<Op, T> *total = nullptr) {
    return scan(op, value, false, total);
  }

  // ---- A value from each block: its first thread's. All of its threads get the result.

  template <class Op, class T> __device__ Value<Op, T> all_reduce_blocks(const Op &op, T value) {
    return reduce_blocks(op, value, scratch.blocks, nullptr);
  }

  template <class Op, class T>
  __device__ Value<Op, T> inclusive_scan_blocks(const Op &op, T value,
                                                Value<Op, T> *total = nullptr) {
    return reduce_blocks(op, value, block_rank() + 1, total);
  }

  template <class Op, class T>
  __device__ Value<Op, T> exclusive_scan_blocks(const Op &op, T value,
                                                Value<Op, T> *total = nullptr) {
    return reduce_blocks(op, value, block_rank(), total);
  }

private:
  template <class Op> using Warps = WarpValues<Op, GridCollectives>;

  // A launch that does not fit would hang, or give wrong answers.
  static __device__ GridScratch fitting(GridScratch scratch) {
    if (gridDim.x * gridDim.y * gridDim.z != scratch.blocks || blockDim.x % WARP_THREADS != 0 ||
        blockDim.y * blockDim.z != 1)
      __trap();
    return scratch;
  }

  template <class Op> __device__ TaggedRound<Op> publish(AccumOf<Op> value) {
    constexpr unsigned CHANNEL = GridScratch::CHANNEL_OF<AccumOf<Op>>;
    return TaggedRound<Op>(scratch.sets<AccumOf<Op>>(), block_rank(), scratch.blocks,
                           rounds[CHANNEL]++, scratch.counters(CHANNEL)[block_rank()], value);
  }

  // The first warp gets the aggregate of what the warps offered.
  template <class Op> static __device__ AccumOf<Op> of_block(const Op &op) {
    return warp_id() == 0 ? Warps<Op>::reduce(op, warp_count()) : op.identity();
  }

  // It waits for the later blocks too, or the first blocks could get two rounds ahead of them.
  template <class Op>
  __device__ AccumOf<Op> reduce_first(const Op &op, const TaggedRound<Op> &round, unsigned blocks,
                                      AccumOf<Op> *total) const {
    const auto first = round.reduce(op, scratch.blocks, [=](unsigned i) { return i < blocks; });
    if (total) {
      __syncthreads();
      *total = round.reduce(op, scratch.blocks);
    }
    return first;
  }

  template <class Op, class T>
  __device__ Value<Op, T> reduce_blocks(const Op &op, T value, unsigned blocks,
                                        Value<Op, T> *total) {
    if constexpr (Checked<Op, T>::USABLE)
      return reduce_first(op, publish<Op>(value), blocks, total);
    else
      return {};
  }

  template <class Op, class T>
  __device__ Value<Op, T> scan(const Op &op, T value, bool inclusive, Value<Op, T> *total) {
    if constexpr (Checked<Op, T>::USABLE) {
      AccumOf<Op> in_warp[] = {static_cast<AccumOf<Op>>(value)};
      warp_scans(op, in_warp);
      Warps<Op>::offer(in_warp[0], WARP_THREADS - 1);
      __syncthreads();
      const auto round = publish<Op>(of_block(op));
      const auto earlier_warps = Warps<Op>::reduce(op, warp_id());
      const auto lanes = inclusive ? in_warp[0] : from_previous_lane(in_warp[0], op.identity());
      return op.combine(op.combine(reduce_first(op, round, block_rank(), total), earlier_warps),
                        lanes);
    } else {
      return {};
    }
  }

  GridScratch scratch;
  GridBarrier barrier;
  unsigned rounds[GridScratch::CHANNELS];
};

} // namespace coopbench
