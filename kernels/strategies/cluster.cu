// cluster: up to 16 blocks on neighbouring SMs meet in one another's shared memory.
//
// Their totals never go through L2, so this is the quickest way for a few blocks to meet. It
// reaches no further: a larger reduction drains its clusters as block-draining does its blocks,
// and a scan walks the whole array with one cluster, at the bandwidth of those few SMs.
#include "common/cluster_exchange.cuh"
#include "common/hooks.cuh"
#include "common/reduce.cuh"
#include "common/ticket.cuh"
#include "common/tile.cuh"
#include "strategies/strategies.h"

namespace coopbench {
namespace {

template <class Op> CB_REDUCE_KERNEL void reduce(ReduceJob<Op> job, Scratch<ValueOf<Op>> scratch) {
#if __CUDA_ARCH__ >= 900
  __shared__ ClusterExchange<Op> exchange;
  exchange.open();
  const auto total = warp_fold(job.op, exchange.share(job.op, job.fold_part(), 0));
  if (__clusterRelativeBlockRank() > 0) return;

  const unsigned clusters = __clusterGridDimInClusters().x;
  if (clusters == 1) return job.write_result(total);
  const Drain<ValueOf<Op>> drain(scratch, __clusterIdx().x, clusters);
  if (drain.hand_in(total)) job.finish_row(drain.totals, clusters);
#endif
}

template <class Op> CB_KERNEL void scan(ScanJob<Op> job) {
#if __CUDA_ARCH__ >= 900
  __shared__ ClusterExchange<Op> exchange;
  exchange.open();
  const unsigned tile_size = tile_items<Op>();
  ValueOf<Op> carry = job.op.identity();
  unsigned round = 0;
  for (uint64_t start = 0; start < job.in.end; start += gridDim.x * tile_size) {
    const Tile<Op> tile(job, start + (blockIdx.x * tile_size));
    const auto totals = exchange.share(job.op, tile.total(), round++);
    const auto carry_past = [&](unsigned tiles) {
      return Reach(job.rows, start, tile_size, tiles).carry_out(job.op, carry, totals);
    };
    const auto into_tile = carry_past(blockIdx.x);
    if (start + (gridDim.x * tile_size) < job.in.end) carry = carry_past(gridDim.x);
    tile.scan_and_store(into_tile);
  }
#endif
}

// Picks the block size, and finds the largest cluster of such blocks that this GPU can place.
int plan_block(const Planning &planning, KernelAddress kernel, uint64_t bytes, unsigned &largest) {
  planning.plan.block = cluster_block_for(&planning.problem, bytes);
  CB_TRY(cudaFuncSetAttribute(kernel.address, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  cudaLaunchConfig_t config{};
  config.gridDim = MAX_CLUSTER_BLOCKS;
  config.blockDim = planning.plan.block;
  int blocks = 0;
  CB_TRY(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel.address, &config));
  largest = std::clamp<unsigned>(blocks, 1, MAX_CLUSTER_BLOCKS);
  return CB_OK;
}

struct Reduce {
  template <class Op> static int plan(Op, const Planning &planning) {
    const auto &[problem, device, plan] = planning;
    unsigned largest = 0;
    CB_TRY(plan_block(planning, reduce<Op>, row_frame_bytes(&problem), largest));
    const unsigned rows = problem.segments;
    unsigned parts = reduce_grid_for(&problem, plan.block,
                                     streaming_reduce_shape(&problem, &device).most_blocks) /
                     rows;
    // Many clusters pack the GPU best when they are small.
    unsigned cluster = parts <= largest ? parts : std::min(largest, 4U);
    if (!problem.grid) parts = round_up(parts, cluster);
    while (parts % cluster) cluster--;
    plan.grid = static_cast<int>(parts * rows);
    plan.state[CLUSTER_BLOCKS] = cluster;
    plan.scratch_bytes = Scratch<ValueOf<Op>>::bytes(rows, plan.grid / cluster);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    const Scratch<ValueOf<Op>> scratch(call, call.problem.segments);
    return for_each_step(op, call, [&](const ReduceJob<Op> &job) {
      return Launch(call, reduce_grid(call))
          .cluster(call.plan.state[CLUSTER_BLOCKS])(reduce<Op>, job, scratch);
    });
  }
};

struct Scan {
  template <class Op> static int plan(Op, const Planning &planning) {
    const auto &[problem, device, plan] = planning;
    unsigned largest = 0;
    CB_TRY(plan_block(planning, scan<Op>, frame_bytes(&problem), largest));
    if (problem.grid > static_cast<int>(largest))
      return skip(plan, "a grid of %d is not one cluster: the limit is %u blocks", problem.grid,
                  largest);
    const uint64_t tiles = divide_up(frame_bytes(&problem), tile_bytes(plan.block));
    plan.grid = problem.grid ? problem.grid : static_cast<int>(std::min<uint64_t>(tiles, largest));
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    return Launch(call, call.plan.grid).cluster(call.plan.grid)(scan<Op>, ScanJob(op, call));
  }
};

int plan_clusters(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  CB_TRY(require_hopper({*problem, *device, *plan}, "thread-block clusters"));
  return plan_hook<Reduce, Scan>(problem, device, plan);
}

} // namespace
} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_cluster = {
    "cluster",
    "blocks of a cluster meet in distributed shared memory",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE,
    plan_clusters,
    zero_scratch,
    enqueue_hook<Reduce, Scan>,
};
