// Collects the totals of one row of blocks and finds the last to finish, with no block waiting.
#pragma once

#include "common/launch.cuh"
#include "common/vector.cuh"

#include <cuda/atomic>

namespace coopbench {

// Call it before the block's work, which then hides the counter's fetch from DRAM.
template <class T> __device__ void prefetch_tickets(const Scratch<T> &scratch) {
  if (threadIdx.x == 0 && blockIdx.x == 0) prefetch(scratch.counters);
}

template <class T> struct Drain {
  unsigned &counter;
  T *totals;
  unsigned index, count;

  __device__ Drain(const Scratch<T> &scratch, unsigned index, unsigned count)
      : counter(scratch.counters[blockIdx.y]), totals(scratch.values + (blockIdx.y * count)),
        index(index), count(count) {}

  // True in every thread of the last block to call it. The ticket's release publishes this block's
  // total, and its acquire shows the last block all the others.
  __device__ bool hand_in(T total) const {
    bool last = false;
    if (threadIdx.x == 0) {
      totals[index] = total;
      const cuda::atomic_ref<unsigned, cuda::thread_scope_device> tickets(counter);
      last = tickets.fetch_add(1, cuda::memory_order_acq_rel) == count - 1;
      if (last) tickets.store(0, cuda::memory_order_relaxed); // ready for the next call
    }
    return __syncthreads_or(last);
  }
};

} // namespace coopbench
