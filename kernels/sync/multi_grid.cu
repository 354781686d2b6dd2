// A barrier between cooperative grids, one on each listed GPU. A GPU that is listed k times runs
// k grids of 1/k the size. Nothing promises that those overlap, so the wait has a deadline.
#include "sync/spin.cuh"

#include <algorithm>
#include <cstdio>

namespace cb_sync {

// Each grid synchronises, raises its own flag, waits for all the flags and synchronises again. The
// flags take only loads and stores, since atomics between GPUs are not available on every bus.
struct MultiGrid : AcrossGrid {
  Deadline deadline;
  unsigned *flags, grid_rank, grid_count, phase = 0;

  __device__ explicit MultiGrid(const SyncMemory &memory)
      : deadline(memory), flags(memory.counters), grid_rank(memory.grid_rank),
        grid_count(memory.grid_count) {}

  __device__ Members members() const {
    const Members grid = whole_grid();
    return {0, grid_rank * grid.size + grid.rank, grid_count * grid.size};
  }

  __device__ void sync() {
    constexpr auto SYSTEM = cuda::thread_scope_system;
    const unsigned thread = thread_in_grid();
    phase++;
    cg::this_grid().sync();
    if (thread < grid_count) {
      unsigned *flag = flags + thread * COUNTER_STRIDE;
      if (thread == grid_rank)
        cuda::atomic_ref<unsigned, SYSTEM>(*flag).store(phase, cuda::memory_order_release);
      // Raise before waiting, whichever order the lanes would run in.
      __syncwarp(ALL_LANES >> (WARP - grid_count));
      if (thread != grid_rank) coopbench::await_count<SYSTEM>(flag, phase, deadline);
    }
    cg::this_grid().sync();
  }
};

// Calls `visit(rank)` with each grid's GPU current, and leaves the first one current.
template <class Visit> static int for_each_grid(const cb_sync_case *run, Visit visit) {
  int failure = CB_OK;
  for (int rank = 0; rank < run->gpu_count && !failure; rank++) {
    failure = cudaSetDevice(run->gpus[rank]);
    if (!failure) failure = visit(rank);
  }
  const int restored = cudaSetDevice(run->gpus[0]);
  return failure ? failure : restored;
}

// Lets the current GPU reach the memory of `owner`, if it can.
static int reach_peer(int gpu, int owner, bool *reached) {
  int possible = 0;
  if (gpu == owner) return CB_OK;
  CB_SYNC_TRY(cudaDeviceCanAccessPeer(&possible, gpu, owner));
  const cudaError_t result =
      possible ? cudaDeviceEnablePeerAccess(owner, 0) : cudaErrorNotSupported;
  cudaGetLastError(); // a refusal only moves the memory to the host
  if (result != cudaSuccess && result != cudaErrorPeerAccessAlreadyEnabled) *reached = false;
  return CB_OK;
}

// Runs the kernel on every grid, once the case's own stream is idle, and waits for them all.
template <class Argument>
static int run_grids(cb_sync_case *run, void (*kernel)(SyncMemory, Argument), Argument argument) {
  const Workspace &space = workspace(run);
  CB_SYNC_TRY(cudaStreamSynchronize(stream(run)));
  CB_SYNC_TRY(for_each_grid(run, [&](int rank) {
    SyncMemory memory = space.memory;
    memory.grid_rank = rank;
    return launch(run, space.sides[rank], MultiGrid::how(), kernel, memory, argument);
  }));
  return for_each_grid(run, [&](int rank) { return cudaStreamSynchronize(space.sides[rank]); });
}

// How many other grids run on the same GPU as this one.
static int others_on(const cb_sync_case *run, int rank) {
  int others = 0;
  for (int other = 0; other < run->gpu_count; other++)
    others += other != rank && run->gpus[other] == run->gpus[rank];
  return others;
}

static int prepare(cb_sync_case *run) {
  if (run->gpu_count < 2)
    return skip(run, "needs two or more devices, such as --device 0,1 or --device 0,0");
  bool reached = true;
  CB_SYNC_TRY(for_each_grid(run, [&](int rank) -> int {
    const int gpu = run->gpus[rank];
    const int sharers = 1 + others_on(run, rank);
    int sm_count = 0;
    CB_SYNC_TRY(cudaDeviceGetAttribute(&sm_count, cudaDevAttrMultiProcessorCount, gpu));
    run->grid = std::min(run->grid, sm_count * run->blocks_per_sm / sharers);
    CB_SYNC_TRY(BarrierHooks<MultiGrid>::prepare(run));
    CB_SYNC_TRY(reach_peer(gpu, run->gpus[0], &reached));
    return cudaStreamCreateWithFlags(&workspace(run).sides[rank], cudaStreamNonBlocking);
  }));
  if (run->grid == 0) return skip(run, "too few blocks to share among %d grids", run->gpu_count);
  snprintf(run->note, sizeof run->note, "%d grids that synchronise in %s memory", run->gpu_count,
           reached ? "GPU" : "host");
  if (!reached) CB_SYNC_TRY(move_memory_to_host(run));
  // A stream's first launch may set things up and wait, which would keep the grids apart.
  return run_grids(run, repeat_barrier<MultiGrid>, 0);
}

static int enqueue(cb_sync_case *run, int repeats) {
  CB_SYNC_TRY(clear_counters(run));
  return run_grids(run, repeat_barrier<MultiGrid>, repeats);
}

static int prove(cb_sync_case *run, bool removed) {
  CB_SYNC_TRY(clear_memory(run));
  return run_grids(run, prove_barrier<MultiGrid>, removed);
}

} // namespace cb_sync

extern "C" const cb_sync_hooks cb_sync_multi_grid = {cb_sync::prepare, cb_sync::enqueue,
                                                     cb_sync::prove};
