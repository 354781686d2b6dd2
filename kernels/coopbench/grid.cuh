// How the blocks of a grid work together through global memory: tickets that find the last block to
// finish or hand out work in order, and a tile status that running blocks poll.
#pragma once

#include "coopbench/launch.cuh"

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

// A counter that hands out pieces of work takes two of the scratch's, and is never reset.
constexpr size_t TICKET_COUNTERS = 2;

inline __device__ uint64_t draw_ticket(unsigned *counters) {
  return DeviceAtomic<uint64_t>(*reinterpret_cast<uint64_t *>(counters))
      .fetch_add(1, cuda::memory_order_relaxed);
}

// Each block must stop at its first ticket past the last piece. Every call then takes the same
// number of tickets, so a ticket also tells which call this is, and so what its tags are.
struct TicketedCall {
  uint32_t number;
  uint32_t first_ticket; // only the low 32 bits matter

  __device__ TicketedCall(uint64_t any_ticket, unsigned pieces) {
    const uint64_t tickets_per_call = uint64_t{pieces} + gridDim.x;
    number = any_ticket / tickets_per_call;
    first_ticket = number * tickets_per_call;
  }
  __device__ uint32_t index_of(uint64_t ticket) const { return ticket - first_ticket; }
};

template <class T> struct Tagged {
  T value;
  uint32_t tag;
};

// Passes a value of any size between running blocks with no fence. Each 32 bits of it travel in one
// atomic word with a tag, so a reader that sees the tag it expects has the value too. It orders no
// other memory.
template <class T> class TileStatus {
public:
  __device__ void publish(T value, uint32_t tag) {
    const auto payload = Words<T>::of(value);
#pragma unroll
    for (int i = 0; i < Words<T>::COUNT; i++)
      DeviceAtomic<uint64_t>(words[i]).store(uint64_t{tag} << 32 | payload.word[i],
                                             cuda::memory_order_relaxed);
  }

  // The tag is 0 if nothing is published, or if the words disagree because a writer is half done.
  __device__ Tagged<T> poll() {
    Words<T> payload;
    uint32_t tag = 0;
#pragma unroll
    for (int i = 0; i < Words<T>::COUNT; i++) {
      const uint64_t word = DeviceAtomic<uint64_t>(words[i]).load(cuda::memory_order_relaxed);
      payload.word[i] = static_cast<uint32_t>(word);
      tag = i == 0 || word >> 32 == tag ? word >> 32 : 0;
    }
    return {payload.value(), tag};
  }

  __device__ T wait_for(uint32_t tag) {
    Tagged<T> seen = poll();
    while (seen.tag != tag) seen = poll();
    return seen.value;
  }

private:
  uint64_t words[Words<T>::COUNT];
};

template <class Op> using StatusScratch = ScratchArrays<TileStatus<AccumOf<Op>>>;

// The tag of the nth message since the scratch was zeroed, so that a status needs no reset between
// calls. It is even, which leaves the next number for a second kind of message, and never 0.
// The count must be kept on the device: a graph would freeze a kernel argument.
inline __device__ uint32_t tag_of(uint32_t message) { return 2 * message | 0x80000000; }

} // namespace coopbench
