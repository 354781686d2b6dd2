// The two things that every scan does to a span: total it, and scan it once its carry is known.
#pragma once

#include "common/launch.cuh"
#include "common/rows.cuh"
#include "common/span.cuh"

namespace coopbench {

template <class Op> struct ScanJob {
  using Item = ItemOf<Op>;
  using Value = ValueOf<Op>;
  static constexpr unsigned SPAN = SPAN_ITEMS<Item>;

  Op op;
  Frame<Item> in;
  Item *out; // the output's position 0
  Rows rows;
  bool exclusive;

  ScanJob(Op op, const Call &call)
      : op(op), in(call.buffers.in, call.problem.n),
        out(static_cast<Item *>(call.buffers.out) - in.begin), rows(call.problem, in.begin),
        exclusive(call.problem.algo == CB_EXCLUSIVE_SCAN) {}

  __device__ Span load(uint64_t start) const { return load_span(in, start, op.padding()); }

  // Every lane gets the total.
  __device__ Value span_total(uint64_t start, const Span &span) const {
    const unsigned skipped = rows.first_counted(start, start + SPAN) - start;
    return warp_fold(op, fold_span_share(op, span, skipped));
  }

  // Lane j gives the total of the tile's span j, and gets that of its spans up to and including j.
  __device__ Value scan_span_totals(uint64_t tile_start, Value total) const {
    const bool restarts = rows.column(tile_start + ((lane_id() + 1) * SPAN)) <= SPAN;
    return warp_scan(op, op.identity(), total, restarts);
  }

  __device__ void scan_and_store(uint64_t start, Span span, Value carry) const {
    if (rows.any_begins(start, SPAN)) {
#pragma unroll
      for (int k = 0; k < THREAD_VECTORS; k++)
        scan_with_restarts(span.vector[k], carry, start + Span::offset_of<Item>(k));
    } else {
      scan_within_row(span, carry);
    }
    store_span(in, out, start, span);
  }

private:
  static constexpr int ITEMS = VECTOR_ITEMS<Item>;

  __device__ void scan_within_row(Span &span, Value carry) const {
    Value through[THREAD_VECTORS];
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++) through[k] = op.fold(span.vector[k]);
    warp_scans(op, through);
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++) {
      const Value before = op.combine(carry, from_previous_lane(through[k], op.identity()));
      carry = op.combine(carry, from_last_lane(through[k]));
      span.vector[k] = scan_vector(span.vector[k], before);
    }
  }

  __device__ Vector scan_vector(const Vector &vector, Value before) const {
    Value running = before;
    Vector scanned{};
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
      running = op.combine(running, op.lift(item_of<Item>(vector, i)));
      set_item(scanned, i, op.lower(running));
    }
    return exclusive ? shift_in(scanned, op.lower(before)) : scanned;
  }

  // Also moves `carry` past the warp's 32 vectors.
  __device__ void scan_with_restarts(Vector &vector, Value &carry, uint64_t position) const {
    const unsigned beginnings = rows.beginnings(position, ITEMS);
    const auto carry_into = [&](int i, Value running) {
      return beginnings >> i & 1 ? op.identity() : running;
    };
    Value running = op.identity();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
      running = op.combine(carry_into(i, running), op.lift(item_of<Item>(vector, i)));

    const Value through = warp_scan(op, carry, running, beginnings != 0);
    running = from_previous_lane(through, carry);
    carry = from_last_lane(through);

    Vector scanned{};
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
      const Value before = carry_into(i, running);
      running = op.combine(before, op.lift(item_of<Item>(vector, i)));
      set_item(scanned, i, op.lower(exclusive ? before : running));
    }
    vector = scanned;
  }
};

} // namespace coopbench
