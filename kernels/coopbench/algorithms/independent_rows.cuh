// independent rows: no row spans blocks, so there is no grid to synchronise.
//
// A few lanes share a short row, so that a warp still reads whole sectors and no lane idles. A
// whole block shares a long one. The price is that a few long rows leave most SMs idle.
#pragma once

#include "coopbench/reduce.cuh"

namespace coopbench {

template <class Op>
CB_KERNEL void reduce_short_rows(Reduction<Op> reduction, uint64_t rows, unsigned lanes) {
  const Op &op = reduction.op;
  const uint64_t thread = (uint64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  // Lanes past the last row repeat it, result and all, since the whole warp must shuffle.
  const uint64_t row = min(thread >> (__ffs(static_cast<int>(lanes)) - 1), rows - 1);
  const ThreadTeam team{threadIdx.x & (lanes - 1), lanes};
  const auto *items = reduction.in + (row * reduction.row_length);
  const uint16_t length = reduction.row_length; // narrow arithmetic saves registers
  const auto aggregate =
      group_reduce(op, thread_reduce(op, SplitArray(items, length), team), lanes);
  if (team.rank == 0) reduction.out[row] = op.finish(aggregate);
}

template <class Op> CB_REDUCE_KERNEL void reduce_long_rows(Reduction<Op> reduction) {
  const Op &op = reduction.op;
  const auto *items = reduction.in + (blockIdx.x * reduction.row_length);
  const ThreadTeam team{threadIdx.x, blockDim.x};
  const auto aggregate =
      block_reduce(op, thread_reduce(op, SplitArray(items, reduction.row_length), team));
  if (threadIdx.x == 0) reduction.out[blockIdx.x] = op.finish(aggregate);
}

template <class Op> struct IndependentRowsReduce : NeedsNoPreparation {
  static int plan(Planning &planning) {
    if (planning.problem.steps > 1) return refuse(planning, "it reduces each row once");
    const RowShape shape = row_shape(planning.problem);
    planning.plan.block = shape.block;
    planning.plan.grid = shape.grid;
    planning.plan.row_lanes = shape.lanes;
    return load_kernels({reduce_short_rows<Op>, reduce_long_rows<Op>});
  }

  static int enqueue(const ReduceCall<Op> &call) {
    const unsigned lanes = call.plan.row_lanes;
    KernelLaunch launch(call, call.plan.grid);
    if (static_cast<int>(lanes) == call.plan.block)
      return launch(reduce_long_rows<Op>, Reduction(call));
    return launch(reduce_short_rows<Op>, Reduction(call), call.problem.rows, lanes);
  }
};

} // namespace coopbench
