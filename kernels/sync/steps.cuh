// What the kernels of a chain do. Timed ones do nothing; those of a proof pass its rounds along.
#pragma once

#include "sync/proof.cuh"

namespace cb_sync {

constexpr int PROOF_STEPS = CB_PROOF_ROUNDS + 1;

struct Idle {
  __device__ void operator()(unsigned) const {}
};

// Checks what the kernel before wrote, and writes for the kernel after.
struct Relay {
  SyncMemory memory;
  bool fused; // each round is written and checked in one kernel, with no boundary between

  __device__ void operator()(unsigned step) const {
    if (step > 0) {
      if (fused) write_round(memory, whole_grid(), step);
      check_round(memory, whole_grid(), step);
    }
    if (step < CB_PROOF_ROUNDS && !fused) write_round(memory, whole_grid(), step + 1);
  }
};

} // namespace cb_sync
