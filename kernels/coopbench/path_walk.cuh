// One warp's walk along a piece of a merge path. Adding an item is a step, and ending a row is
// ROW_STEPS of them, so row r ends at step offsets[r + 1] + ROW_STEPS * r.
#pragma once

#include "coopbench/reduce.cuh"
#include "coopbench/warp_tile.cuh"

namespace coopbench {

// Ending a row costs about as much as adding this many items.
constexpr int ROW_STEPS = 4;

// Indices count from the start of the array, until a row's result is written.
template <class Op> struct RaggedRows {
  Op op;
  ViewOf<Op> in;
  ReduceOutput<Op> out;
  RowOffsets offsets;
  uint64_t count;

  __device__ uint64_t first_step(uint64_t row) const { return offsets[row] + (ROW_STEPS * row); }

  __device__ void write(uint64_t row, AccumOf<Op> aggregate) const {
    if constexpr (Op::HAS_REDUCER)
      aggregate = ReducerOf<Op>::renumber(op, aggregate, -offsets[row]);
    out[row] = op.finish(aggregate);
  }

  // How many rows end before this step. A warp tries 32 places in each trip.
  __device__ uint64_t ended_before(uint64_t step) const {
    uint64_t low = 0;
    for (uint64_t high = count; low < high;) {
      const uint64_t stride = (high - low + WARP_THREADS - 1) / WARP_THREADS;
      const uint64_t row = low + ((lane_id() + 1) * stride) - 1;
      low += stride * __popc(__ballot_sync(
                          ALL_LANES, row < high && offsets[row + 1] + (ROW_STEPS * row) < step));
      high = min(high, low + stride - 1);
    }
    return low;
  }
};

// What is left of a piece, once the rows that lie inside it are written.
template <class Accum> struct LooseEnds {
  static constexpr uint64_t NO_ROW = UINT64_MAX;
  uint64_t head_row; // the first row to end in the piece
  Accum head, tail;  // of the items before that end, and of those after the last
};

template <class Op> class PathWalk {
  using Item = ItemOf<Op>;
  using Accum = AccumOf<Op>;
  using Reducer = ReducerOf<Op>;
  // A window is the items and the rows that the warp takes together. A lane's items are neighbours.
  static constexpr int LANE_ITEMS = sizeof(Item) <= 4 ? 16 : IS_PACKED<Item> ? 8 : 4;
  static constexpr int LANE_VECTORS = LANE_ITEMS / Vector<Item>::ITEMS;
  static constexpr int LANE_ROWS = sizeof(Accum) <= 32 ? 4 : 1;
  static constexpr int WINDOW_ITEMS = LANE_ITEMS * WARP_THREADS;
  static constexpr int WINDOW_ROWS = LANE_ROWS * WARP_THREADS;

  // For each item, 1 + the window's row that ends with it, or 0.
  struct alignas(LANE_ITEMS) Marks {
    uint32_t word[LANE_ITEMS / 4];
    __device__ unsigned of(int i) const { return word[i / 4] >> (8 * (i % 4)) & 0xFF; }
  };

public:
  struct Shared {
    Marks marks[WARP_THREADS];
    Accum marked[WINDOW_ROWS + 2]; // the last takes the items that come before the walk
    LooseEnds<Accum> ends;
  };

  __device__ PathWalk(const RaggedRows<Op> &rows, Shared &shared, uint64_t first_step,
                      uint64_t end_step)
      : rows(rows), op(rows.op), shared(shared), end_step(end_step),
        row(rows.ended_before(first_step)), row_end(end_of(row)),
        index(max(rows.first_step(row), first_step) - (ROW_STEPS * row)) {}

  // Leaves the loose ends in shared memory.
  __device__ void run() {
    shared.marks[lane_id()] = {};
    if (lane_id() == 0) shared.ends.head_row = LooseEnds<Accum>::NO_ROW;
    __syncwarp();
    while (steps_left() > 0) {
      const unsigned in_row = min(row_end - index, uint64_t{static_cast<unsigned>(steps_left())});
      if (in_row >= WINDOW_ITEMS)
        stream(in_row);
      else
        take_window();
    }
    if (lane_id() == 0) shared.ends.tail = carry;
    __syncwarp();
  }

private:
  __device__ int steps_left() const {
    return static_cast<int>(end_step - (ROW_STEPS * row) - index);
  }
  __device__ uint64_t end_of(uint64_t number) const {
    return rows.offsets[min(number + 1, rows.count)];
  }

  // One lane calls it.
  __device__ void end_row(uint64_t number, Accum aggregate, bool is_head) const {
    if (!is_head) return rows.write(number, aggregate);
    shared.ends.head_row = number;
    shared.ends.head = aggregate;
  }

  // Within a long row, the warp reads as a flat reduction does.
  __device__ void stream(unsigned count) {
    const uint64_t next_end = end_of(row + 1);
    const SplitArray items(rows.in.origin + rows.in.begin + index, count, LINE_BYTES);
    const Accum partial = coopbench::thread_reduce(op, items, ThreadTeam{lane_id(), WARP_THREADS});
    carry = op.combine(carry, Reducer::renumber(op, coopbench::warp_reduce(op, partial), index));
    index += count;
    if (steps_left() == 0) return;
    if (lane_id() == 0) end_row(row, carry, in_head);
    carry = op.identity();
    in_head = false;
    row++;
    row_end = next_end;
  }

  __device__ void load_items(uint64_t at, bool wanted,
                             Vector<Item> (&vectors)[LANE_VECTORS]) const {
    constexpr int ITEMS = Vector<Item>::ITEMS;
    const ViewOf<Op> &in = rows.in;
    if (wanted && in.holds(at, LANE_ITEMS)) {
#pragma unroll
      for (int k = 0; k < LANE_VECTORS; k++)
        vectors[k] = coopbench::load_vector(in.origin + at + (k * ITEMS));
      return;
    }
#pragma unroll
    for (int k = 0; k < LANE_VECTORS; k++) {
      vectors[k] = {};
      if (!wanted) continue;
#pragma unroll 1
      for (int i = ((k + 1) * ITEMS) - 1; i >= k * ITEMS; i--)
        vectors[k] = vectors[k].shifted(in.holds(at + i) ? in.origin[at + i] : Item{});
    }
  }

  // Leaves in `marked` the aggregate of each run of items that ends with a mark.
  __device__ void reduce_marked(const Vector<Item> (&vectors)[LANE_VECTORS], uint64_t first) const {
    constexpr int ITEMS = Vector<Item>::ITEMS;
    const Marks marks = shared.marks[lane_id()];
    shared.marks[lane_id()] = {};
    Accum running = op.identity();
#pragma unroll
    for (int i = 0; i < LANE_ITEMS; i++) {
      running =
          op.combine(running, Reducer::lift(op, vectors[i / ITEMS].item(i % ITEMS), first + i));
      if (!marks.of(i)) continue;
      shared.marked[marks.of(i)] = running;
      running = op.identity();
    }
    uint32_t word = 0;
#pragma unroll
    for (const uint32_t next : marks.word) word = word ? word : next;
    const Accum through = coopbench::warp_scan(op, op.identity(), running, word != 0);
    const Accum before = from_previous_lane(through, op.identity());
    if (!word) return;
    Accum &earliest = shared.marked[word >> ((__ffs(static_cast<int>(word)) - 1) & 24) & 0xFF];
    earliest = op.combine(before, earliest);
  }

  // Ends the rows that end within the window, and carries the one after them as far as it reaches.
  // Places count from the window's first item, which is aligned.
  __device__ void take_window() {
    const int lead = (rows.in.begin + index) % LANE_ITEMS;
    const uint64_t first = index - lead;
    const int steps = steps_left() + lead;
    const int own = lane_id() * LANE_ITEMS;
    Vector<Item> vectors[LANE_VECTORS];
    load_items(rows.in.begin + first + own, own < steps, vectors);
    int stops[LANE_ROWS];
#pragma unroll
    for (int k = 0; k < LANE_ROWS; k++)
      stops[k] = min(end_of(row + slot(k)) - first, uint64_t{WINDOW_ITEMS + 1});

    auto *marks = reinterpret_cast<uint8_t *>(shared.marks);
    if (lane_id() == 0 && lead > 0) marks[lead - 1] = WINDOW_ROWS + 1;
    int ended = 0;
    int stop = lead;
    unsigned filled = 0; // bit k is set if this lane's row k has items here
#pragma unroll
    for (int k = 0; k < LANE_ROWS; k++) {
      if (ended < k * WARP_THREADS) break;
      const int reach = steps - (ROW_STEPS * slot(k));
      const bool ends = stops[k] <= WINDOW_ITEMS && stops[k] < reach;
      ended += __popc(__ballot_sync(ALL_LANES, ends && slot(k) < WINDOW_ROWS - 1));
      const int own_stop = min(min(stops[k], WINDOW_ITEMS), reach);
      if (from_previous_lane(own_stop, stop) < own_stop && slot(k) <= ended) {
        marks[own_stop - 1] = slot(k) + 1;
        filled |= 1U << k;
      }
      stop = coopbench::shuffle(own_stop, min(ended - (k * WARP_THREADS), WARP_THREADS - 1));
    }
    __syncwarp();
    reduce_marked(vectors, first + own);
    __syncwarp();

#pragma unroll
    for (int k = 0; k < LANE_ROWS; k++) {
      if (ended < k * WARP_THREADS) break;
      Accum aggregate = filled >> k & 1 ? shared.marked[slot(k) + 1] : op.identity();
      if (slot(k) == 0) aggregate = op.combine(carry, aggregate);
      if (slot(k) < ended) end_row(row + slot(k), aggregate, in_head && slot(k) == 0);
      carry = coopbench::shuffle(aggregate, ended % WARP_THREADS);
    }
    in_head &= ended == 0;
    row += ended;
    row_end = end_of(row);
    index = first + stop;
  }

  // The number within the window of this lane's row k.
  static __device__ int slot(int k) { return (k * WARP_THREADS) + static_cast<int>(lane_id()); }

  const RaggedRows<Op> &rows;
  const Op &op;
  Shared &shared;
  uint64_t end_step;
  uint64_t row, row_end;       // the next to end, and where
  uint64_t index;              // the next to add
  Accum carry = op.identity(); // of that row, within this piece
  bool in_head = true;         // no row has ended yet
};

} // namespace coopbench
