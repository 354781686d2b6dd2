// A warp tile is what one warp holds in registers: four vectors a lane, usually 2 KiB in all. A
// block's warp tiles, side by side, are a tile.
#pragma once

#include "coopbench/warp.cuh"

namespace coopbench {

// An array seen from the cache line in which it starts. Positions count items from that line, so
// every warp tile is aligned and only the first and the last are partly filled.
template <class T> struct AlignedView {
  const T *origin;
  uint64_t begin, end;

  AlignedView(const T *items, uint64_t count)
      : origin(items), begin(lead_bytes(items) / sizeof(T)), end(begin + count) {
    origin -= begin;
  }
  AlignedView(const T *origin, uint64_t begin, uint64_t end)
      : origin(origin), begin(begin), end(end) {}

  __device__ bool holds(uint64_t start, uint64_t count = 1) const {
    return start >= begin && start + count <= end;
  }
  __device__ bool touches(uint64_t start, uint64_t count) const {
    return start + count > begin && start < end;
  }
};

// One lane's part of a warp tile. Its vector k is vector 32k + lane of the warp tile, so that each
// of the warp's loads is contiguous.
template <class T> struct WarpTile {
  static constexpr unsigned ITEMS = WARP_TILE_VECTORS * Vector<T>::ITEMS;
  static constexpr unsigned BYTES = WARP_TILE_VECTORS * sizeof(Vector<T>);

  Batch<T> vector;

  static __device__ unsigned item_offset(int k) {
    return ((k * WARP_THREADS) + lane_id()) * Vector<T>::ITEMS;
  }
  static __device__ unsigned byte_offset(int k) {
    return ((k * WARP_THREADS) + lane_id()) * unsigned{sizeof(Vector<T>)};
  }

  // How many items of the warp tile at `start` come before `position`.
  static __device__ unsigned items_before(uint64_t position, uint64_t start) {
    return position > start ? min(position - start, uint64_t{ITEMS}) : 0;
  }

  // Reads and writes a whole, aligned warp tile, in global or shared memory.
  static __device__ WarpTile read(const void *address) {
    WarpTile tile;
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      tile.vector[k] = Vector<T>::load(static_cast<const char *>(address) + byte_offset(k));
    return tile;
  }
  __device__ void write(void *address) const {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      vector[k].store(static_cast<char *>(address) + byte_offset(k));
  }
};

template <class Op> using WarpTileOf = WarpTile<ItemOf<Op>>;

// Loads the warp tile at `start`, with `fill` wherever it passes the array's ends.
template <class T>
__device__ WarpTile<T> load_warp_tile(const AlignedView<T> &view, uint64_t start, T fill) {
  constexpr int ITEMS = Vector<T>::ITEMS;
  if (view.holds(start, WarpTile<T>::ITEMS)) return WarpTile<T>::read(view.origin + start);

  WarpTile<T> tile;
#pragma unroll
  for (int k = 0; k < THREAD_VECTORS; k++) {
    const uint64_t at = start + WarpTile<T>::item_offset(k);
    tile.vector[k] = view.holds(at, ITEMS) ? Vector<T>::load(view.origin + at) : repeat(fill);
  }
  // A lane has at most two partly filled vectors, where the array begins and where it ends.
#pragma unroll 1
  for (int side = 0; side < 2; side++) {
    const uint64_t edge = side == 0 ? view.begin : view.end;
    const uint64_t at = edge - (edge % ITEMS);
    const uint64_t index = (at - start) / ITEMS;
    if (edge == at || index >= WARP_TILE_VECTORS || index % WARP_THREADS != lane_id()) continue;
    Vector<T> filled{};
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
      filled.set_item(i, view.holds(at + i) ? view.origin[at + i] : fill);
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      if (opaque_on_blackwell(k) == index / WARP_THREADS) tile.vector[k] = filled;
  }
  return tile;
}

// Stores the part of a warp tile that lies inside the view, at the same positions from `origin`.
// This lane's vectors go to the places of the lane that is `lanes_on` further.
template <class T>
__device__ void store_warp_tile(const AlignedView<T> &view, T *origin, uint64_t start,
                                const WarpTile<T> &tile, int lanes_on = 0) {
  constexpr int ITEMS = Vector<T>::ITEMS;
  const bool aligned = reinterpret_cast<uintptr_t>(origin) % alignof(Vector<T>) == 0;
  const uint64_t own_start = start + (lanes_on * ITEMS);
  if (aligned && view.holds(start, WarpTile<T>::ITEMS)) return tile.write(origin + own_start);

#pragma unroll
  for (int k = 0; k < THREAD_VECTORS; k++) {
    const uint64_t at = own_start + WarpTile<T>::item_offset(k);
    if (aligned && view.holds(at, ITEMS)) {
      tile.vector[k].store(origin + at);
    } else if (view.touches(at, ITEMS)) {
      Vector<T> rest = tile.vector[k];
#pragma unroll 1
      for (int i = ITEMS - 1; i >= 0; i--) {
        const T last = rest.item(ITEMS - 1);
        if (view.holds(at + i)) origin[at + i] = last;
        rest = rest.shifted(last);
      }
    }
  }
}

// The aggregate of those items of this lane's vector k that lie in [from, to) of the warp tile.
// From `to` on, the tile must hold filler.
template <class Op>
__device__ AccumOf<Op> reduce_masked(const Op &op, const WarpTileOf<Op> &tile, int k, unsigned from,
                                     unsigned to) {
  using Item = ItemOf<Op>;
  if constexpr (Op::HAS_PADDING && IS_PACKED<Item>) {
    // Writing padding over the first items, a word at a time, keeps the operator's packed path.
    const Vector<Item> padding = repeat(op.padding());
    const int skipped_bits = 8 * static_cast<int>(from * sizeof(Item) - tile.byte_offset(k));
    Vector<Item> kept = tile.vector[k];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const uint32_t keep = __funnelshift_lc(0, UINT32_MAX, max(skipped_bits - (32 * i), 0));
      kept.word[i] = (kept.word[i] & keep) | (padding.word[i] & ~keep);
    }
    return vector_reduce(op, kept);
  } else {
    AccumOf<Op> aggregate = op.identity();
#pragma unroll
    for (int i = 0; i < Vector<Item>::ITEMS; i++) {
      const unsigned at = tile.item_offset(k) + i;
      if (at >= from && at < to) aggregate = op.combine(aggregate, op.lift(tile.vector[k].item(i)));
    }
    return aggregate;
  }
}

// The partial of this lane's items in [from, to) of the warp tile. They are not neighbours.
template <class Op>
__device__ AccumOf<Op> reduce_lane_items(const Op &op, const WarpTileOf<Op> &tile,
                                         unsigned from = 0, unsigned to = WarpTileOf<Op>::ITEMS) {
  static_assert(Op::COMMUTATIVE,
                "a lane's items are out of order: the operator must be COMMUTATIVE");
  AccumOf<Op> partial = op.identity();
  if (from == 0 && to == tile.ITEMS) {
#pragma unroll
    for (const auto &vector : tile.vector) partial = op.combine(partial, vector_reduce(op, vector));
    return partial;
  }
#pragma unroll
  for (int k = 0; k < THREAD_VECTORS; k++)
    partial = op.combine(partial, reduce_masked(op, tile, k, from, to));
  return partial;
}

// Every lane gets the aggregate of the warp tile's items from the one at `from` on.
template <class Op>
__device__ AccumOf<Op> reduce_warp_tile(const Op &op, const WarpTileOf<Op> &tile, unsigned from) {
  if constexpr (Op::COMMUTATIVE) {
    return warp_reduce(op, reduce_lane_items(op, tile, from));
  } else {
    AccumOf<Op> aggregate = op.identity();
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      aggregate =
          op.combine(aggregate, warp_reduce(op, reduce_masked(op, tile, k, from, tile.ITEMS)));
    return aggregate;
  }
}

} // namespace coopbench
