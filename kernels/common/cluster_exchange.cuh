// Gives every block of a cluster every block's value, through distributed shared memory.
// A value is stored straight into the other blocks, and reports its own arrival on their
// mbarriers. That is quicker than cluster.sync(), which also waits for all global writes.
#pragma once

#include "common/warp.cuh"

// The host's pass must see whatever device variables these declare.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#include <cooperative_groups.h>
#include <cuda/ptx>
#endif

namespace coopbench {

constexpr unsigned MAX_CLUSTER_BLOCKS = 16;

#if __CUDA_ARCH__ >= 900
// Lives in shared memory. Every thread of the cluster must call its functions.
template <class Op> class ClusterExchange {
  using Value = ValueOf<Op>;
  using Cluster = cooperative_groups::cluster_group;

public:
  // Call it first of all: the other blocks then get ready while this one loads its data.
  __device__ void open() {
    namespace ptx = cuda::ptx;
    if (threadIdx.x == 0) {
      for (uint64_t &barrier : arrived) ptx::mbarrier_init(&barrier, 1);
      ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
    }
    __syncwarp();
    ptx::barrier_cluster_arrive(ptx::sem_relaxed);
  }

  // Lane j gets the value of block j, or the identity past the last block. Rounds count from 0,
  // and a block barrier must come before each. A block can be one round ahead of another.
  __device__ Value share(const Op &op, Value value, unsigned round) {
    namespace ptx = cuda::ptx;
    if (round == 0) ptx::barrier_cluster_wait();
    const unsigned blocks = Cluster::num_blocks();
    if (blocks == 1) return lane_id() == 0 ? value : op.identity(); // st.async needs a neighbour
    uint64_t *barrier = &arrived[round % 2];
    Words<Value> *inbox = inboxes[round % 2];

    if (threadIdx.x < blocks) {
      const auto payload = bit_cast<Words<Value>>(value);
      Words<Value> *remote = Cluster::map_shared_rank(inbox + Cluster::block_rank(), threadIdx.x);
#pragma unroll
      for (int i = 0; i < Words<Value>::COUNT; i++)
        ptx::st_async(&remote->word[i], payload.word[i],
                      Cluster::map_shared_rank(barrier, threadIdx.x));
    }
    if (threadIdx.x == 0)
      ptx::mbarrier_arrive_expect_tx(ptx::sem_relaxed, ptx::scope_cta, ptx::space_shared, barrier,
                                     blocks * sizeof(Value));
    while (!ptx::mbarrier_try_wait_parity(barrier, round / 2 % 2)) {
    }
    return lane_id() < blocks ? bit_cast<Value>(inbox[lane_id()]) : op.identity();
  }

private:
  uint64_t arrived[2];
  Words<Value> inboxes[2][MAX_CLUSTER_BLOCKS];
};
#endif

} // namespace coopbench
