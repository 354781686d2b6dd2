// Turns a barrier into a mechanism. The timed kernel and the proof call the same sync().
#pragma once

#include "sync/proof.cuh"

#include <cooperative_groups.h>

namespace cb_sync {

namespace cg = cooperative_groups;

// A barrier derives from this, overrides what differs, and adds a constructor from the memory,
// members() and sync().
struct BarrierDefaults {
  static constexpr int MIN_CC = 60;
  static constexpr int UNROLL = 32; // leaves a thirty-second of the loop's own cost in the time
  static constexpr LaunchKind how() { return {}; }
  template <class Body> __device__ void enter(Body body) { body(); }
};

template <class Barrier> CB_SYNC_KERNEL void repeat_barrier(SyncMemory memory, int repeats) {
  Barrier barrier(memory);
  barrier.enter([&] {
#pragma unroll 1
    for (int done = 0; done < repeats; done += Barrier::UNROLL) {
#pragma unroll
      for (int i = 0; i < Barrier::UNROLL; i++) barrier.sync();
    }
  });
}

template <class Barrier> CB_SYNC_KERNEL void prove_barrier(SyncMemory memory, bool removed) {
  Barrier barrier(memory);
  const Members members = barrier.members();
  barrier.enter([&] {
#pragma unroll 1
    for (unsigned round = 1; round <= CB_PROOF_ROUNDS; round++) {
      write_round(memory, members, round);
      if (!removed) barrier.sync();
      check_round(memory, members, round);
    }
  });
}

template <class Barrier> struct BarrierHooks {
  static int prepare(cb_sync_case *run) {
    const void *timed = address(repeat_barrier<Barrier>);
    CB_SYNC_TRY(require_cc(run, timed, Barrier::MIN_CC));
    return require_resident(run, Barrier::how(), {timed, address(prove_barrier<Barrier>)});
  }

  static int enqueue(cb_sync_case *run, int repeats) {
    CB_SYNC_TRY(clear_counters(run));
    return launch(run, stream(run), Barrier::how(), repeat_barrier<Barrier>, workspace(run).memory,
                  repeats);
  }

  static int prove(cb_sync_case *run, bool removed) {
    CB_SYNC_TRY(clear_memory(run));
    return launch(run, stream(run), Barrier::how(), prove_barrier<Barrier>, workspace(run).memory,
                  removed);
  }
};

template <class Barrier>
constexpr cb_sync_hooks
barrier_hooks(int (*prepare)(cb_sync_case *) = BarrierHooks<Barrier>::prepare) {
  return {prepare, BarrierHooks<Barrier>::enqueue, BarrierHooks<Barrier>::prove};
}

} // namespace cb_sync
