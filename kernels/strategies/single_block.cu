// single-block: one block reduces everything, so there is no grid to synchronise.
//
// It has the bandwidth of one SM. Below some tens of KiB that is enough, and the time is all launch
// and instruction latency, so the host works out everything that it can beforehand.
#include "common/hooks.cuh"
#include "common/reduce.cuh"
#include "strategies/strategies.h"

namespace coopbench {
namespace {

template <class Op>
__global__ __launch_bounds__(MAX_BLOCK_THREADS, 1) void reduce(Op op, Split<ItemOf<Op>> array,
                                                               typename Op::Result *out) {
  auto total = warp_fold(op, fold_share(op, array, Team{threadIdx.x, blockDim.x}));
  if (warp_count() > 1) total = fold_warps(op, total);
  if (threadIdx.x == 0) *out = op.finish(total);
}

struct Reduce {
  template <class Op> static int plan(Op, const Planning &planning) {
    const auto &[problem, device, plan] = planning;
    if (problem.grid > 1)
      return skip(plan, "a grid of %d is too large: the limit is 1", problem.grid);
    plan.block =
        block_for(&problem, std::min(frame_bytes(&problem), tile_bytes(MAX_BLOCK_THREADS)));
    plan.grid = 1;
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    const ReduceJob job(op, call);
    return Launch(call, 1)(reduce<Op>, op, Split(job.in, job.row_length), job.out);
  }
};

} // namespace
} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_single_block = {
    "single-block",
    "one block does it all, with no grid-wide barrier",
    CB_CAN_REDUCE | CB_CAN_SHAPE | CB_REPRODUCIBLE,
    plan_hook<Reduce, void>,
    nullptr,
    enqueue_hook<Reduce, void>,
};
