// Barriers across a cooperative grid: the one in cooperative groups, and our own.
#include "sync/spin.cuh"

#include <cstdio>

namespace cb_sync {

struct Grid : AcrossGrid {
  __device__ explicit Grid(const SyncMemory &) {}
  __device__ void sync() { cg::this_grid().sync(); }
};

// grid.sync() adds to a counter, waits for the old value to learn which phase it is in, and only
// then polls. Here counters only grow and each block counts the phases itself, so it arrives with
// an addition that returns nothing and polls at once: one trip to L2 fewer.
//
// L2 serves the requests for one address in turn, which is what makes large grids slow. So the
// counters form a matrix. A block adds to every counter of one row and polls every counter of one
// column, a lane each. A counter then hears from 1/rows of the blocks and answers 1/columns.
struct Software : AcrossGrid {
  Spinner spinner;
  unsigned *arrival = nullptr, *polled = nullptr;
  unsigned blocks_in_row = 0, target = 0;

  __device__ explicit Software(const SyncMemory &memory) : spinner(memory) {
    const auto counter = [&](unsigned row, unsigned column) {
      return memory.counters + (row * memory.columns + column) * COUNTER_STRIDE;
    };
    const unsigned lane = threadIdx.x;
    if (lane < memory.columns) arrival = counter(blockIdx.x % memory.rows, lane);
    if (lane < memory.rows) {
      polled = counter(lane, blockIdx.x / memory.rows % memory.columns);
      blocks_in_row = (gridDim.x + memory.rows - 1 - lane) / memory.rows;
    }
  }

  __device__ void sync() {
    __syncthreads();
    if (threadIdx.x < WARP) {
      if (arrival) arrive();
      target += blocks_in_row;
      if (polled) spinner.await<cuda::thread_scope_device>(polled, target);
    }
    __syncthreads();
  }

  // atomic_ref has no addition that returns nothing.
  __device__ void arrive() const {
#if __CUDA_ARCH__ >= 700
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(__cvta_generic_to_global(arrival))
                 : "memory");
#else
    __threadfence();
    atomicAdd(arrival, 1);
#endif
  }
};

static int use_counters(cb_sync_case *run, unsigned rows, unsigned columns) {
  SyncMemory &memory = workspace(run).memory;
  memory.rows = rows;
  memory.columns = columns;
  if (rows * columns == 1)
    snprintf(run->note, sizeof run->note, "blocks share one counter");
  else
    snprintf(run->note, sizeof run->note, "blocks share %u counters", rows * columns);
  return BarrierHooks<Software>::prepare(run);
}

// More counters mean shorter queues at each, and more requests in all.
static int prepare_software(cb_sync_case *run) {
  const unsigned side = run->grid <= 192 ? 1 : run->grid <= 384 ? 4 : 8;
  return use_counters(run, side, side);
}

} // namespace cb_sync

using namespace cb_sync;
extern "C" const cb_sync_hooks cb_sync_grid = barrier_hooks<Grid>();
extern "C" const cb_sync_hooks cb_sync_software = barrier_hooks<Software>(prepare_software);
