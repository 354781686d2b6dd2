// What every scan does to a tile: reduce it to an aggregate, and scan it once its carry is known.
// The carry is the aggregate of the row so far. An algorithm supplies how the carries are found.
//
// The rows are equal, so a position alone tells how far back its row reaches, and no flags travel
// with the aggregates. The aggregate of a warp tile, tile or chunk counts only its items in the row
// that continues past its end. A carry is then a plain reduction of the aggregates within reach.
#pragma once

#include "coopbench/block.cuh"
#include "coopbench/launch.cuh"
#include "coopbench/warp_tile_scan.cuh"

namespace coopbench {

class EqualRows {
public:
  // One row, from position 0 on.
  EqualRows() = default;
  // Rows of `length`, one of which starts at position `begin`.
  EqualRows(uint64_t length, uint64_t begin)
      : length(length), reciprocal(UINT64_MAX / length), shift(length - (begin % length)) {}

  bool is_one_row() const { return length == 0; }

  // How many positions before this one are in its row.
  __device__ uint64_t column(uint64_t position) const {
    if (length == 0) return position;
    const uint64_t shifted = position + shift;
    const uint64_t remainder = shifted - (__umul64hi(shifted, reciprocal) * length);
    return remainder < length ? remainder : remainder - length;
  }

  // Where the items that count towards the aggregate of [start, end) begin.
  __device__ uint64_t first_counted(uint64_t start, uint64_t end) const {
    if (length == 0) return start;
    const uint64_t reach = column(end);
    return reach < end - start ? end - reach : start;
  }

  __device__ bool any_begins(uint64_t start, unsigned count) const {
    return length != 0 && column(start + count - 1) < count;
  }

  // Bit i is set if a row begins at start + i, for the `count` (at most 16) positions from there.
  __device__ unsigned beginnings(uint64_t start, unsigned count) const {
    const unsigned stride = length < count ? length : count;
    const uint64_t last = column(start + count - 1);
    unsigned bits = 0;
#pragma unroll 1
    for (unsigned back = last < count ? last : count; back < count; back += stride)
      bits |= 1U << (count - 1 - back);
    return bits;
  }

private:
  uint64_t length = 0; // 0 for one row
  uint64_t reciprocal = 0, shift = 0;
};

// Which of `count` equal pieces, laid end to end from `start`, carry into the position after them.
// Index must hold the length of them all; for tiles 32 bits do, and save registers.
template <class Index> class RowReach {
public:
  __device__ RowReach(const EqualRows &rows, uint64_t start, Index piece, unsigned count)
      : column(min(rows.column(start + (count * piece)), uint64_t{~Index{0}})), piece(piece),
        count(count) {}

  __device__ bool includes(unsigned index) const {
    return index < count && (count - 1 - index) * piece < column;
  }

  // The carry out of the pieces, from the carry into them and the aggregate of those included.
  template <class Op>
  __device__ AccumOf<Op> carry_out(const Op &op, AccumOf<Op> carry, AccumOf<Op> aggregate) const {
    return count * piece < column ? op.combine(carry, aggregate) : aggregate;
  }

private:
  Index column, piece;
  unsigned count;
};

template <class Op> struct ScanCall : CallContext {
  Op op;
  InputOf<Op> in;
  ScanOutput<Op> out; // may be `in`
  bool exclusive;
};

// A scan, as its kernels see it.
template <class Op> struct PrefixScan {
  using Item = ItemOf<Op>;
  using Accum = AccumOf<Op>;
  static constexpr unsigned WARP_ITEMS = WarpTile<Item>::ITEMS;

  Op op;
  ViewOf<Op> in;
  ScanOutput<Op> out; // the output's position 0
  EqualRows rows;
  bool exclusive;

  explicit PrefixScan(const ScanCall<Op> &call)
      : op(call.op), in(call.in, call.problem.n), out(call.out - in.begin),
        exclusive(call.exclusive) {
    // Filler before the array, unless it is padding, must count as an earlier row. Filler after the
    // array does no harm, because no output depends on it.
    if (call.problem.rows > 1 || (in.begin > 0 && !Op::HAS_PADDING))
      rows = EqualRows(call.problem.n / call.problem.rows, in.begin);
  }

  __device__ WarpTile<Item> load(uint64_t start) const {
    return load_warp_tile(in, start, filler(op));
  }

  // Whether these positions are whole, aligned vectors, which can be copied without being looked
  // at.
  __device__ bool can_copy(uint64_t start, unsigned count) const {
    return is_copyable(in.origin) && in.holds(start, count);
  }

  // Only two pointers can be told apart.
  __device__ bool may_be_in_place() const {
    if constexpr (std::is_pointer_v<InputOf<Op>> && std::is_pointer_v<ScanOutput<Op>>)
      return static_cast<const void *>(out) == in.origin;
    else
      return true;
  }

  // Every lane gets the aggregate of the warp tile at `start`.
  __device__ Accum aggregate(uint64_t start, const WarpTile<Item> &tile) const {
    return reduce_warp_tile(op, tile, rows.first_counted(start, start + WARP_ITEMS) - start);
  }

  // Lane j gives the aggregate of a tile's warp tile j, and gets that of warp tiles 0 to j.
  __device__ Accum scan_aggregates(uint64_t tile_start, Accum aggregate) const {
    const bool restarts = rows.column(tile_start + ((lane_id() + 1) * WARP_ITEMS)) <= WARP_ITEMS;
    return coopbench::warp_scan(op, op.identity(), aggregate, restarts);
  }

  __device__ void scan_and_store(uint64_t start, WarpTile<Item> tile, Accum carry) const {
    scan_and_store(start, tile, carry,
                   [&](auto use) { find_vector_carries(op, tile, carry, use); });
  }

  // For a caller that has a quicker find_vector_carries. It is used only if no row begins here.
  template <class FindCarries>
  __device__ void scan_and_store(uint64_t start, const WarpTile<Item> &tile, Accum carry,
                                 FindCarries find_carries) const {
    const auto beginnings = [&](int k) {
      return rows.beginnings(start + tile.item_offset(k), Vector<Item>::ITEMS);
    };
    store_warp_tile(in, out, start,
                    scan_warp_tile(op, tile, carry, exclusive, rows.any_begins(start, WARP_ITEMS),
                                   beginnings, find_carries));
  }
};

template <class Op> __device__ unsigned tile_items() {
  return warp_count() * WarpTileOf<Op>::ITEMS;
}

// Where this warp's part of a tile starts.
template <class Op> __device__ uint64_t warp_start(uint64_t tile_start) {
  return tile_start + (warp_id() * WarpTileOf<Op>::ITEMS);
}

// A block's tile, held in registers from the moment it is reduced until its carry is known.
template <class Op> class BlockTile {
  using Accum = AccumOf<Op>;
  static constexpr unsigned WARP_ITEMS = WarpTileOf<Op>::ITEMS;

public:
  __device__ BlockTile(const PrefixScan<Op> &scan, uint64_t start)
      : BlockTile(scan, start, scan.load(warp_start<Op>(start))) {}
  __device__ BlockTile(const PrefixScan<Op> &scan, uint64_t start, const WarpTileOf<Op> &own)
      : scan(scan), start(start), own(own) {
    const Op &op = scan.op;
    const Accum aggregates =
        share_between_warps(op, scan.aggregate(warp_start<Op>(start), own))[lane_id()];
    const Accum through = scan.scan_aggregates(start, aggregates);
    const Accum previous = coopbench::shuffle(through, warp_id() - 1);
    before_own = warp_id() == 0 ? op.identity() : previous;
    whole_tile = coopbench::shuffle(through, warp_count() - 1);
  }

  __device__ Accum aggregate() const { return whole_tile; }

  // Returns the carry into the next tile.
  __device__ Accum scan_and_store(Accum carry) const {
    const Accum into_own =
        RowReach(scan.rows, start, WARP_ITEMS, warp_id()).carry_out(scan.op, carry, before_own);
    carry =
        RowReach(scan.rows, start, WARP_ITEMS, warp_count()).carry_out(scan.op, carry, whole_tile);
    scan.scan_and_store(warp_start<Op>(start), own, into_own);
    return carry;
  }

private:
  const PrefixScan<Op> &scan;
  uint64_t start;
  WarpTileOf<Op> own;
  Accum before_own, whole_tile;
};

} // namespace coopbench
