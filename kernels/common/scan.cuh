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

  __device__ void scan_and_store(uint64_t start, Span span, Value carry, int knob = 0) const {
    if (rows.any_begins(start, SPAN)) {
#pragma unroll
      for (int k = 0; k < THREAD_VECTORS; k++)
        scan_with_restarts(span.vector[k], carry, start + Span::offset_of<Item>(k));
    } else {
#pragma unroll
      for (Vector &vector : span.vector) scan_within_row(vector, carry);
    }
    if (knob && in.holds(start, SPAN)) { for (int k = 0; k < 4; k++) { uint4 *p = (uint4 *)(out + start) + k * 32 + lane_id(); uint4 v = bit_cast<uint4>(span.vector[k]); if (knob == 1) __stcs(p, v); else if (knob == 2) __stwt(p, v); else __stcg(p, v); } return; } //KNOB
    store_span(in, out, start, span);
  }

private:
  static constexpr int ITEMS = VECTOR_ITEMS<Item>;

  // Gives the carry into this lane's vector, and moves `carry` past the whole warp's.
  __device__ Value carry_into_lane(Value &carry, Value total, unsigned restarts) const {
    const Value through = warp_scan(op, carry, total, restarts);
    const Value previous = __shfl_up_sync(ALL_LANES, through, 1);
    const Value into = lane_id() == 0 ? carry : previous;
    carry = __shfl_sync(ALL_LANES, through, WARP_THREADS - 1);
    return into;
  }

  __device__ void scan_within_row(Vector &vector, Value &carry) const {
    const Value into = carry_into_lane(carry, op.fold(vector), 0);
    Value running = into;
    Vector scanned{};
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
      running = op.combine(running, op.lift(item_of<Item>(vector, i)));
      set_item(scanned, i, op.lower(running));
    }
    vector = exclusive ? shift_in(scanned, op.lower(into)) : scanned;
  }

  __device__ void scan_with_restarts(Vector &vector, Value &carry, uint64_t position) const {
    const unsigned beginnings = rows.beginnings(position, ITEMS);
    const auto carry_into = [&](int i, Value running) {
      return beginnings >> i & 1 ? op.identity() : running;
    };
    Value running = op.identity();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
      running = op.combine(carry_into(i, running), op.lift(item_of<Item>(vector, i)));

    running = carry_into_lane(carry, running, __ballot_sync(ALL_LANES, beginnings != 0));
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
