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

public:
  __device__ Tile(const ScanJob<Op> &job, uint64_t start)
      : Tile(job, start, job.load(own_span_start<Op>(start))) {}
  __device__ Tile(const ScanJob<Op> &job, uint64_t start, const Span &span)
      : job(job), start(start), span(span),
        span_totals(share_between_warps(job.op, job.span_total(own_span_start<Op>(start), span))) {}

  __device__ Value carry_out(Value carry) const { return carry_past(warp_count(), carry); }
  __device__ Value total() const { return carry_out(job.op.identity()); }

  __device__ void scan_and_store(Value carry) const {
    job.scan_and_store(own_span_start<Op>(start), span, carry_past(warp_id(), carry));
  }

private:
  __device__ Value carry_past(unsigned spans, Value carry) const {
    return Reach(job.rows, start, ScanJob<Op>::SPAN, spans).carry_out(job.op, carry, span_totals);
  }

  const ScanJob<Op> &job;
  uint64_t start;
  Span span;
  Value span_totals; // lane j holds that of warp j
};

} // namespace coopbench
