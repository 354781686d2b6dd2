// Barriers across a cooperative grid: the one in cooperative groups, and our own.
#include "sync/spin.cuh"

#include <cstdio>

namespace cb_sync {

struct Grid : AcrossGrid {
  __device__ explicit Grid(const SyncMemory &) {}
  __device__ void sync() { cg::this_grid().sync(); }
};

// The barrier of the grid collectives, with a deadline.
struct Software : AcrossGrid {
  Deadline deadline;
  coopbench::GridBarrier barrier;

  __device__ explicit Software(const SyncMemory &memory)
      : deadline(memory), barrier(memory.counters, blockIdx.x, gridDim.x) {}
  __device__ void sync() { barrier.sync(deadline); }
};

static_assert(coopbench::GridBarrier::bytes(UINT32_MAX) <=
              sizeof(unsigned) * MAX_COUNTERS * COUNTER_STRIDE);

static int prepare_software(cb_sync_case *run) {
  const unsigned side = coopbench::GridBarrier::side_for(run->grid);
  if (side == 1)
    snprintf(run->note, sizeof run->note, "blocks share one counter");
  else
    snprintf(run->note, sizeof run->note, "blocks share %u counters", side * side);
  return BarrierHooks<Software>::prepare(run);
}

} // namespace cb_sync

using namespace cb_sync;
extern "C" const cb_sync_hooks cb_sync_grid = barrier_hooks<Grid>();
extern "C" const cb_sync_hooks cb_sync_software = barrier_hooks<Software>(prepare_software);
