// Barriers inside a warp. Lanes that run together need no barrier, and the compiler emits none.
// So the odd and even lanes run in two branches, and every barrier has to bring them together.
#include "sync/barrier.cuh"

namespace cb_sync {

struct SplitWarp : BarrierDefaults {
  static constexpr int MIN_CC = 70; // earlier GPUs cannot synchronise across branches

  // The two comments keep the compiler from merging the branches.
  template <class Body> __device__ void enter(Body body) {
    if (threadIdx.x % 2) { // NOLINT(bugprone-branch-clone): two copies are the point
      asm volatile("// odd lanes");
      body();
    } else {
      asm volatile("// even lanes");
      body();
    }
  }
};

struct Syncwarp : SplitWarp {
  __device__ explicit Syncwarp(const SyncMemory &) {}
  __device__ Members members() const { return group_of(threadIdx.x % WARP, WARP); }
  __device__ void sync() { __syncwarp(); }
};

struct Tile : SplitWarp {
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(cg::this_thread_block());

  __device__ explicit Tile(const SyncMemory &) {}
  __device__ Members members() const { return group_of(tile.thread_rank(), tile.size()); }
  __device__ void sync() { tile.sync(); }
};

// Groups of 24 and 8 lanes, whose masks are known only at run time.
struct Coalesced : SplitWarp {
  cg::coalesced_group group = cg::binary_partition(
      cg::tiled_partition<WARP>(cg::this_thread_block()), threadIdx.x % WARP < 24);

  __device__ explicit Coalesced(const SyncMemory &) {}
  __device__ Members members() const { return group_of(group.thread_rank(), group.size()); }
  __device__ void sync() { group.sync(); }
};

} // namespace cb_sync

using namespace cb_sync;
extern "C" const cb_sync_hooks cb_sync_syncwarp = barrier_hooks<Syncwarp>();
extern "C" const cb_sync_hooks cb_sync_tile = barrier_hooks<Tile>();
extern "C" const cb_sync_hooks cb_sync_coalesced = barrier_hooks<Coalesced>();
