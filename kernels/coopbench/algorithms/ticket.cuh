// ticket: blocks that wait for one another under a plain launch, and so run on whatever SMs are
// free.
//
// Each block draws a ticket from an atomic counter as it starts, and waits only for blocks with
// earlier tickets, which are sure to be running. Partials travel as in mailbox. The price is the
// trip to the counter, which a reduction hides behind its loads. The scan is in ticket_scan.cuh.
#pragma once

#include "coopbench/algorithms/ticket_scan.cuh"
#include "coopbench/reduce.cuh"

namespace coopbench {

// One thread calls it before the block's work. The block with a row's last ticket collects the
// partials, and tends to be among the last to finish.
template <class Op>
__device__ unsigned draw_start_ticket(const StatusScratch<Op> &scratch, unsigned row) {
  prefetch(scratch.values + (row * gridDim.x) + blockIdx.x);
  return atomicInc(scratch.counters + row, gridDim.x - 1); // the last one leaves it at 0
}

// The collector clears each status for the next call, so one tag is enough.
inline __device__ uint32_t partial_tag() { return tag_of(0); }

// One row, in no more blocks than a block has threads. Such a call is all latency, and a kernel
// that knows its block size has half the instructions to get through.
template <class Op>
__global__ __launch_bounds__(SMALL_BLOCK) void ticket_reduce_small(Op op,
                                                                   SplitArray<InputOf<Op>> row,
                                                                   ReduceOutput<Op> out,
                                                                   StatusScratch<Op> scratch) {
  __shared__ WarpPartials<Op, SMALL_BLOCK / WARP_THREADS> of_items, of_blocks;
  const unsigned parts = gridDim.x;
  const unsigned ticket = threadIdx.x == 0 && parts > 1 ? draw_start_ticket<Op>(scratch, 0) : parts;
  of_items.offer(op, coopbench::thread_reduce(
                         op, row, ThreadTeam{threadIdx.x, SMALL_BLOCK, blockIdx.x, parts}));
  const bool collects = __syncthreads_or(ticket == parts - 1);
  if (warp_id() == 0) {
    const AccumOf<Op> own = of_items.reduce(op);
    if (threadIdx.x == 0 && parts == 1) out[0] = op.finish(own);
    if (threadIdx.x == 0 && parts > 1) scratch.values[blockIdx.x].publish(own, partial_tag());
  }
  if (!collects) return;

  AccumOf<Op> partial = op.identity();
  if (threadIdx.x < parts) {
    partial = scratch.values[threadIdx.x].wait_for(partial_tag());
    scratch.values[threadIdx.x] = {};
  }
  of_blocks.offer(op, partial);
  __syncthreads();
  if (warp_id() > 0) return;
  const AccumOf<Op> aggregate = of_blocks.reduce(op);
  if (threadIdx.x == 0) out[0] = op.finish(aggregate);
}

// A reduction's few registers hold 32 bytes of statuses.
template <class Op>
using PartialBatch = StatusBatch<Op, std::max<int>(32 / sizeof(TileStatus<AccumOf<Op>>), 1)>;

// Any rows, steps and shape. Each warp of the collector takes `warp_share` partials.
template <class Op>
CB_REDUCE_KERNEL void ticket_reduce(Reduction<Op> reduction, StatusScratch<Op> scratch,
                                    unsigned warp_share) {
  const Op &op = reduction.op;
  const unsigned parts = gridDim.x;
  const unsigned ticket =
      threadIdx.x == 0 && parts > 1 ? draw_start_ticket<Op>(scratch, blockIdx.y) : parts;
  const auto partial = reduction.reduce_part();
  if (parts == 1) return reduction.write_result(partial);
  auto *statuses = scratch.values + (blockIdx.y * parts);
  if (threadIdx.x == 0) statuses[blockIdx.x].publish(partial, partial_tag());
  if (!__syncthreads_or(ticket == parts - 1)) return;

  AccumOf<Op> aggregate = op.identity();
  const unsigned end = min((warp_id() + 1) * warp_share, parts);
#pragma unroll 1
  for (unsigned first = warp_id() * warp_share; first < end; first += PartialBatch<Op>::SIZE) {
    PartialBatch<Op> batch(op, statuses, first, end, partial_tag());
    aggregate = op.combine(aggregate, batch.wait().reduce([](unsigned) { return true; }));
    batch.clear(end);
  }
  reduction.write_result(reduce_warps(op, aggregate));
}

template <class Op> struct TicketReduce : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    const GridLimit shape =
        ticket_reduce_shape(problem, gpu, PartialBatch<Op>::SIZE / WARP_THREADS);
    plan.block = shape.block;
    plan.grid = reduce_grid_for(problem, plan.block, shape.most_blocks);
    plan.scratch_bytes = StatusScratch<Op>::bytes(problem.rows, plan.grid);
    return load_kernels({ticket_reduce_small<Op>, ticket_reduce<Op>});
  }

  static int enqueue(const ReduceCall<Op> &call) {
    const StatusScratch<Op> scratch(call, call.problem.rows);
    const ProblemShape &problem = call.problem;
    const int grid = call.plan.grid;
    if (problem.rows == 1 && problem.steps == 1 && call.plan.block == SMALL_BLOCK &&
        grid <= SMALL_BLOCK)
      return KernelLaunch(call, grid)(ticket_reduce_small<Op>, call.op,
                                      SplitArray(call.in, problem.n, LINE_BYTES), call.out,
                                      scratch);
    const unsigned warp_share =
        round_up(divide_up(call.grid().x, call.plan.block / WARP_THREADS), PartialBatch<Op>::SIZE);
    return for_each_step(call, [&](const Reduction<Op> &reduction) {
      return KernelLaunch(call, call.grid())(ticket_reduce<Op>, reduction, scratch, warp_share);
    });
  }
};

} // namespace coopbench
