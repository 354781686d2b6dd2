// A barrier across a cooperative grid that is one trip to L2 shorter than grid.sync().
//
// grid.sync() adds to a counter, waits for the old value to learn which phase it is in, and only
// then polls. Here each block counts the phases itself, so it arrives with an addition that returns
// nothing and polls at once.
//
// L2 serves the requests for one address in turn, which is what makes large grids slow. So the
// counters form a square. A block adds to every counter of one row and polls every counter of one
// column, a lane each. A counter then hears from 1/side of the blocks and answers 1/side.
#pragma once

#include <cstddef>
#include <cuda/atomic>

namespace coopbench {

// Acquires `counter` once it has reached `target`, both modulo 2^32. It gives up, and acquires
// nothing, if keep_waiting() is false after a poll.
template <cuda::thread_scope SCOPE, class KeepWaiting>
__device__ void await_count(unsigned *counter, unsigned target, KeepWaiting &&keep_waiting) {
  // An acquiring load empties the SM's L1 cache at every poll. Where there is a fence that only
  // acquires, polls are relaxed and that happens once.
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
  constexpr auto ORDER = cuda::memory_order_relaxed;
#else
  constexpr auto ORDER = cuda::memory_order_acquire;
#endif
  const cuda::atomic_ref<unsigned, SCOPE> count(*counter);
  while (static_cast<int>(count.load(ORDER) - target) < 0)
    if (!keep_waiting()) return;
  if constexpr (ORDER == cuda::memory_order_relaxed && SCOPE == cuda::thread_scope_device)
    asm volatile("fence.acquire.gpu;" ::: "memory");
  if constexpr (ORDER == cuda::memory_order_relaxed && SCOPE != cuda::thread_scope_device)
    asm volatile("fence.acquire.sys;" ::: "memory");
}

// One thread's view of the barrier. Its counters are zeroed once, and serve one size of grid.
class GridBarrier {
public:
  // More counters mean shorter queues at each, and more requests in all.
  static constexpr __host__ __device__ unsigned side_for(unsigned blocks) {
    return blocks <= 192 ? 1 : blocks <= 384 ? 4 : 8;
  }
  static constexpr __host__ __device__ size_t bytes(unsigned blocks) {
    return sizeof(unsigned) * STRIDE * side_for(blocks) * side_for(blocks);
  }

  // For block `rank` of `blocks`.
  __device__ GridBarrier(unsigned *counters, unsigned rank, unsigned blocks) {
    const unsigned side = side_for(blocks);
    const unsigned lane = threadIdx.x;
    if (lane >= side) return;
    const unsigned row = rank % side;
    const unsigned column = rank / side % side;
    arrival = counters + (((row * side) + lane) * STRIDE);
    polled = counters + (((lane * side) + column) * STRIDE);
    if (rank == row) share = PHASE - ((blocks - 1 - row) / side);
    // No phase of this block's row can end without it, so that row tells how many have ended.
    const cuda::atomic_ref<unsigned, cuda::thread_scope_device> own(
        counters[((row * side) + column) * STRIDE]);
    target = own.load(cuda::memory_order_relaxed) & ~(PHASE - 1);
  }
  GridBarrier(const GridBarrier &) = delete;

  // See GridCollectives::sync. A thread that waits calls keep_waiting() after each poll, and leaves
  // the barrier broken if that is false.
  template <class KeepWaiting> __device__ void sync(KeepWaiting &&keep_waiting) {
    __syncthreads();
    if (arrival) {
      arrive();
      target += PHASE;
      await_count<cuda::thread_scope_device>(polled, target, keep_waiting);
    }
    __syncthreads();
  }

private:
  // Counters lie this many words apart, so that each has its own line and they spread over L2.
  static constexpr unsigned STRIDE = 64;
  // What each phase adds to a counter. The first block of a row adds all that the others do not.
  static constexpr unsigned PHASE = 1 << 16;

  // atomic_ref has no addition that returns nothing.
  __device__ void arrive() const {
#if __CUDA_ARCH__ >= 700
    asm volatile(
        "red.release.gpu.global.add.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(arrival)),
        "r"(share)
        : "memory");
#else
    __threadfence();
    atomicAdd(arrival, share);
#endif
  }

  unsigned *arrival = nullptr, *polled = nullptr;
  unsigned share = 1, target = 0;
};

} // namespace coopbench
