// A reusable barrier in shared memory, at which some warps of a block arrive and others wait. A
// phase completes when every expected warp has arrived, and arriving never blocks. From sm_80 it is
// the hardware's mbarrier, on which copies can also arrive. Before that it is a counter.
#pragma once

#include "coopbench/warp_tile.cuh"

#include <cuda/atomic>
#include <cuda_pipeline_primitives.h>
// The host's pass must see whatever device variables this declares.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#include <cuda/ptx>
#endif

namespace coopbench {

// A warp starts to copy whole warp tiles to shared memory, lane i the vectors i, i + 32 and so on.
// From sm_80 they bypass the registers, and the warp goes on meanwhile.
inline __device__ void start_warp_copy(void *to, const void *from, uint32_t bytes) {
  using Lanes = uint4[WARP_THREADS];
  auto *target = static_cast<Lanes *>(to);
  const auto *source = static_cast<const Lanes *>(from);
#pragma unroll 2
  for (uint32_t left = bytes / WARP_TILE_BYTES; left > 0; left--) {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      __pipeline_memcpy_async(&target[k][lane_id()], &source[k][lane_id()], VECTOR_BYTES);
    target += THREAD_VECTORS;
    source += THREAD_VECTORS;
  }
}

inline __device__ void finish_warp_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncwarp();
}

#if __CUDA_ARCH__ >= 800
inline __device__ uint32_t shared_address(const void *address) {
  return __cvta_generic_to_shared(address);
}

inline __device__ void init_mbarrier(uint64_t &state, uint32_t arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(&state)), "r"(arrivals)
               : "memory");
}
#endif

#if __CUDA_ARCH__ >= 900
constexpr bool HAS_ASYNC_COPY = true;
// How many times a warp arrives in one Mbarrier::arrive_and_copy.
constexpr unsigned COPY_ARRIVALS = 1;

// The instructions that CUDA 12.4's cuda::ptx lacks are written out. Those that name a block's own
// shared memory came with PTX 8.6, in CUDA 12.8.
#define CB_HAS_PTX_86 (CB_NVCC_VERSION >= 1208)

// The copy engine is not a thread: it needs this fence to see a thread's shared-memory accesses.
inline __device__ void order_before_copies() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// On sm_120 a copy to the cluster's shared memory is a slow call into the driver.
inline __device__ void copy_bulk(void *to, const void *from, uint32_t bytes, uint64_t &arrived) {
  asm volatile(
      "cp.async.bulk."
#if CB_HAS_PTX_86
      "shared::cta"
#else
      "shared::cluster"
#endif
      ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(shared_address(to)),
      "l"(__cvta_generic_to_global(from)), "r"(bytes), "r"(shared_address(&arrived))
      : "memory");
}

// A whole warp calls it.
inline __device__ void prefetch_bulk(const void *from, uint32_t bytes) {
  if (lane_id() == 0)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(from)),
                 "r"(bytes));
}

class Mbarrier {
public:
  __device__ void init(unsigned warps) { init_mbarrier(state, warps * WARP_THREADS); }

  // A whole warp arrives, and each lane's earlier accesses happen before the phase completes.
  __device__ void arrive() { cuda::ptx::mbarrier_arrive(&state); }

  // Waits for a phase, counted from 0. The next phase must not be able to complete meanwhile.
  __device__ void wait(unsigned phase) {
    while (!cuda::ptx::mbarrier_try_wait_parity(&state, phase % 2)) {
    }
  }

  // Arrives, and holds the phase open until `count` warp tiles have been copied to shared memory.
  template <class In> __device__ void arrive_and_copy(void *to, const In &from, unsigned count) {
    namespace ptx = cuda::ptx;
    if (lane_id() > 0) return arrive();
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &state,
                                   count * WarpTile<ValueOf<In>>::BYTES);
    for_each_piece(to, from, count, [&](void *target, const void *source, uint32_t bytes) {
      copy_bulk(target, source, bytes, state);
    });
  }

private:
  uint64_t state;
};

#elif __CUDA_ARCH__ >= 800
constexpr bool HAS_ASYNC_COPY = true;
constexpr unsigned COPY_ARRIVALS = 2;
inline __device__ void order_before_copies() {}
inline __device__ void prefetch_bulk(const void *, uint32_t) {}

class Mbarrier {
public:
  __device__ void init(unsigned warps) { init_mbarrier(state, warps * WARP_THREADS); }
  __device__ void arrive() {
    asm volatile(
        "{ .reg .b64 token; mbarrier.arrive.shared.b64 token, [%0]; }" ::"r"(shared_address(&state))
        : "memory");
  }
  // CUDA's own __mbarrier_test_wait_parity traps before sm_90, though the instruction exists.
  __device__ void wait(unsigned phase) {
    for (;; __nanosleep(40)) { // this test does not suspend the warp, and others need the SM
      uint32_t complete;
      asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; "
                   "selp.b32 %0, 1, 0, p; }"
                   : "=r"(complete)
                   : "r"(shared_address(&state)), "r"(phase % 2)
                   : "memory");
      if (complete) return;
    }
  }
  // Each lane arrives now, and again when its copies land. __pipeline_arrive_on would add the
  // second to the count by itself, but compute-sanitizer's synccheck misses that and reports an
  // error.
  template <class In> __device__ void arrive_and_copy(void *to, const In &from, unsigned count) {
    for_each_piece(to, from, count, start_warp_copy);
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared_address(&state))
                 : "memory");
    arrive();
  }

private:
  uint64_t state;
};

#else
constexpr bool HAS_ASYNC_COPY = false;
constexpr unsigned COPY_ARRIVALS = 1;
inline __device__ void order_before_copies() {}
inline __device__ void prefetch_bulk(const void *, uint32_t) {}

class Mbarrier {
public:
  __device__ void init(unsigned warps) {
    arrivals = 0;
    expected = warps;
  }
  __device__ void arrive() {
    __syncwarp();
    if (lane_id() == 0) BlockAtomic(arrivals).fetch_add(1, cuda::memory_order_release);
    __syncwarp();
  }
  __device__ void wait(unsigned phase) {
    while (BlockAtomic(arrivals).load(cuda::memory_order_acquire) < (phase + 1) * expected) {
    }
  }
  // Never called, as there is no asynchronous copy.
  template <class In> __device__ void arrive_and_copy(void *, const In &, unsigned) { __trap(); }

private:
  using BlockAtomic = cuda::atomic_ref<unsigned, cuda::thread_scope_block>;
  unsigned arrivals, expected;
};
#endif

// Starts `count` copyable warp tiles on their way to L2. A whole warp calls it.
template <class In> __device__ void prefetch_warp_tiles(const In &from, unsigned count) {
  for_each_array(from, [&](int, const auto *items) {
    prefetch_bulk(items, count * (WarpTile<ValueOf<In>>::ITEMS * unsigned{sizeof *items}));
  });
}

} // namespace coopbench
