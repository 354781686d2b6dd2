// The barriers that hardware provides between warps: in a block, and in a cluster of blocks.
#include "sync/barrier.cuh"

#include <algorithm>
#include <cstdio>

namespace cb_sync {

struct Block : BarrierDefaults {
  __device__ explicit Block(const SyncMemory &) {}
  __device__ Members members() const { return group_of(threadIdx.x, blockDim.x); }
  __device__ void sync() { __syncthreads(); }
};

struct Cluster : BarrierDefaults {
  static constexpr int MIN_CC = 90;
  static constexpr int BLOCKS = 8; // the largest size that is portable
  static constexpr LaunchKind how() { return {false, false, BLOCKS}; }

  __device__ explicit Cluster(const SyncMemory &) {}
  __device__ Members members() const {
    return group_of(blockIdx.x % BLOCKS * blockDim.x + threadIdx.x, BLOCKS * blockDim.x);
  }
  __device__ void sync() {
#if __CUDA_ARCH__ >= 900
    cg::cluster_group::sync();
#endif
  }
};

// Rounds the grid down to whole clusters that all run at once. A cluster lies within one group of
// SMs, so fewer may fit than the blocks per SM suggest.
static int prepare_cluster(cb_sync_case *run) {
  CB_SYNC_TRY(BarrierHooks<Cluster>::prepare(run));
  const LaunchConfig config(Cluster::how(), Cluster::BLOCKS, run->block, stream(run));
  int most = 0;
  CB_SYNC_TRY(cudaOccupancyMaxActiveClusters(&most, repeat_barrier<Cluster>, config.get()));
  const int clusters = std::min(most, run->grid / Cluster::BLOCKS);
  if (clusters == 0) return skip(run, "no room for a cluster of %d blocks", Cluster::BLOCKS);
  run->grid = clusters * Cluster::BLOCKS;
  snprintf(run->note, sizeof run->note, "clusters of %d blocks", Cluster::BLOCKS);
  return CB_OK;
}

} // namespace cb_sync

using namespace cb_sync;
extern "C" const cb_sync_hooks cb_sync_block = barrier_hooks<Block>();
extern "C" const cb_sync_hooks cb_sync_cluster = barrier_hooks<Cluster>(prepare_cluster);
