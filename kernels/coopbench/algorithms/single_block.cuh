// single-block: one block reduces everything, so there is no grid to synchronise.
//
// It has the bandwidth of one SM. Below some tens of KiB that is enough, and the time is all launch
// and instruction latency, so the host works out everything that it can beforehand.
#pragma once

#include "coopbench/reduce.cuh"

namespace coopbench {

template <class Op>
__global__ __launch_bounds__(MAX_BLOCK_THREADS,
                             1) void single_block_reduce(Op op, SplitArray<InputOf<Op>> array,
                                                         ReduceOutput<Op> out) {
  auto aggregate = coopbench::warp_reduce(
      op, coopbench::thread_reduce(op, array, ThreadTeam{threadIdx.x, blockDim.x}));
  if (warp_count() > 1) aggregate = reduce_warps(op, aggregate);
  if (threadIdx.x == 0) out[0] = op.finish(aggregate);
}

template <class Op> struct SingleBlockReduce : NeedsNoPreparation {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    if (problem.rows > 1 || problem.steps > 1) return refuse(planning, "it reduces one row, once");
    if (problem.grid > 1)
      return refuse(planning, "a grid of %d is too large: the limit is 1", problem.grid);
    plan.block = block_for(problem, std::min(view_bytes(problem), tile_bytes(MAX_BLOCK_THREADS)));
    plan.grid = 1;
    return load_kernels({single_block_reduce<Op>});
  }

  static int enqueue(const ReduceCall<Op> &call) {
    return KernelLaunch(call, 1)(single_block_reduce<Op>, call.op,
                                 SplitArray(call.in, call.problem.n), call.out);
  }
};

} // namespace coopbench
