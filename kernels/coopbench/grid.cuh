// How the blocks of a grid take tickets, to find the last one to finish or to hand out work in
// order.
#pragma once

#include "coopbench/launch.cuh"
#include "coopbench/warp.cuh"

#include <cuda/atomic>

namespace coopbench {

template <class T> using DeviceAtomic = cuda::atomic_ref<T, cuda::thread_scope_device>;

// Starts a line on its way to L2, so that a later access does not wait for DRAM.
inline __device__ void prefetch(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

// Call it before the block's work, which then hides the ticket counter's fetch from DRAM.
template <class T> __device__ void prefetch_tickets(const ScratchArrays<T> &scratch) {
  if (threadIdx.x == 0 && blockIdx.x == 0) prefetch(scratch.counters);
}

// Collects the `count` partials of one row of the grid and finds the last block to deliver one,
// with no block waiting. The scratch has a counter for each row.
template <class T> struct DrainTicket {
  unsigned &counter;
  T *partials;
  unsigned index, count;

  __device__ DrainTicket(const ScratchArrays<T> &scratch, unsigned index, unsigned count)
      : counter(scratch.counters[blockIdx.y]), partials(scratch.values + (blockIdx.y * count)),
        index(index), count(count) {}

  // True in every thread of the last block to call it. The atomic's release publishes this block's
  // partial, and its acquire shows the last block all the others.
  __device__ bool deliver(T partial) const {
    bool last = false;
    if (threadIdx.x == 0) {
      partials[index] = partial;
      const DeviceAtomic<unsigned> tickets(counter);
      last = tickets.fetch_add(1, cuda::memory_order_acq_rel) == count - 1;
      if (last) tickets.store(0, cuda::memory_order_relaxed); // ready for the next call
    }
    return __syncthreads_or(last);
  }
};

// A ticket counter takes two of the scratch's counters.
constexpr size_t TICKET_COUNTERS = 2;

// A place in the order in which one call's blocks asked, and the number of that call, from which
// its tags come. Whoever holds a ticket is running, and so may be waited for.
struct Ticket {
  uint32_t index, call;
};

// A whole warp calls it, and does not wait for the answer. In C++ it would: ptxas merges the lanes'
// atomics on an address that it knows to be uniform, and copies a branch's result at once.
inline __device__ Ticket draw_ticket(unsigned *counters) {
  uint64_t drawn = 0;
  asm volatile("{ .reg .pred first; .reg .u32 lane; .reg .u64 address; mov.u32 lane, %%laneid; "
               "setp.eq.u32 first, lane, 0; mad.wide.u32 address, lane, 8, %1; "
               "@first atom.global.add.u64 %0, [address], 1; }"
               : "+l"(drawn)
               : "l"(__cvta_generic_to_global(counters))
               : "memory");
  return bit_cast<Ticket>(drawn);
}

// Gives every lane the ticket that was drawn. Every call must draw and accept `per_call` tickets.
// The last one moves the counter on to the next call.
inline __device__ Ticket accept_ticket(unsigned *counters, Ticket drawn, unsigned per_call) {
  const Ticket ticket = shuffle(drawn, 0);
  if (ticket.index == per_call - 1 && lane_id() == 0)
    atomicExch(reinterpret_cast<unsigned long long *>(counters),
               bit_cast<uint64_t>(Ticket{0, ticket.call + 1}));
  return ticket;
}

} // namespace coopbench
