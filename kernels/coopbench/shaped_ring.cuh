// The ring of ring.cuh, for tiles that may be mirrored, hold narrower items than the output, or
// have rows that begin anywhere.
//
// Positions count in the scan's own direction, and places in memory's. A warp tile of stored items
// converts to one or more parts, each a warp tile of the output. A position does not tell how far
// back a ragged row reaches, so each aggregate says whether a row began within it.
#pragma once

#include "coopbench/ring.cuh"
#include "coopbench/shaped_call.cuh"

namespace coopbench::ring {

// Some items' aggregate from the last beginning of a row among them, if there is one.
template <class Accum> struct Segment {
  Accum value;
  uint32_t restarted;
};

template <class Op> struct Segmented : Operator<Segment<AccumOf<Op>>> {
  using Accum = Segment<AccumOf<Op>>;
  Op op;

  __device__ Accum identity() const { return {op.identity(), false}; }
  __device__ Accum combine(Accum a, Accum b) const {
    return {b.restarted ? b.value : op.combine(a.value, b.value), a.restarted | b.restarted};
  }
};

// Where rows begin in one lane's vectors of a part.
template <int ITEMS> struct Beginnings {
  using Word = std::conditional_t<ITEMS * THREAD_VECTORS <= 32, uint32_t, uint64_t>;
  static constexpr unsigned OF_VECTOR = (1U << ITEMS) - 1;
  Word bits = 0;

  __device__ void set(int k, unsigned of_vector) {
    bits |= Word{of_vector & OF_VECTOR} << (ITEMS * k);
  }
  __device__ unsigned of(int k) const { return bits >> (ITEMS * k) & OF_VECTOR; }
  __device__ bool any_in_warp() const { return __any_sync(ALL_LANES, bits != 0); }
};

// The positions of all the tiles.
inline uint64_t ring_positions(const ProblemShape &problem, int block) {
  return tile_count(problem, block) * warp_tiles_in(block) * WARP_TILE_BYTES / problem.item_bytes;
}

template <class Op, class Input> struct ShapedRing {
  using Call = ShapedScanCall<Op, Input>;
  using CarryOp = Segmented<Op>;
  using Accum = AccumOf<CarryOp>;
  using Item = ItemOf<Op>;
  using Raw = typename Input::Raw;
  using RawInput = decltype(cuda::std::declval<Input>().raw());
  using Part = WarpTile<Item>;
  static constexpr int ITEMS = Vector<Item>::ITEMS;
  // A smaller block leaves each thread more registers: 64, 72 or 80. Blackwell's code needs more.
#if __CUDA_ARCH__ >= 1000
  static constexpr int NUMBERS_BLOCK = sizeof(Item) == 4 ? 1024 : 768;
#else
  static constexpr int NUMBERS_BLOCK = sizeof(Item) == 4 || std::is_same_v<Item, uint64_t> ? 1024
                                       : sizeof(Item) > 1                                  ? 896
                                                                                           : 768;
#endif
  static constexpr int LARGEST_BLOCK = IS_PLANAR<Item> ? PLANAR_BLOCK : NUMBERS_BLOCK;

  CarryOp segmented;
  Input in;
  AlignedView<Raw, RawInput> raw;
  AlignedView<Item> view; // of the output, in the input's places
  ScanOutput<Op> out;     // at place 0
  uint64_t positions;
  EqualRows rows;
  uint32_t *flags = nullptr; // of ragged rows: see row_flags.cuh
  bool exclusive, reverse;
  StatusScratch<CarryOp> scratch;
  unsigned warp_tiles, stages, converted_parts;

  ShapedRing(const Call &call, size_t counters)
      : segmented{{}, call.op}, in(call.in),
        raw(in.raw(), call.problem.n * in.item_bytes() / sizeof(Raw)),
        view(nullptr, raw.begin * sizeof(Raw) / in.item_bytes(),
             raw.end * sizeof(Raw) / in.item_bytes()),
        out(call.out - view.begin), positions(ring_positions(call.problem, call.plan.block)),
        exclusive(call.exclusive), reverse(call.reverse), scratch(call, counters),
        warp_tiles(warp_tiles_in(call.plan.block)), stages(call.plan.shared_tiles),
        converted_parts(sizeof(Item) / in.item_bytes()) {
    // Whatever lies before the array counts as an earlier row.
    const uint64_t first = reverse ? positions - view.end : view.begin;
    if (!call.problem.ragged && (call.problem.rows > 1 || first > 0))
      rows = EqualRows(row_length(call.problem), first);
  }

  __device__ const CarryOp &carry_op() const { return segmented; }
  __device__ EqualRows carry_rows() const { return {}; }
  __device__ unsigned tile_size() const { return warp_tiles * warp_items(); }

  __device__ void prefetch_tile(uint64_t start) const {
    if (comes_by_copy(start)) prefetch_warp_tiles(source(start), warp_tiles);
  }

  __device__ void load(RingStage<Accum> &stage, Turn turn, uint64_t start) const {
    if (comes_by_copy(start))
      stage.loaded.arrive_and_copy(ring_warp_tile<Raw>(turn.slot * warp_tiles), source(start),
                                   warp_tiles);
    else
      stage.pass_without_copy();
    const unsigned line = lane_id() * LINE_BYTES * 8;
    if (flags && line < tile_size() + (LINE_BYTES * 8))
      prefetch(flags + ((start + min(line, tile_size() - 1)) / 32));
  }

  __device__ void reduce(RingStage<Accum> &stage, Turn turn, uint64_t start, unsigned own) const {
    const uint64_t own_start = start + (own * warp_items());
    if (!comes_by_copy(start)) {
      load_warp_tile(raw, raw_place(own_start, warp_items()), Raw{}).write(stored(turn, own));
      order_before_copies();
      __syncwarp();
    }
    if (flags) wait_for_previous_kernel();
    Accum aggregate = segmented.identity();
#pragma unroll 1
    for (unsigned part = 0; part < parts(); part++) {
      const auto beginnings = find_beginnings(own_start + (part * Part::ITEMS), false);
      aggregate = segmented.combine(aggregate, reduce_part(read(turn, own, part), beginnings));
    }
    if (Op::COMMUTATIVE) aggregate.value = coopbench::warp_reduce(segmented.op, aggregate.value);
    if (lane_id() == 0) stage.aggregates[own] = aggregate;
    stage.reduced.arrive();
  }

  template <class Send>
  __device__ void publish(RingStage<Accum> &stage, uint64_t, Send send) const {
    Accum through[] = {lane_id() < warp_tiles ? stage.aggregates[lane_id()] : segmented.identity()};
    warp_scans(segmented, through);
    stage.publish(through[0], segmented.identity(), warp_tiles, send);
  }

  template <class IntoTile>
  __device__ void scan_and_store(RingStage<Accum> &stage, Turn turn, uint64_t start, unsigned own,
                                 IntoTile into_tile) const {
    AccumOf<Op> carry = segmented.combine(into_tile(), stage.aggregates[own]).value;
    start += opaque(own) * warp_items();
#pragma unroll 1
    for (unsigned part = 0; part < parts(); part++, start += Part::ITEMS) {
      const auto beginnings = find_beginnings(start, true);
      const Part tile = read(turn, own, part);
      if (part == parts() - 1) stage.release();
      ScannedTile<Op> scanned = scan_part(tile, beginnings, carry);
      mirror(scanned);
      store_warp_tile(view, out, place(start, Part::ITEMS), scanned,
                      reverse ? WARP_THREADS - 1 - (2 * static_cast<int>(lane())) : 0);
    }
  }

private:
  // Or the compiler would keep all that follows from it in registers, from one tile to the next.
  static __device__ unsigned lane() { return opaque(lane_id()); }

  __device__ unsigned parts() const {
    return std::is_same_v<Input, StoredLike<InputOf<Op>>> ? 1 : converted_parts;
  }
  __device__ unsigned warp_items() const { return parts() * Part::ITEMS; }

  // The first place of `count` positions.
  __device__ uint64_t place(uint64_t start, unsigned count) const {
    return reverse ? positions - start - count : start;
  }
  __device__ uint64_t raw_place(uint64_t start, unsigned count) const {
    return place(start, count) * (in.item_bytes() / unsigned{sizeof(Raw)});
  }
  __device__ RawInput source(uint64_t start) const {
    return raw.origin + raw_place(start, tile_size());
  }
  __device__ bool comes_by_copy(uint64_t start) const {
    return HAS_ASYNC_COPY && is_copyable(raw.origin) && start < positions &&
           view.holds(place(start, tile_size()), tile_size());
  }
  __device__ void *stored(Turn turn, unsigned own) const {
    return ring_warp_tile<Raw>((turn.slot * warp_tiles) +
                               (reverse ? warp_tiles - 1 - opaque(own) : own));
  }

  // The lane whose places this one reads and writes.
  __device__ unsigned placed_lane() const { return reverse ? WARP_THREADS - 1 - lane() : lane(); }
  template <class Tile> __device__ void mirror(Tile &tile) const {
    if (!reverse) return;
    const Tile before = tile;
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      tile.vector[k] = before.vector[THREAD_VECTORS - 1 - k].reversed();
  }

  __device__ Part read(Turn turn, unsigned own, unsigned part) const {
    const unsigned first = (reverse ? parts() - 1 - part : part) * Part::ITEMS;
    Part tile;
    in.visit([&](auto typed) {
      if constexpr (std::is_pointer_v<decltype(typed)>) {
        const auto *items =
            static_cast<decltype(typed)>(stored(turn, own)) + first + (placed_lane() * ITEMS);
#pragma unroll
        for (int k = 0; k < THREAD_VECTORS; k++)
          tile.vector[k] = load_converted<Item>(items + (k * WARP_THREADS * ITEMS));
      } else {
        tile = Part::read(stored(turn, own), placed_lane());
      }
    });
    mirror(tile);
    return tile;
  }

  __device__ Beginnings<ITEMS> find_beginnings(uint64_t start, bool clears) const {
    Beginnings<ITEMS> found;
    if (flags) {
      uint32_t *words = flags + (start / 32);
      const unsigned at = lane() * ITEMS;
#pragma unroll
      for (int k = 0; k < THREAD_VECTORS; k++)
        found.set(k, (words + (at / 32))[k * ITEMS] >> at % 32);
      if (clears && found.any_in_warp()) {
        __syncwarp();
        for (unsigned i = lane(); i < Part::ITEMS / 32; i += WARP_THREADS) words[i] = 0;
      }
    } else if (rows.any_begins(start, Part::ITEMS)) {
#pragma unroll
      for (int k = 0; k < THREAD_VECTORS; k++)
        found.set(k, rows.beginnings(start + (((k * WARP_THREADS) + lane()) * ITEMS), ITEMS));
    }
    return found;
  }

  // A commutative operator's lanes each keep a partial of their own.
  __device__ Accum reduce_part(const Part &tile, Beginnings<ITEMS> beginnings) const {
    const bool restarts = beginnings.any_in_warp();
    unsigned from = 0;
    if (restarts) {
      const int last = 63 - __clzll(static_cast<long long>(beginnings.bits));
      if (last >= 0) from = Part::item_offset(last / ITEMS) + (last % ITEMS);
      from = coopbench::warp_reduce(Greatest{}, from);
    }
    if constexpr (Op::COMMUTATIVE)
      return {reduce_lane_items(segmented.op, tile, from), restarts};
    else
      return {reduce_warp_tile(segmented.op, tile, from), restarts};
  }

  __device__ ScannedTile<Op> scan_part(const Part &tile, Beginnings<ITEMS> beginnings,
                                       AccumOf<Op> &carry) const {
    const Op &op = segmented.op;
    return scan_warp_tile(
        op, tile, carry, exclusive, beginnings.any_in_warp(),
        [&](int k) { return beginnings.of(k); },
        [&](auto use) { carry = find_vector_carries(op, tile, carry, use); });
  }

  struct Greatest : Operator<unsigned> {
    static constexpr bool COMMUTATIVE = true;
    __device__ unsigned combine(unsigned a, unsigned b) const { return max(a, b); }
  };
};

} // namespace coopbench::ring
