// A block's part of some columns, held in shared memory as lines of the array.
#pragma once

#include "coopbench/columns.cuh"
#include "coopbench/mbarrier.cuh"
#include "coopbench/stored.cuh"

namespace coopbench {

template <class Item> class ColumnTile {
public:
  __device__ ColumnTile(const Columns &columns, const ColumnThread &me, bool reverse)
      : columns(columns), me(me), reverse(reverse) {
    depth =
        min(columns.length - min(me.first, columns.length), uint64_t{columns.lanes * columns.each});
    const uint64_t top = reverse ? columns.length - me.first - depth : me.first;
    const uint64_t slab = me.slab - me.own_slab;
    corner = (((slab * columns.length) + top) * columns.stride) + me.column - me.own_column;
    lines = min(columns.all_slabs - slab, uint64_t{columns.slabs}) * depth;
  }

  // Each lane has a run of its column. Calls use(item) along this thread's.
  template <class Use> __device__ void for_each_in_run(Use use) const {
    const unsigned first = min(me.lane * columns.each, me.count);
    const int count = min(columns.each, me.count - first);
    const unsigned line = (me.own_slab * depth) + (reverse ? depth - 1 - first : first);
    Item *run = items() + (line * columns.width) + me.own_column;
    const int step = reverse ? -columns.width : columns.width;
#pragma unroll 8
    for (int i = 0; i < count; i++) use(run[i * step]);
  }

  template <class In> __device__ void load(const In &in) const {
    using Stored = ValueOf<In>;
    const Share share = columns.strips == 1 ? whole_lines_share(in) : strip_share();
    In from = in + corner + share.from;
    Item *to = items() + share.to;
#if __CUDA_ARCH__ >= 800
    // These copies bypass the registers, so the whole tile is in flight at once.
    if constexpr (std::is_same_v<In, const Item *> && IS_SCALAR<Item> && sizeof(Item) >= 4) {
#pragma unroll 4
      for (unsigned i = 0; i < share.count; i++, from += share.step, to += share.tile_step)
        asm volatile("cp.async.ca.shared.global" CB_WHOLE_LINES
                     " [%0], [%1], %2;" ::"r"(shared_address(to)),
                     "l"(__cvta_generic_to_global(from)), "n"(sizeof(Item))
                     : "memory");
      finish_warp_copies();
    } else
#endif
      for_each_strided<sizeof(Item) < 4 ? 24 : ITEMS_IN_FLIGHT<Item> / 2>(
          from, share.step, share.count, [&](unsigned, Stored item) {
            *to = coopbench::convert<Item>(item);
            to += opaque(share.tile_step);
          });
  }

  // Into L2. Each warp asks for a piece, less its unaligned ends.
  template <class Stored> __device__ void prefetch_whole_lines(const Stored *in) const {
    const unsigned count = lines * columns.width / warp_count();
    const auto *from = reinterpret_cast<const char *>(in + corner + (warp_id() * count));
    const unsigned skipped = -reinterpret_cast<uintptr_t>(from) % VECTOR_BYTES;
    const unsigned bytes = count * sizeof(Stored);
    if (bytes >= skipped + VECTOR_BYTES)
      prefetch_bulk(from + skipped, (bytes - skipped) / VECTOR_BYTES * VECTOR_BYTES);
  }

  __device__ void store_whole_lines(Item *out) const {
    const Share share = whole_lines_share(out);
    const Item *from = items() + share.to;
    Item *to = out + corner + share.from;
#pragma unroll 8
    for (unsigned i = 0; i < share.count; i++, from += share.tile_step, to += share.step)
      *to = *from;
  }

private:
  // The items that one thread moves: their places and steps in the array, and in the tile.
  struct Share {
    uint64_t from, step;
    unsigned to, tile_step, count;
  };

  static __device__ Item *items() {
    extern __shared__ uint4 column_tile[];
    return reinterpret_cast<Item *>(column_tile);
  }

  // A tile of whole lines is contiguous, so each warp's accesses can be aligned. That matters most
  // to stores: L2 fetches the rest of a sector from DRAM when part of it is written.
  template <class In> __device__ Share whole_lines_share(const In &array) const {
    const unsigned lead = aligning_address(array + corner) / ITEM_BYTES<ValueOf<In>> % WARP_THREADS;
    const unsigned first = threadIdx.x - lead + (threadIdx.x < lead ? blockDim.x : 0);
    return {first, blockDim.x, first, blockDim.x,
            count_of({first, lines * columns.width, blockDim.x})};
  }

  __device__ Share strip_share() const {
    const unsigned line = (me.own_slab * columns.lanes) + me.lane;
    const unsigned together = columns.slabs * columns.lanes;
    const bool takes_part = line < together && me.column < columns.stride;
    return {(line * columns.stride) + me.own_column, together * columns.stride, threadIdx.x,
            together * columns.width, takes_part ? count_of({line, lines, together}) : 0};
  }

  const Columns &columns;
  const ColumnThread &me;
  bool reverse;
  unsigned depth, lines; // in each slab, and in all
  uint64_t corner;       // the index of its first item
};

} // namespace coopbench
