// A warp tile is what one warp holds in registers: four vectors a lane, usually 2 KiB in all. A
// block's warp tiles, side by side, are a tile.
#pragma once

#include "coopbench/warp.cuh"

namespace coopbench {

// An array seen from the cache line in which it starts. Positions count items from that line, so
// every warp tile is aligned and only the first and the last are partly filled.
template <class T, class In = const T *> struct AlignedView {
  In origin;
  uint64_t begin, end;

  AlignedView(In items, uint64_t count)
      : origin(items - (lead_bytes(items) / ITEM_BYTES<T>)),
        begin(lead_bytes(items) / ITEM_BYTES<T>), end(begin + count) {}
  AlignedView(In origin, uint64_t begin, uint64_t end) : origin(origin), begin(begin), end(end) {}

  __device__ bool holds(uint64_t start, uint64_t count = 1) const {
    return start >= begin && start + count <= end;
  }
  __device__ bool touches(uint64_t start, uint64_t count) const {
    return start + count > begin && start < end;
  }
};

template <class Op> using ViewOf = AlignedView<ItemOf<Op>, InputOf<Op>>;

// One lane's part of a warp tile. Its vector k is vector 32k + lane of the warp tile, so that each
// of the warp's loads is contiguous.
template <class T, class V = Vector<T>> struct WarpTile {
  static constexpr unsigned ITEMS = WARP_TILE_VECTORS * V::ITEMS;
  static constexpr unsigned BYTES = WARP_TILE_VECTORS * sizeof(V);
  static constexpr bool HAS_PLANES = std::is_same_v<V, PlanarVector<T>>;

  V vector[THREAD_VECTORS];

  static __device__ unsigned item_offset(int k) {
    return ((k * WARP_THREADS) + lane_id()) * V::ITEMS;
  }
  static __device__ unsigned byte_offset(int k, unsigned lane = lane_id()) {
    return ((k * WARP_THREADS) + lane) * unsigned{HAS_PLANES ? VECTOR_BYTES : sizeof(V)};
  }

  // How many items of the warp tile at `start` come before `position`.
  static __device__ unsigned items_before(uint64_t position, uint64_t start) {
    return position > start ? min(position - start, uint64_t{ITEMS}) : 0;
  }

  // Reads and writes a whole, aligned warp tile, in global or shared memory.
  static __device__ WarpTile read(const void *address, unsigned lane = lane_id()) {
    WarpTile tile;
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      tile.vector[k] = V::load(static_cast<const char *>(address) + byte_offset(k, lane));
    return tile;
  }
  __device__ void write(void *address) const {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      vector[k].store(static_cast<char *>(address) + byte_offset(k));
  }
};

template <class Op> using WarpTileOf = WarpTile<ItemOf<Op>>;
template <class Op> using ScannedVector = VectorWith<ScannedOf<Op>, VectorOf<Op>::ITEMS>;
template <class Op> using ScannedTile = WarpTile<ScannedOf<Op>, ScannedVector<Op>>;

// Calls copy(to, from, bytes) for each piece of the `count` warp tiles at `from`, which must be
// copyable.
template <class In, class Copy>
__device__ void for_each_piece(void *to, const In &from, unsigned count, Copy copy) {
  using Tile = WarpTile<ValueOf<In>>;
  if constexpr (ARRAYS<In> == 1) {
    copy(to, from, count * Tile::BYTES);
  } else {
#pragma unroll 1
    for (unsigned i = 0; i < count; i++)
      for_each_array(from + (i * Tile::ITEMS), [&](int array, const void *items) {
        copy(static_cast<char *>(to) + (i * Tile::BYTES) + (array * WARP_TILE_BYTES), items,
             WARP_TILE_BYTES);
      });
  }
}

// Loads the warp tile at `start`, with `fill` wherever it passes the array's ends.
template <class T, class In>
__device__ WarpTile<T> load_warp_tile(const AlignedView<T, In> &view, uint64_t start, T fill) {
  constexpr int ITEMS = Vector<T>::ITEMS;
  WarpTile<T> tile;
  if (view.holds(start, WarpTile<T>::ITEMS)) {
    if constexpr (ARRAYS<In> == 1)
      if (has_vectors(view.origin)) return WarpTile<T>::read(view.origin + start);
    load_batch(tile.vector, view.origin + (start + tile.item_offset(0)), WARP_THREADS);
    return tile;
  }

#pragma unroll
  for (int k = 0; k < THREAD_VECTORS; k++) {
    const uint64_t at = start + WarpTile<T>::item_offset(k);
    tile.vector[k] =
        view.holds(at, ITEMS) ? coopbench::load_vector(view.origin + at) : coopbench::repeat(fill);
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
template <class View, class Out, class T, class V>
__device__ void store_warp_tile(const View &view, const Out &origin, uint64_t start,
                                const WarpTile<T, V> &tile, int lanes_on = 0) {
  constexpr int ITEMS = V::ITEMS;
  const uint64_t own_start = start + (lanes_on * ITEMS);
  bool aligned = true;
  if constexpr (std::is_pointer_v<Out>) {
    aligned = reinterpret_cast<uintptr_t>(origin) % alignof(V) == 0;
    if (aligned && view.holds(start, tile.ITEMS)) return tile.write(origin + own_start);
  }

#pragma unroll
  for (int k = 0; k < THREAD_VECTORS; k++) {
    const uint64_t at = own_start + tile.item_offset(k);
    if (aligned && view.holds(at, ITEMS)) {
      coopbench::store_vector(origin + at, tile.vector[k]);
    } else if (view.touches(at, ITEMS)) {
      V rest = tile.vector[k];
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
    const Vector<Item> padding = coopbench::repeat(op.padding());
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
    return coopbench::warp_reduce(op, reduce_lane_items(op, tile, from));
  } else {
    AccumOf<Op> aggregate = op.identity();
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      aggregate = op.combine(
          aggregate, coopbench::warp_reduce(op, reduce_masked(op, tile, k, from, tile.ITEMS)));
    return aggregate;
  }
}

} // namespace coopbench
