// Kernels for blocks that run at the same time and wait for one another's partials. They are
// written once for grid-sync, mailbox and cluster, which differ in their exchange.
//
// An exchange is one block's view of its row of the grid. It works in rounds, which count from 0.
// Every thread of the block calls these, and a block barrier comes before each `publish`:
//
//   void publish(round, partial)        offers this block's partial
//   Accum reduce(round, count, wanted)  the aggregate of the blocks i < count for which wanted(i)
//   Accum reduce_all(round)             the aggregate of all the blocks
//
// CooperativeReduce also needs a constructor from the operator and a `Storage` in the scratch, and
// the host functions `scratch_bytes(grid)` and `storage(call)`.
#pragma once

#include "coopbench/chunk.cuh"

namespace coopbench {

// Each round gives every block a tile, which it holds in registers during the exchange. DRAM idles
// meanwhile, so this is best when one round is enough.
template <class Op, class Exchange>
__device__ void scan_in_rounds(const PrefixScan<Op> &scan, Exchange &exchange) {
  const unsigned tile_size = tile_items<Op>();
  AccumOf<Op> carry = scan.op.identity();
  unsigned round = 0;
  for (uint64_t start = 0; start < scan.in.end; start += gridDim.x * tile_size, round++) {
    const BlockTile<Op> tile(scan, start + (blockIdx.x * tile_size));
    exchange.publish(round, tile.aggregate());
    const auto carry_past = [&](unsigned tiles) {
      const RowReach reach(scan.rows, start, tile_size, tiles);
      const auto in_reach = [&](unsigned i) { return reach.includes(i); };
      return reach.carry_out(scan.op, carry, exchange.reduce(round, tiles, in_reach));
    };
    const auto into_tile = carry_past(blockIdx.x);
    if (start + (gridDim.x * tile_size) < scan.in.end) carry = carry_past(gridDim.x);
    tile.scan_and_store(into_tile);
  }
}

template <class Op, class Exchange>
CB_REDUCE_KERNEL void cooperative_reduce(Reduction<Op> reduction,
                                         typename Exchange::Storage storage) {
  Exchange exchange(reduction.op, storage);
  const auto partial = reduction.reduce_part();
  if (gridDim.x == 1) return reduction.write_result(partial);
  exchange.publish(0, partial);
  if (blockIdx.x == 0) reduction.write_result(exchange.reduce_all(0));
}

// Dependent reductions of one row, as the kernel that runs them all sees them.
template <class Op> struct SteppedReduction {
  static_assert(Op::COMMUTATIVE,
                "steps in one kernel reorder the items: the operator must be COMMUTATIVE");

  Op op;
  AlignedView<ItemOf<Op>> in;
  ResultOf<Op> *out;
  uint64_t chunk;
  unsigned kept, steps;

  explicit SteppedReduction(const ReduceCall<Op> &call)
      : op(call.op), in(call.in, call.problem.n), out(call.out), chunk(chunk_items(call)),
        kept(call.plan.shared_tiles), steps(call.problem.steps) {}

  // Where a tile of this block's chunk starts.
  __device__ uint64_t tile_start(unsigned tile) const {
    return (blockIdx.x * chunk) + (tile * tile_items<Op>());
  }

  __device__ void keep_tiles() const {
    for (unsigned tile = 0; tile < kept; tile++)
      load_warp_tile(in, warp_start<Op>(tile_start(tile)), filler(op))
          .write(kept_warp_tile<Op>(tile));
  }

  // Every thread gets the block's partial.
  __device__ AccumOf<Op> reduce_chunk(const Op &step_op) const {
    auto partial = reduce_positions(step_op, in, tile_start(kept), tile_start(0) + chunk);
    // Stepping a pointer keeps the address arithmetic out of this loop, which is most of a step.
    const VectorOf<Op> *stored = kept_warp_tile<Op>(0);
    for (unsigned tile = 0; tile < kept; tile++, stored += blockDim.x * THREAD_VECTORS) {
      const auto own = WarpTileOf<Op>::read(stored);
      const uint64_t start = warp_start<Op>(tile_start(tile));
      const unsigned from = Op::HAS_PADDING ? 0 : own.items_before(in.begin, start);
      const unsigned to = Op::HAS_PADDING ? own.ITEMS : own.items_before(in.end, start);
      partial = op.combine(partial, reduce_lane_items(step_op, own, from, to));
    }
    return block_reduce(op, partial);
  }
};

// Every block reduces the partials for itself, which saves a second exchange to share the result.
// Unless it is told that one block is enough for an SM, ptxas may spill to make room for two.
template <class Op, class Exchange>
__global__ __launch_bounds__(MAX_BLOCK_THREADS,
                             1) void cooperative_steps(SteppedReduction<Op> reduction,
                                                       typename Exchange::Storage storage) {
  Exchange exchange(reduction.op, storage);
  reduction.keep_tiles();
  Op step_op = reduction.op;
  for (unsigned step = 0; step < reduction.steps; step++) {
    auto aggregate = reduction.reduce_chunk(step_op);
    if (gridDim.x > 1) {
      exchange.publish(step, aggregate);
      aggregate = exchange.reduce_all(step);
    }
    const ResultOf<Op> result = reduction.op.finish(aggregate);
    if (blockIdx.x == 0 && threadIdx.x == 0) reduction.out[step] = result;
    step_op.follow(result, step + 1);
  }
}

// The `plan` and `enqueue` of a reduction in one cooperative launch, with all its steps.
template <class Op, class Exchange> struct CooperativeReduce {
  // `most_blocks` limits the grid of a single step, unless the problem asks for a grid.
  static int plan(Planning &planning, unsigned most_blocks = INT32_MAX) {
    auto &[problem, gpu, plan, refusal] = planning;
    if (problem.steps == 1) {
      unsigned resident = 0;
      plan.block = block_for(problem, row_view_bytes(problem));
      CB_TRY(co_resident_blocks(planning, cooperative_reduce<Op, Exchange>, 0, resident));
      plan.grid = reduce_grid_for(problem, plan.block, std::min(resident, most_blocks));
    } else if constexpr (Op::HAS_STEPS) {
      const GridLimit shape = steps_shape(problem, gpu);
      plan.block = shape.block;
      CB_TRY(
          plan_resident_chunks<Op>(planning, cooperative_steps<Op, Exchange>, shape.most_blocks));
    } else {
      return refuse(planning, "the operator has no steps");
    }
    plan.scratch_bytes = Exchange::scratch_bytes(plan.grid);
    return cudaSuccess;
  }

  static int enqueue(const ReduceCall<Op> &call) {
    auto launch = KernelLaunch(call, call.grid()).cooperative().shared(kept_bytes<Op>(call.plan));
    if constexpr (Op::HAS_STEPS)
      if (call.problem.steps > 1)
        return launch(cooperative_steps<Op, Exchange>, SteppedReduction(call),
                      Exchange::storage(call));
    return launch(cooperative_reduce<Op, Exchange>, Reduction(call), Exchange::storage(call));
  }
};

} // namespace coopbench
