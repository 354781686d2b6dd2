// multi-launch: the end of a kernel is the only grid-wide barrier.
//
// It needs no atomics, no fences and no limit on the grid, and runs on any GPU. The price is a
// kernel boundary between phases, during which the GPU drains and idles.
#include "strategies/multi_launch.cuh"

#include "common/chunk.cuh"
#include "common/hooks.cuh"
#include "common/reduce.cuh"
#include "strategies/strategies.h"

namespace coopbench {
namespace {

template <class Op> CB_REDUCE_KERNEL void fold_parts(ReduceJob<Op> job, ValueOf<Op> *partials) {
  await_previous_kernel();
  const auto total = job.fold_part();
  if (gridDim.x == 1) return job.write_result(total);
  if (threadIdx.x == 0) partials[(blockIdx.y * gridDim.x) + blockIdx.x] = total;
}

template <class Op>
CB_KERNEL void fold_partials(ReduceJob<Op> job, const ValueOf<Op> *partials, unsigned parts) {
  await_previous_kernel();
  job.finish_row(partials + (blockIdx.y * parts), parts);
}

template <class Op>
CB_REDUCE_KERNEL void total_chunks(ScanJob<Op> job, uint64_t chunk, ValueOf<Op> *totals) {
  await_previous_kernel();
  const auto total = chunk_total(job, blockIdx.x * chunk, (blockIdx.x + 1) * chunk);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

template <class Op>
CB_KERNEL void scan_totals(ScanJob<Op> job, uint64_t chunk, ValueOf<Op> *totals, unsigned count) {
  await_previous_kernel();
  scan_chunk_totals(job, chunk, totals, count);
}

// The block of a kernel that finishes `count` totals.
unsigned finishing_block(unsigned count) {
  return std::min<unsigned>(round_up(count, WARP_THREADS), MAX_BLOCK_THREADS);
}

// With OVERLAP, each kernel but a call's first may be launched before the last one ends.
template <bool OVERLAP> struct Reduce {
  template <class Op> static int plan(Op, const Planning &planning) {
    plan_streamed_parts(planning);
    planning.plan.scratch_bytes = planning.plan.grid * sizeof(ValueOf<Op>);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    auto *partials = static_cast<ValueOf<Op> *>(call.buffers.scratch);
    const dim3 grid = reduce_grid(call);
    return for_each_step(op, call, [&](const ReduceJob<Op> &job) -> int {
      CB_TRY(Launch(call, grid).early(OVERLAP && job.step > 0)(fold_parts<Op>, job, partials));
      if (grid.x == 1) return CB_OK;
      return Launch(call, {1, grid.y}, finishing_block(divide_up(grid.x, 4)))
          .early(OVERLAP)(fold_partials<Op>, job, partials, grid.x);
    });
  }
};

template <bool OVERLAP> struct Scan {
  template <class Op> static int plan(Op, const Planning &planning) {
    plan_streamed_chunks(planning);
    planning.plan.scratch_bytes = planning.plan.grid * sizeof(ValueOf<Op>);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    const ScanJob job(op, call);
    const unsigned chunks = call.plan.grid;
    auto *totals = static_cast<ValueOf<Op> *>(call.buffers.scratch);
    if (chunks > 1) {
      CB_TRY(Launch(call, chunks)(total_chunks<Op>, job, chunk_items(call), totals));
      CB_TRY(Launch(call, 1, finishing_block(chunks))
                 .early(OVERLAP)(scan_totals<Op>, job, chunk_items(call), totals, chunks));
    }
    return enqueue_chunk_scans(call, totals, OVERLAP && chunks > 1);
  }
};

} // namespace

int plan_launches(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  return plan_hook<Reduce<false>, Scan<false>>(problem, device, plan);
}

int enqueue_overlapped_launches(const cb_problem *problem, const cb_plan *plan,
                                const cb_buffers *buffers) {
  return enqueue_hook<Reduce<true>, Scan<true>>(problem, plan, buffers);
}

} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_multi_launch = {
    "multi-launch",
    "kernel boundaries are the only grid-wide barrier",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE,
    plan_launches,
    nullptr,
    enqueue_hook<Reduce<false>, Scan<false>>,
};
