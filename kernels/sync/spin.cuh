// Waiting for another block or GPU, with a deadline.
#pragma once

#include "sync/barrier.cuh"

#include <cuda/atomic>

namespace cb_sync {

// An acquiring load empties the SM's L1 cache at every poll. Where there is a fence that only
// acquires, polls are relaxed and that happens once.
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
#define CB_SYNC_ACQUIRE_FENCE
#define CB_SYNC_POLL_ORDER cuda::memory_order_relaxed
#else
#define CB_SYNC_POLL_ORDER cuda::memory_order_acquire
#endif

// The deadline is a budget of polls for a thread's whole kernel, worth a second or so. Unlike a
// clock it costs nothing to check, and it stands still while another process has the GPU.
class Spinner {
public:
  __device__ explicit Spinner(const SyncMemory &memory) : report(memory.report) {}

  // Acquires `counter` once it has reached `target`, or reports that it gave up.
  template <cuda::thread_scope Scope> __device__ void await(unsigned *counter, unsigned target) {
    const cuda::atomic_ref<unsigned, Scope> count(*counter);
    while (count.load(CB_SYNC_POLL_ORDER) < target) {
      if (polls_left == 0) {
        report->gave_up = 1;
        return;
      }
      polls_left--;
    }
#ifdef CB_SYNC_ACQUIRE_FENCE
    if constexpr (Scope == cuda::thread_scope_device)
      asm volatile("fence.acquire.gpu;" ::: "memory");
    else
      asm volatile("fence.acquire.sys;" ::: "memory");
#endif
  }

private:
  cb_sync_report *report;
  unsigned polls_left = 1 << 20;
};

// A barrier that makes blocks wait for each other, which only a cooperative launch allows.
struct AcrossGrid : BarrierDefaults {
  static constexpr int UNROLL = 1;
  static constexpr LaunchKind how() { return {true}; }
  __device__ Members members() const { return whole_grid(); }
};

} // namespace cb_sync
