// Reduces rows that need nothing from one another. A few lanes share a short row, so that a warp
// still reads whole sectors and no lane idles; a whole block shares a long one.
#include "common/hooks.cuh"
#include "common/reduce.cuh"

#include <cstdio>

namespace coopbench {
namespace {

template <class Op>
CB_KERNEL void reduce_short_rows(ReduceJob<Op> job, uint64_t rows, unsigned lanes) {
  const uint64_t thread = (uint64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  // Lanes past the last row repeat it, result and all, since the whole warp must shuffle.
  const uint64_t row = min(thread >> (__ffs(static_cast<int>(lanes)) - 1), rows - 1);
  const Team team{threadIdx.x & (lanes - 1), lanes};
  const auto *items = job.in + (row * job.row_length);
  const uint16_t length = job.row_length; // narrow arithmetic saves registers
  const auto total = group_fold(job.op, fold_share(job.op, Split(items, length), team), lanes);
  if (team.rank == 0) job.out[row] = job.op.finish(total);
}

template <class Op> CB_REDUCE_KERNEL void reduce_long_rows(ReduceJob<Op> job) {
  const auto *row = job.in + (blockIdx.x * job.row_length);
  const Team team{threadIdx.x, blockDim.x};
  const auto total = block_fold(job.op, fold_share(job.op, Split(row, job.row_length), team));
  if (threadIdx.x == 0) job.out[blockIdx.x] = job.op.finish(total);
}

} // namespace

int plan_independent_rows(const Planning &planning) {
  const RowShape shape = row_shape(&planning.problem);
  planning.plan.block = shape.block;
  planning.plan.grid = shape.grid;
  planning.plan.state[ROW_LANES] = shape.lanes;
  snprintf(planning.plan.note, sizeof planning.plan.note,
           "no row spans blocks: the rows set the grid, and need no barrier");
  return CB_OK;
}

int enqueue_independent_rows(const Call &call) {
  return with_reduce_op(call.problem, [&](auto op) {
    using Op = decltype(op);
    const uint64_t lanes = call.plan.state[ROW_LANES];
    Launch launch(call, call.plan.grid);
    if (static_cast<int>(lanes) == call.plan.block)
      return launch(reduce_long_rows<Op>, ReduceJob(op, call));
    return launch(reduce_short_rows<Op>, ReduceJob(op, call), call.problem.segments, lanes);
  });
}

} // namespace coopbench
