// A block's tile, held in registers from the moment it is totalled until its carry is known.
#pragma once

#include "common/block.cuh"
#include "common/scan.cuh"

namespace coopbench {

template <class Op> __device__ unsigned tile_items() {
  return warp_count() * SPAN_ITEMS<ItemOf<Op>>;
}

template <class Op> __device__ uint64_t own_span_start(uint64_t tile_start) {
  return tile_start + (warp_id() * SPAN_ITEMS<ItemOf<Op>>);
}

template <class Op> class Tile {
  using Value = ValueOf<Op>;
  static constexpr unsigned SPAN = ScanJob<Op>::SPAN;

public:
  __device__ Tile(const ScanJob<Op> &job, uint64_t start)
      : Tile(job, start, job.load(own_span_start<Op>(start))) {}
  __device__ Tile(const ScanJob<Op> &job, uint64_t start, const Span &span)
      : job(job), start(start), span(span) {
    const Op &op = job.op;
    const Value totals =
        share_between_warps(op, job.span_total(own_span_start<Op>(start), span))[lane_id()];
    const Value through = job.scan_span_totals(start, totals);
    const Value previous = __shfl_sync(ALL_LANES, through, warp_id() - 1);
    before_span = warp_id() == 0 ? op.identity() : previous;
    whole_tile = __shfl_sync(ALL_LANES, through, warp_count() - 1);
  }

  __device__ Value total() const { return whole_tile; }

  // Returns the carry into the next tile.
  __device__ Value scan_and_store(Value carry) const {
    const Value into_span =
        Reach(job.rows, start, SPAN, warp_id()).after(job.op, carry, before_span);
    carry = Reach(job.rows, start, SPAN, warp_count()).after(job.op, carry, whole_tile);
    job.scan_and_store(own_span_start<Op>(start), span, into_span);
    return carry;
  }

private:
  const ScanJob<Op> &job;
  uint64_t start;
  Span span;
  Value before_span, whole_tile;
};

} // namespace coopbench
