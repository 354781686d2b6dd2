// A reusable one-way signal between the warps of a block. It fires once `senders` warps have sent
// it, and senders never wait. From sm_90 it is an mbarrier, on which copies can also report.
#pragma once

#include "common/warp.cuh"

#include <cuda/atomic>
// The host's pass must see whatever device variables these declare.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#include <cuda/ptx>
#endif

namespace coopbench {

#if __CUDA_ARCH__ >= 900
constexpr bool HAS_BULK_COPY = true;
// The copy engine is not a thread: it needs this fence to see a thread's shared-memory writes.
inline __device__ void order_before_copies() {
  cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
}
inline __device__ void prefetch_bulk(const void *from, uint32_t bytes) {
  if (lane_id() == 0)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(from)),
                 "r"(bytes));
}
#else
constexpr bool HAS_BULK_COPY = false;
inline __device__ void prefetch_bulk(const void *, uint32_t) {}
inline __device__ void order_before_copies() {}
#endif

class Signal {
public:
#if __CUDA_ARCH__ >= 900
  __device__ void init(unsigned senders) {
    cuda::ptx::mbarrier_init(&state, senders * WARP_THREADS);
  }

  // A whole warp sends, and each lane's earlier accesses happen before the signal.
  __device__ void send() { cuda::ptx::mbarrier_arrive(&state); }

  // Waits for the signal's nth firing, from 0. It must not be able to fire twice meanwhile.
  __device__ void await(unsigned nth) {
    while (!cuda::ptx::mbarrier_try_wait_parity(&state, nth % 2)) {
    }
  }

  // Sends, and holds the signal back until the copy engine has brought `bytes` to shared memory.
  __device__ void send_after_copy(void *to, const void *from, uint32_t bytes) {
    namespace ptx = cuda::ptx;
    if (lane_id() > 0) return send();
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &state,
                                   bytes);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, to, from, bytes, &state);
  }

private:
  uint64_t state;
#else
  __device__ void init(unsigned senders) {
    sent = 0;
    needed = senders;
  }
  __device__ void send() {
    __syncwarp();
    if (lane_id() == 0) Counter(sent).fetch_add(1, cuda::memory_order_release);
    __syncwarp();
  }
  __device__ void await(unsigned nth) {
    while (Counter(sent).load(cuda::memory_order_acquire) < (nth + 1) * needed) {
    }
  }

  __device__ void send_after_copy(void *, const void *, uint32_t) { __trap(); } // no copy engine

private:
  using Counter = cuda::atomic_ref<unsigned, cuda::thread_scope_block>;
  unsigned sent, needed;
#endif
};

} // namespace coopbench
