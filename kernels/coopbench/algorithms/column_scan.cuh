// column scan: a single-pass scan along any axis but the last, under a plain launch.
//
// Each block draws a ticket for a tile, holds it in shared memory, and exchanges an aggregate for
// each of its columns with the tiles above it (see column_carries.cuh). The price is a tile that
// waits for the slowest of those and a few trips to L2, and loads and stores of single items.
#pragma once

#include "coopbench/column_carries.cuh"
#include "coopbench/column_tile.cuh"
#include "coopbench/shaped_call.cuh"
#include "coopbench/short_columns.cuh"

namespace coopbench {

// Turing's SM has too few threads for three blocks, and other sizes need more registers.
template <class Op> constexpr int resident_column_scans() {
#if __CUDA_ARCH__ != 750
  if (sizeof(AccumOf<Op>) == 4 && sizeof(ItemOf<Op>) == 4) return COLUMN_SCAN_BLOCKS_PER_SM;
#endif
  return 2;
}

// The scratch holds the ticket counter, and a status for each column of each tile.
template <class Op, class Input>
__global__ __launch_bounds__(COLUMN_SCAN_BLOCK, resident_column_scans<Op>()) void scan_columns(
    Op op, Input in, ScanOutput<Op> out, Columns columns, StatusScratch<Op> scratch, bool exclusive,
    bool reverse, unsigned lookahead) {
  using Item = ItemOf<Op>;
  using Accum = AccumOf<Op>;
  __shared__ Uninitialised<Accum[COLUMN_SCAN_BLOCK]> shared;
  const bool exchanges = columns.parts > 1;

  Ticket ticket{blockIdx.x, 0};
  if (exchanges) {
    if (warp_id() == 0)
      ticket = accept_ticket(scratch.counters, draw_ticket(scratch.counters), gridDim.x);
    ticket = from_first_thread(ticket);
  }
  // Each stage works the thread's place out afresh, as keeping it would spill.
  const auto find_place = [&] { return ColumnThread(columns, opaque(ticket.index)); };
  const auto carries = [&](const ColumnThread &me) {
    return ColumnCarries<Op>(op, columns, me, scratch.values, ticket, shared.get());
  };

  ColumnThread me = find_place();
  if (exchanges) carries(me).prefetch_own();
  in.visit([&](auto items) { ColumnTile<Item>(columns, me, reverse).load(items); });
  __syncthreads();

  // That tile's block is about to start. This keeps DRAM busy while blocks wait for their carries.
  if (lookahead > 0 && ticket.index + lookahead < gridDim.x) {
    const ColumnThread later(columns, ticket.index + lookahead);
    in.visit([&](auto items) {
      if constexpr (std::is_pointer_v<decltype(items)>)
        ColumnTile<Item>(columns, later, reverse).prefetch_whole_lines(items);
    });
  }

  me = find_place();
  AccumOf<Op> running = op.identity();
  ColumnTile<Item>(columns, me, reverse).for_each_in_run([&](Item item) {
    running = op.combine(running, op.lift(item));
  });
  const Accum through = scan_lanes(op, columns, me.lane, running, shared.get());
  running = me.lane > 0 ? shared.get()[threadIdx.x - columns.width] : op.identity();
  if (exchanges) running = op.combine(carries(me).exchange(through), running);

  me = find_place();
  const ColumnTile<Item> tile(columns, me, reverse);
  const auto scan = [&](Item item) {
    const Accum before = running;
    running = op.combine(running, op.lift(item));
    return op.lower(exclusive ? before : running);
  };
  // A strip's lines are wide, and its stores would be no better aligned by way of the tile.
  if constexpr (std::is_same_v<ScanOutput<Op>, Item *>) {
    if (columns.strips == 1) {
      tile.for_each_in_run([&](Item &item) { item = scan(item); });
      __syncthreads();
      return tile.store_whole_lines(out);
    }
  }
  const uint64_t position = me.first + (me.lane * columns.each);
  ScanOutput<Op> to = out + me.index(columns, reverse ? columns.length - 1 - position : position);
  tile.for_each_in_run([&](Item item) {
    to[0] = scan(item);
    to += static_cast<int64_t>(reverse ? -columns.stride : columns.stride);
  });
}

template <class Op, class Input>
__global__
__launch_bounds__(SMALL_BLOCK) void scan_short_columns(Op op, Input in, ScanOutput<Op> out,
                                                       ShortColumns columns, bool exclusive) {
  in.visit([&](auto items) {
    AccumOf<Op> running[THREAD_COLUMNS];
    for (auto &value : running) value = op.identity();
    columns.walk(items, [&](int k, unsigned, uint64_t index, auto item) {
      const AccumOf<Op> before = running[k];
      running[k] = op.combine(before, op.lift(coopbench::convert<ItemOf<Op>>(item)));
      out[index] = op.lower(exclusive ? before : running[k]);
    });
  });
}

template <class Op, class Input = StoredLike<InputOf<Op>>> struct ColumnScan : NeedsZeroedScratch {
  using Item = ItemOf<Op>;

  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    if (scans_short_columns(problem))
      return plan_short_columns(planning, scan_short_columns<Op, Input>);
    size_t budget = 0;
    CB_TRY(shared_budget(scan_columns<Op, Input>, COLUMN_SCAN_BLOCKS_PER_SM, budget));
    const uint64_t fitting = std::min<uint64_t>(budget, COLUMN_TILE_BYTES) / sizeof(Item);
    if (fitting < COLUMN_SCAN_BLOCK)
      return refuse(planning, "a tile does not fit %zu bytes of shared memory", budget);
    CB_TRY(plan_columns(planning, column_scan_shape(problem, gpu, fitting)));
    if (plan.columns.parts > 1)
      plan.scratch_bytes =
          StatusScratch<Op>::bytes(TICKET_COUNTERS, size_t{plan.columns.width} * plan.grid);
    return cudaSuccess;
  }

  static int enqueue(const ShapedScanCall<Op, Input> &call) {
    KernelLaunch launch(call, call.plan.grid);
    if (scans_short_columns(call.problem))
      return launch(scan_short_columns<Op, Input>, call.op, call.in, call.out,
                    ShortColumns(call.problem, call.reverse), call.exclusive);
    const ColumnShape &shape = call.plan.columns;
    return launch.shared(sizeof(Item) * shape.threads() * shape.each)(
        scan_columns<Op, Input>, call.op, call.in, call.out, Columns(call.problem, shape),
        StatusScratch<Op>(call, TICKET_COUNTERS), call.exclusive, call.reverse, shape.lookahead);
  }
};

} // namespace coopbench
