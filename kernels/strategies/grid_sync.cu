// grid-sync: one cooperative launch, with grid.sync() between the phases.
//
// Blocks live through the barrier, and so does their shared memory: a scan reads what fits there
// only once, and dependent steps never leave the chip. The price is that the whole grid must be
// co-resident, so no later blocks even out the SMs that finish early.
#include "common/hooks.cuh"
#include "common/reduce.cuh"
#include "common/resident.cuh"
#include "strategies/strategies.h"

#include <cooperative_groups.h>

namespace coopbench {
namespace {

__device__ void grid_sync() { cooperative_groups::this_grid().sync(); }

template <class Op> CB_REDUCE_KERNEL void reduce(ReduceJob<Op> job, ValueOf<Op> *partials) {
  const auto total = job.fold_part();
  if (gridDim.x == 1) return job.write_result(total);

  ValueOf<Op> *row_partials = partials + (blockIdx.y * gridDim.x);
  if (threadIdx.x == 0) row_partials[blockIdx.x] = total;
  grid_sync();
  if (blockIdx.x == 0) job.finish_row(row_partials, gridDim.x);
}

// Every block folds the partials for itself, which saves a second barrier to broadcast the result.
// Steps alternate between two arrays, since a fast block may write while a slow one still reads.
template <class Op> CB_KERNEL void reduce_in_steps(StepsJob<Op> job, ValueOf<Op> *partials) {
  job.run([&](unsigned step, ValueOf<Op> total) {
    ValueOf<Op> *step_partials = partials + (step % 2 * gridDim.x);
    if (threadIdx.x == 0) step_partials[blockIdx.x] = total;
    grid_sync();
    return block_fold_array(job.op, step_partials, gridDim.x);
  });
}

template <class Op>
CB_KERNEL void scan(ScanJob<Op> job, uint64_t chunk, unsigned kept, ValueOf<Op> *totals) {
  const uint64_t start = blockIdx.x * chunk;
  const auto total = total_and_keep(job, start, start + chunk, kept);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
  if (gridDim.x > 1) grid_sync();

  const Reach<uint64_t> earlier(job.rows, 0, chunk, blockIdx.x);
  ValueOf<Op> carry = job.op.identity();
  for (unsigned i = threadIdx.x; i < blockIdx.x; i += blockDim.x)
    if (earlier.includes(i)) carry = job.op.combine(carry, totals[i]);
  scan_kept(job, start, start + chunk, kept, block_fold(job.op, carry));
}

struct Reduce {
  template <class Op> static int plan(Op, const Planning &planning) {
    const auto &[problem, device, plan] = planning;
    if (problem.steps == 1) {
      CB_TRY(plan_resident_parts(planning, reduce<Op>));
    } else if constexpr (IS_WEIGHTED<Op>) {
      CB_TRY(plan_steps(planning, reduce_in_steps<Op>));
    }
    plan.scratch_bytes = 2 * sizeof(ValueOf<Op>) * plan.grid;
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    auto *partials = static_cast<ValueOf<Op> *>(call.buffers.scratch);
    Launch launch = Launch(call, reduce_grid(call)).cooperative().shared(kept_bytes(call.plan));
    if constexpr (IS_WEIGHTED<Op>)
      if (call.problem.steps > 1) return launch(reduce_in_steps<Op>, StepsJob(op, call), partials);
    return launch(reduce<Op>, ReduceJob(op, call), partials);
  }
};

struct Scan {
  template <class Op> static int plan(Op, const Planning &planning) {
    planning.plan.block = block_for(&planning.problem, frame_bytes(&planning.problem));
    CB_TRY(plan_resident_chunks(planning, scan<Op>, INT32_MAX));
    planning.plan.scratch_bytes = planning.plan.grid * sizeof(ValueOf<Op>);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    return Launch(call, call.plan.grid)
        .cooperative()
        .shared(kept_bytes(call.plan))(scan<Op>, ScanJob(op, call), chunk_items(call),
                                       call.plan.state[SHARED_TILES],
                                       static_cast<ValueOf<Op> *>(call.buffers.scratch));
  }
};

} // namespace
} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_grid_sync = {
    "grid-sync",
    "one cooperative launch, with grid.sync() between the phases",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE,
    plan_hook<Reduce, Scan>,
    nullptr,
    enqueue_hook<Reduce, Scan>,
};
