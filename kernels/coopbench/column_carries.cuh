// How the blocks that hold the parts of some columns find their carries.
//
// Each publishes one status for each of its columns, and these form a Fenwick tree of radix 8:
// every eighth part publishes the aggregate of eight, every 64th that of 64, and so on. A carry is
// at most seven nodes from each level. So no chain runs down the column, and the order of adding
// depends on the part's number alone.
#pragma once

#include "coopbench/columns.cuh"
#include "coopbench/tile_status.cuh"

namespace coopbench {

template <class Op> class ColumnCarries {
  using Accum = AccumOf<Op>;
  static constexpr unsigned RADIX_BITS = 3, RADIX = 1 << RADIX_BITS;

public:
  // `shared` has room for a value from each thread.
  __device__ ColumnCarries(const Op &op, const Columns &columns, const ColumnThread &me,
                           TileStatus<Accum> *statuses, Ticket ticket, Accum *shared)
      : op(op), columns(columns), me(me),
        own(statuses + (uint64_t{ticket.index} * columns.width) + me.own_column),
        tag(tag_of(ticket.call)), shared(shared) {}

  // Or the first poll of this block's statuses would wait for DRAM.
  __device__ void prefetch_own() const {
    if (threadIdx.x < columns.width) prefetch(own);
  }

  // A column's last lane gives its aggregate within the part. Every lane gets the carry.
  __device__ Accum exchange(Accum aggregate) const {
    const unsigned closed = (__ffs(static_cast<int>(me.part + 1)) - 1) / RADIX_BITS;
    const unsigned levels = (32 - __clz(static_cast<int>(me.part)) + RADIX_BITS - 1) / RADIX_BITS;
    Accum carry = op.identity();
    // It publishes before it waits for the higher levels.
#pragma unroll 1
    for (int pass = 0; pass < 2; pass++) {
      carry = op.combine(gather(pass ? closed : 0, pass ? levels : closed), carry);
      if (pass == 0 && me.count > 0 && me.lane == columns.lanes - 1)
        own->publish(op.combine(carry, aggregate), tag);
    }
    return carry;
  }

private:
  static __device__ void pause_between_polls() {
#if __CUDA_ARCH__ >= 700
    __nanosleep(200);
#endif
  }

  // The aggregate of the earlier nodes that share this part's parent on a level.
  __device__ Accum siblings(unsigned level) const {
    const unsigned shift = RADIX_BITS * level;
    const unsigned count = (me.part >> shift) % RADIX;
    const uint64_t part_apart = uint64_t{columns.strips} * columns.width;
    const unsigned back = (me.part & ((1U << shift) - 1)) + 1;
    TileStatus<Accum> *nearest = own - (back * part_apart);
    Tagged<Accum> seen[RADIX - 1];
#pragma unroll
    for (unsigned k = 0; k < RADIX - 1; k++) seen[k] = unseen(op, k < count, tag);
    const auto status = [&](int k) -> auto & { return *(nearest - (k * (part_apart << shift))); };
    while (!poll_together(seen, tag, status)) {
      asm volatile("" : "+l"(nearest)); // or the compiler keeps every address in registers
      pause_between_polls();
    }
    Accum aggregate = op.identity();
#pragma unroll
    for (const auto &node : seen) aggregate = op.combine(node.value(), aggregate);
    return aggregate;
  }

  // The aggregate of the siblings on the levels [low, high), which the lanes share out.
  __device__ Accum gather(unsigned low, unsigned high) const {
    Accum aggregate = op.identity();
    if (low >= high) return aggregate;
    const unsigned each = columns.by_lanes.divide(high - low + columns.lanes - 1);
    const unsigned first = low + (me.lane * each);
#pragma unroll 1
    for (unsigned level = first; me.count > 0 && level < min(first + each, high); level++)
      aggregate = op.combine(siblings(level), aggregate);
    __syncthreads();
    shared[threadIdx.x] = aggregate;
    __syncthreads();
    aggregate = op.identity();
#pragma unroll 1
    for (unsigned lane = 0; low + (lane * each) < high; lane++)
      aggregate = op.combine(shared[(lane * columns.width) + me.own_column], aggregate);
    return aggregate;
  }

  const Op &op;
  const Columns &columns;
  const ColumnThread &me;
  TileStatus<Accum> *own;
  uint32_t tag;
  Accum *shared;
};

} // namespace coopbench
