// Where a scan's rows begin. The rows are equal, so a position alone tells how far back its row
// reaches, and no flags need to travel with the totals.
//
// The "total" of a span, tile or chunk counts only its items in the row that continues past its
// end. The carry into any position is then a plain fold of the totals within reach.
#pragma once

#include "common/warp.cuh"

namespace coopbench {

class Rows {
public:
  // The first row starts at position `begin`.
  Rows(const cb_problem &problem, uint64_t begin) {
    if (problem.segments == 1) return;
    length = problem.n / problem.segments;
    reciprocal = UINT64_MAX / length;
    shift = length - (begin % length);
  }

  // How many positions before this one are in its row.
  __device__ uint64_t column(uint64_t position) const {
    if (length == 0) return position;
    const uint64_t shifted = position + shift;
    const uint64_t remainder = shifted - (__umul64hi(shifted, reciprocal) * length);
    return remainder < length ? remainder : remainder - length;
  }

  // Where the items that count towards the total of [start, end) begin.
  __device__ uint64_t first_counted(uint64_t start, uint64_t end) const {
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
// Size must hold the length of them all; for spans and tiles, 32 bits do, and save registers.
template <class Size> class Reach {
public:
  __device__ Reach(const Rows &rows, uint64_t start, Size piece, unsigned count)
      : column(min(rows.column(start + (count * piece)), uint64_t{~Size{0}})), piece(piece),
        count(count) {}

  __device__ bool includes(unsigned index) const {
    return index < count && (count - 1 - index) * piece < column;
  }

  // Adds the carry into the first piece, if the row reaches that far, to the pieces' total.
  template <class Op>
  __device__ ValueOf<Op> after(const Op &op, ValueOf<Op> carry, ValueOf<Op> total) const {
    return count * piece < column ? op.combine(carry, total) : total;
  }

  // The carry out of the pieces, when lane j of the warp holds the total of piece j.
  template <class Op>
  __device__ ValueOf<Op> carry_out(const Op &op, ValueOf<Op> carry, ValueOf<Op> lane_total) const {
    return after(op, carry, warp_fold(op, includes(lane_id()) ? lane_total : op.identity()));
  }

private:
  Size column, piece;
  unsigned count;
};

} // namespace coopbench
