// Reduces rows that need nothing from one another. A few lanes share a short row, so that a warp
// still reads whole sectors and no lane idles; a whole block shares a long one.
#include "common/hooks.cuh"
#include "common/reduce.cuh"

#include <cstdio>

namespace coopbench {
namespace {

template <class Op> CB_REDUCE_KERNEL void reduce_rows(ReduceJob<Op> job, uint64_t rows, unsigned lanes) {
  const bool whole_block = lanes > WARP_THREADS;
  const unsigned lane_bits = __ffs(static_cast<int>(lanes)) - 1;
  const unsigned block_rows = whole_block ? 1 : blockDim.x >> lane_bits;
  const unsigned own_row = whole_block ? 0 : threadIdx.x >> lane_bits;
  const Team team{threadIdx.x - (own_row * lanes), lanes};

  const uint64_t row = (uint64_t{blockIdx.x} * block_rows) + own_row;
  const uint64_t length = row < rows ? job.row_length : 0;
  const auto share = fold_share(job.op, job.in + (row * length), length, team);
  const auto total = whole_block ? block_fold(job.op, share) : group_fold(job.op, share, lanes);
  if (team.rank == 0 && row < rows) job.out[row] = job.op.finish(total);
}

} // namespace

int plan_independent_rows(const Planning &planning) {
  const RowShape shape = row_shape(&planning.problem, &planning.device);
  planning.plan.block = shape.block;
  planning.plan.grid = shape.grid;
  planning.plan.state[ROW_LANES] = shape.lanes;
  snprintf(planning.plan.note, sizeof planning.plan.note,
           "no row spans blocks: the rows set the grid, and need no barrier");
  return CB_OK;
}

int enqueue_independent_rows(const Call &call) {
  return with_reduce_op(call.problem, [&](auto op) {
    return Launch(call, call.plan.grid)(reduce_rows<decltype(op)>, ReduceJob(op, call),
                                        call.problem.segments, call.plan.state[ROW_LANES]);
  });
}

} // namespace coopbench
