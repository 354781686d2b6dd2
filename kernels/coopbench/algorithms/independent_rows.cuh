// independent rows: no row spans blocks, so there is no grid to synchronise.
//
// A thread takes a tiny row from a tile in shared memory. A few lanes share a short row, so that a
// warp still reads whole sectors and no lane idles. A whole block shares a long one. The price is
// that a few long rows leave most SMs idle.
#pragma once

#include "coopbench/reduce.cuh"
#include "coopbench/warp_tile.cuh"

namespace coopbench {

template <class Op>
__global__ __launch_bounds__(SMALL_BLOCK) void reduce_tiny_rows(Op op, ViewOf<Op> in,
                                                                ReduceOutput<Op> out, uint64_t rows,
                                                                unsigned length,
                                                                unsigned tile_rows) {
  using Item = ItemOf<Op>;
  __shared__ Uninitialised<Vector<Item>[SMALL_BLOCK * THREAD_VECTORS]> storage;
  Item *tile = reinterpret_cast<Item *>(storage.get());
  const uint64_t first_row = uint64_t{blockIdx.x} * tile_rows;
  const unsigned count = min(uint64_t{tile_rows}, rows - first_row);
  const uint64_t first = in.begin + (first_row * length);
  const unsigned lead = first % Vector<Item>::ITEMS;
  const unsigned own = warp_id() * WarpTile<Item>::ITEMS;
  in.end = first + (count * length);
  load_warp_tile(in, first - lead + own, filler(op)).write(tile + own);
  __syncthreads();

  // Lanes whose rows start in the same bank start at different columns.
  const unsigned bytes = (length * sizeof(Item)) | LINE_BYTES;
  const unsigned skew = lane_id() * ((bytes & -bytes) / sizeof(Item)) / WARP_THREADS;
#pragma unroll 1
  for (unsigned row = threadIdx.x; row < count; row += SMALL_BLOCK) {
    const Item *items = tile + lead + (row * length);
    AccumOf<Op> aggregate = op.identity();
    unsigned column = Op::COMMUTATIVE ? skew : 0;
#pragma unroll 4
    for (unsigned i = 0; i < length; i++) {
      aggregate = op.combine(aggregate, ReducerOf<Op>::lift(op, items[column], column));
      if (++column == length) column = 0;
    }
    out[first_row + row] = op.finish(aggregate);
  }
}

template <class Op>
CB_KERNEL void reduce_short_rows(Reduction<Op> reduction, uint64_t rows, unsigned lanes) {
  const Op &op = reduction.op;
  const uint64_t thread = (uint64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  // Lanes past the last row repeat it, result and all, since the whole warp must shuffle.
  const uint64_t row = min(thread >> (__ffs(static_cast<int>(lanes)) - 1), rows - 1);
  const ThreadTeam team{threadIdx.x & (lanes - 1), lanes};
  const auto items = reduction.in + (row * reduction.row_length);
  const uint16_t length = reduction.row_length; // narrow arithmetic saves registers
  const auto aggregate =
      group_reduce(op, coopbench::thread_reduce(op, SplitArray(items, length), team), lanes);
  if (team.rank == 0) reduction.out[row] = op.finish(aggregate);
}

template <class Op> CB_REDUCE_KERNEL void reduce_long_rows(Reduction<Op> reduction) {
  const Op &op = reduction.op;
  const auto items = reduction.in + (blockIdx.x * reduction.row_length);
  const ThreadTeam team{threadIdx.x, blockDim.x};
  const auto aggregate = coopbench::block_reduce(
      op, coopbench::thread_reduce(op, SplitArray(items, reduction.row_length), team));
  if (threadIdx.x == 0) reduction.out[blockIdx.x] = op.finish(aggregate);
}

template <class Op> struct IndependentRowsReduce : NeedsNoPreparation {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    if (problem.steps > 1) return refuse(planning, "it reduces each row once");
    if constexpr (IS_PACKED<ItemOf<Op>>) {
      if (rows_are_tiny(problem)) {
        plan.block = SMALL_BLOCK;
        plan.grid = divide_up(problem.rows, tiny_rows_in_tile(problem));
        plan.row_lanes = 1;
        return load_kernels({reduce_tiny_rows<Op>});
      }
    }
    const RowShape shape = row_shape(problem);
    plan.block = shape.block;
    plan.grid = shape.grid;
    plan.row_lanes = shape.lanes;
    return load_kernels({reduce_short_rows<Op>, reduce_long_rows<Op>});
  }

  static int enqueue(const ReduceCall<Op> &call) {
    const ProblemShape &problem = call.problem;
    const unsigned lanes = call.plan.row_lanes;
    KernelLaunch launch(call, call.plan.grid);
    if constexpr (IS_PACKED<ItemOf<Op>>)
      if (rows_are_tiny(problem))
        return launch(reduce_tiny_rows<Op>, call.op, ViewOf<Op>(call.in, problem.n), call.out,
                      problem.rows, row_length(problem), tiny_rows_in_tile(problem));
    if (static_cast<int>(lanes) == call.plan.block)
      return launch(reduce_long_rows<Op>, Reduction(call));
    return launch(reduce_short_rows<Op>, Reduction(call), problem.rows, lanes);
  }
};

} // namespace coopbench
