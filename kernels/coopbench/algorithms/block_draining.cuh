// block-draining: each block takes a ticket as it finishes, and the last one combines the partials.
//
// Nobody waits, so the grid can be any size and the launch is a plain one. A reduction needs only
// that launch. A scan needs a second, because the blocks that must apply the carries have gone.
#pragma once

#include "coopbench/chunk.cuh"
#include "coopbench/grid.cuh"

namespace coopbench {

template <class Op>
CB_REDUCE_KERNEL void drain_parts(Reduction<Op> reduction, ScratchArrays<AccumOf<Op>> scratch) {
  prefetch_tickets(scratch);
  const auto partial = reduction.reduce_part();
  if (gridDim.x == 1) return reduction.write_result(partial);
  const DrainTicket ticket(scratch, blockIdx.x, gridDim.x);
  if (ticket.deliver(partial)) reduction.reduce_partials(ticket.partials, gridDim.x);
}

template <class Op> struct BlockDrainingReduce : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    plan_streamed_parts<Op>(planning);
    planning.plan.scratch_bytes =
        ScratchArrays<AccumOf<Op>>::bytes(planning.problem.rows, planning.plan.grid);
    return load_kernels({drain_parts<Op>});
  }

  static int enqueue(const ReduceCall<Op> &call) {
    const ScratchArrays<AccumOf<Op>> scratch(call, call.problem.rows);
    return for_each_step(call, [&](const Reduction<Op> &reduction) {
      return KernelLaunch(call, call.grid())(drain_parts<Op>, reduction, scratch);
    });
  }
};

template <class Op>
CB_KERNEL void drain_chunks(PrefixScan<Op> scan, uint64_t chunk,
                            ScratchArrays<AccumOf<Op>> scratch) {
  prefetch_tickets(scratch);
  const auto aggregate = reduce_chunk(scan, chunk);
  const DrainTicket ticket(scratch, blockIdx.x, gridDim.x);
  if (ticket.deliver(aggregate)) scan_chunk_aggregates(scan, chunk, ticket.partials, gridDim.x);
}

template <class Op> struct BlockDrainingScan : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    plan_streamed_chunks(planning);
    planning.plan.scratch_bytes = ScratchArrays<AccumOf<Op>>::bytes(1, planning.plan.grid);
    return load_kernels({drain_chunks<Op>, scan_chunks<Op>});
  }

  static int enqueue(const ScanCall<Op> &call) {
    const PrefixScan scan(call);
    const ScratchArrays<AccumOf<Op>> scratch(call, 1);
    KernelLaunch launch(call, call.plan.grid);
    if (call.plan.grid > 1) CB_TRY(launch(drain_chunks<Op>, scan, chunk_items(call), scratch));
    return launch(scan_chunks<Op>, scan, chunk_items(call), scratch.values);
  }
};

} // namespace coopbench
