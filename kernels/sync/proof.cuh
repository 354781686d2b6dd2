// A barrier proves itself by passing data. In each round every member of the group writes the
// round's number, one of them late; after the barrier each reads the late one's and another's.
#pragma once

#include "sync/workspace.cuh"

namespace cb_sync {

// About 100 microseconds: many times the slowest mechanism, so lateness cannot go unseen by luck.
constexpr long long STRAGGLER_CYCLES = 200000;

// The consecutive threads that one barrier joins.
struct Members {
  unsigned first, rank, size;
};

__device__ inline unsigned thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

// The calling thread's group, given its place there.
__device__ inline Members group_of(unsigned rank, unsigned size) {
  return {thread_in_grid() - rank, rank, size};
}

__device__ inline Members whole_grid() { return {0, thread_in_grid(), gridDim.x * blockDim.x}; }

// Rounds alternate between two sets of slots. That needs only one barrier a round, and leaves the
// old value in the reader's L1 cache, where a barrier that does not acquire would find it.
__device__ inline unsigned *slots_of(const SyncMemory &memory, Members members, unsigned round) {
  return memory.slots + (round % 2 * memory.threads + members.first);
}

__device__ inline void write_round(const SyncMemory &memory, Members members, unsigned round) {
  if (members.rank == cb_straggler(round, members.size))
    for (const long long start = clock64(); clock64() - start < STRAGGLER_CYCLES;) {
    }
  asm volatile("" ::: "memory");
  slots_of(memory, members, round)[members.rank] = round;
  asm volatile("" ::: "memory");
}

__device__ inline void record_round(const SyncMemory &memory, unsigned round, bool fresh) {
  if (!fresh) memory.report->stale_round = round;
  if (thread_in_grid() == 0 && memory.grid_rank == 0) memory.report->rounds++;
}

__device__ inline void check_round(const SyncMemory &memory, Members members, unsigned round) {
  const unsigned *slots = slots_of(memory, members, round);
  const unsigned late = slots[cb_straggler(round, members.size)];
  const unsigned opposite = slots[members.size - 1 - members.rank];
  record_round(memory, round, late == round && opposite == round);
}

} // namespace cb_sync
