// cluster: up to 16 blocks on neighbouring SMs write their partials into one another's shared
// memory.
//
// The partials never go through L2, so this is the quickest way for a few blocks to synchronise. It
// reaches no further: a larger reduction drains its clusters as block-draining does its blocks,
// and a scan walks the whole array with one cluster, at the bandwidth of those few SMs.
#pragma once

#include "coopbench/exchange.cuh"
#include "coopbench/grid.cuh"
#include "coopbench/mbarrier.cuh"

// The host's pass must see whatever device variables these declare.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#include <cooperative_groups.h>
#include <cuda/ptx>
#endif

namespace coopbench {

constexpr unsigned MAX_CLUSTER_BLOCKS = 16;

#if __CUDA_ARCH__ >= 900
// An exchange (see exchange.cuh) among the blocks of a cluster. A partial is stored straight into
// the other blocks, and reports its own arrival on their mbarriers. That is quicker than
// cluster.sync(), which also waits for all global writes.
template <class Op> class ClusterExchange {
  using Accum = AccumOf<Op>;
  using ClusterGroup = cooperative_groups::cluster_group;

public:
  // Lives in shared memory. It has two of each, because a block can be one round ahead of another.
  struct Inboxes {
    uint64_t arrived[2];
    Words<Accum> partials[2][MAX_CLUSTER_BLOCKS];
  };

  // Construct it first of all: the other blocks then get ready while this one loads its data.
  __device__ ClusterExchange(const Op &op, Inboxes &inboxes) : op(op), inboxes(inboxes) {
    if (threadIdx.x == 0) {
      for (uint64_t &barrier : inboxes.arrived) init_mbarrier(barrier, 1);
      asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    __syncwarp();
    __cluster_barrier_arrive_relaxed();
  }

  __device__ void publish(unsigned round, Accum partial) {
    received = send_and_receive(round, partial);
  }

  template <class Wanted> __device__ Accum reduce(unsigned, unsigned count, Wanted wanted) const {
    return warp_reduce(op, lane_id() < count && wanted(lane_id()) ? received : op.identity());
  }
  __device__ Accum reduce_all(unsigned) const { return warp_reduce(op, received); }

private:
  __device__ Accum send_and_receive(unsigned round, Accum partial) const {
    namespace ptx = cuda::ptx;
    if (round == 0) __cluster_barrier_wait();
    const unsigned blocks = ClusterGroup::num_blocks();
    if (blocks == 1) return lane_id() == 0 ? partial : op.identity(); // st.async needs a neighbour
    uint64_t *barrier = &inboxes.arrived[round % 2];
    Words<Accum> *inbox = inboxes.partials[round % 2];

    if (threadIdx.x < blocks) {
      const auto payload = Words<Accum>::of(partial);
      Words<Accum> *remote =
          ClusterGroup::map_shared_rank(inbox + ClusterGroup::block_rank(), threadIdx.x);
#pragma unroll
      for (int i = 0; i < Words<Accum>::COUNT; i++)
        ptx::st_async(&remote->word[i], payload.word[i],
                      ClusterGroup::map_shared_rank(barrier, threadIdx.x));
    }
    if (threadIdx.x == 0)
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, barrier,
                                     blocks * sizeof(Words<Accum>));
    wait_for_cluster(barrier, round / 2 % 2);
    return lane_id() < blocks ? inbox[lane_id()].value() : op.identity();
  }

  // The partials come from other blocks, so the wait must acquire at the cluster's scope. Acquiring
  // shared memory alone spares the L1 cache, which a full acquire would empty.
  static __device__ void wait_for_cluster(uint64_t *barrier, unsigned parity) {
    namespace ptx = cuda::ptx;
#if CB_HAS_PTX_86
    uint32_t arrived = 0;
    while (!arrived)
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.relaxed.cluster.shared::cta.b64 "
                   "p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                   : "=r"(arrived)
                   : "r"(shared_address(barrier)), "r"(parity)
                   : "memory");
    asm volatile("fence.acquire.sync_restrict::shared::cluster.cluster;" ::: "memory");
#else
    while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, barrier, parity)) {
    }
#endif
  }

  const Op &op;
  Inboxes &inboxes;
  Accum received; // lane j holds the partial of block j, or the identity past the last block
};
#endif

inline int require_clusters(Planning &planning) {
  return require_hopper(planning, "thread-block clusters");
}

// The most blocks of the planned size that this GPU can place in one cluster.
inline int largest_cluster(Planning &planning, KernelAddress kernel, unsigned &largest) {
  CB_TRY(require_clusters(planning));
  CB_TRY(cudaFuncSetAttribute(kernel.address, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  cudaLaunchConfig_t config{};
  config.gridDim = MAX_CLUSTER_BLOCKS;
  config.blockDim = planning.plan.block;
  int blocks = 0;
  CB_TRY(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel.address, &config));
  largest = std::clamp<unsigned>(blocks, 1, MAX_CLUSTER_BLOCKS);
  return cudaSuccess;
}

template <class Op>
CB_REDUCE_KERNEL void cluster_reduce(Reduction<Op> reduction, ScratchArrays<AccumOf<Op>> scratch) {
#if __CUDA_ARCH__ >= 900
  __shared__ typename ClusterExchange<Op>::Inboxes inboxes;
  ClusterExchange<Op> exchange(reduction.op, inboxes);
  exchange.publish(0, reduction.reduce_part());
  const auto partial = exchange.reduce_all(0);
  if (__clusterRelativeBlockRank() > 0) return;

  const unsigned clusters = __clusterGridDimInClusters().x;
  if (clusters == 1) return reduction.write_result(partial);
  const DrainTicket ticket(scratch, __clusterIdx().x, clusters);
  if (ticket.deliver(partial)) reduction.reduce_partials(ticket.partials, clusters);
#endif
}

template <class Op> struct ClusterReduce : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    plan.block = cluster_reduce_block_for(problem, row_view_bytes(problem));
    unsigned largest = 0;
    CB_TRY(largest_cluster(planning, cluster_reduce<Op>, largest));
    const unsigned rows = problem.rows;
    const GridLimit limit = streaming_reduce_shape(problem, gpu, Op::FITS_32_REGISTERS);
    unsigned parts = reduce_grid_for(problem, plan.block, limit.most_blocks) / rows;
    // Many clusters pack the GPU best when they are small.
    unsigned cluster = parts <= largest ? parts : std::min(largest, 4U);
    if (!problem.grid) parts = round_up(parts, cluster);
    while (parts % cluster) cluster--;
    plan.grid = static_cast<int>(parts * rows);
    plan.cluster_blocks = cluster;
    plan.scratch_bytes = ScratchArrays<AccumOf<Op>>::bytes(rows, plan.grid / cluster);
    return cudaSuccess;
  }

  static int enqueue(const ReduceCall<Op> &call) {
    const ScratchArrays<AccumOf<Op>> scratch(call, call.problem.rows);
    return for_each_step(call, [&](const Reduction<Op> &reduction) {
      return KernelLaunch(call, call.grid())
          .cluster(call.plan.cluster_blocks)(cluster_reduce<Op>, reduction, scratch);
    });
  }
};

template <class Op> CB_KERNEL void cluster_scan(PrefixScan<Op> scan) {
#if __CUDA_ARCH__ >= 900
  __shared__ typename ClusterExchange<Op>::Inboxes inboxes;
  ClusterExchange<Op> exchange(scan.op, inboxes);
  scan_in_rounds(scan, exchange);
#endif
}

template <class Op> struct ClusterScan : NeedsNoPreparation {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    plan.block = cluster_block_for(problem, view_bytes(problem));
    unsigned largest = 0;
    CB_TRY(largest_cluster(planning, cluster_scan<Op>, largest));
    if (problem.grid > static_cast<int>(largest))
      return refuse(planning, "a grid of %d is not one cluster: the limit is %u blocks",
                    problem.grid, largest);
    const uint64_t tiles = divide_up(view_bytes(problem), tile_bytes(plan.block));
    plan.grid = problem.grid ? problem.grid : static_cast<int>(std::min<uint64_t>(tiles, largest));
    return cudaSuccess;
  }

  static int enqueue(const ScanCall<Op> &call) {
    return KernelLaunch(call, call.plan.grid)
        .cluster(call.plan.grid)(cluster_scan<Op>, PrefixScan(call));
  }
};

} // namespace coopbench
