// block-draining: each block takes a ticket as it finishes, and the last one finishes the job.
//
// Nobody waits, so the grid can be any size and the launch is a plain one. A reduction needs only
// that launch. A scan needs a second, because the blocks that must apply the carries have gone.
#include "common/chunk.cuh"
#include "common/hooks.cuh"
#include "common/reduce.cuh"
#include "common/ticket.cuh"
#include "strategies/strategies.h"

namespace coopbench {
namespace {

template <class Op> CB_REDUCE_KERNEL void reduce(ReduceJob<Op> job, Scratch<ValueOf<Op>> scratch) {
  prefetch_tickets(scratch);
  const auto total = job.fold_part();
  if (gridDim.x == 1) return job.write_result(total);
  const Drain<ValueOf<Op>> drain(scratch, blockIdx.x, gridDim.x);
  if (drain.hand_in(total)) job.finish_row(drain.totals, gridDim.x);
}

template <class Op>
CB_KERNEL void total_chunks(ScanJob<Op> job, uint64_t chunk, Scratch<ValueOf<Op>> scratch) {
  prefetch_tickets(scratch);
  const auto total = chunk_total(job, blockIdx.x * chunk, (blockIdx.x + 1) * chunk);
  const Drain<ValueOf<Op>> drain(scratch, blockIdx.x, gridDim.x);
  if (drain.hand_in(total)) scan_chunk_totals(job, chunk, drain.totals, gridDim.x);
}

struct Reduce {
  template <class Op> static int plan(Op, const Planning &planning) {
    plan_streamed_parts(planning);
    planning.plan.scratch_bytes =
        Scratch<ValueOf<Op>>::bytes(planning.problem.segments, planning.plan.grid);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    const Scratch<ValueOf<Op>> scratch(call, call.problem.segments);
    return for_each_step(op, call, [&](const ReduceJob<Op> &job) {
      return Launch(call, reduce_grid(call))(reduce<Op>, job, scratch);
    });
  }
};

struct Scan {
  template <class Op> static int plan(Op, const Planning &planning) {
    plan_streamed_chunks(planning);
    planning.plan.scratch_bytes = Scratch<ValueOf<Op>>::bytes(1, planning.plan.grid);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    const Scratch<ValueOf<Op>> scratch(call, 1);
    if (call.plan.grid > 1)
      CB_TRY(Launch(call, call.plan.grid)(total_chunks<Op>, ScanJob(op, call), chunk_items(call),
                                          scratch));
    return enqueue_chunk_scans(call, scratch.values, false);
  }
};

} // namespace
} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_block_draining = {
    "block-draining",
    "the last block to take an atomic ticket finishes the job",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE,
    plan_hook<Reduce, Scan>,
    zero_scratch,
    enqueue_hook<Reduce, Scan>,
};
