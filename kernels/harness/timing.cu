// The kernels that surround a timed call: the L2 flush and its unpinning, the gate, the
// neighbour and the clock probe. And the empty one, which --explain times.
#include "harness/harness.h"
#include "harness/launch.cuh"

namespace harness {
namespace {

constexpr uint64_t probe_ns = 8000;
constexpr unsigned largest_block = 1024;
constexpr uintptr_t line_bytes = 128;

__device__ uint64_t global_ns() {
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// The store never happens, but the compiler cannot know that, so it keeps the loads.
__global__ void flush_l2(uint4 *zeros, size_t count) {
  unsigned seen = 0;
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t i = (size_t{blockIdx.x} * blockDim.x) + threadIdx.x; i < count; i += stride) {
    const uint4 words = zeros[i];
    seen |= words.x | words.y | words.z | words.w;
  }
  if (seen != 0) zeros->x = 0;
}

__global__ void unpin_lines(uintptr_t first_line, uintptr_t end) {
  const uintptr_t stride = uintptr_t{gridDim.x} * blockDim.x * line_bytes;
  const uintptr_t thread = (uintptr_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  KEEP_ROLLED
  for (uintptr_t line = first_line + (thread * line_bytes); line < end; line += stride) {
#if __CUDA_ARCH__ >= 800
    asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(line) : "memory");
#endif
  }
}

__global__ void hold_stream(Gate *gate, uint64_t deadline_ns) {
  const uint64_t start = global_ns();
  while (gate->open == 0) {
    if (global_ns() - start > deadline_ns) {
      gate->expired = 1;
      return;
    }
  }
}

// Returns whether stays() turned false in time. It polls seldom, so that it takes no bandwidth.
template <class Stays> __device__ bool outlast(Stays stays, uint64_t limit_ns) {
  const uint64_t start = global_ns();
  while (stays()) {
    if (global_ns() - start > limit_ns) return false;
#if __CUDA_ARCH__ >= 700
    __nanosleep(50000);
#endif
  }
  return true;
}

__device__ volatile uint64_t first_block_left_ns;

// Only the first block reads the host's orders, and the others follow it: reads of host memory from
// dozens of SMs stall every kernel on the GPU. The idle threads wait at the barrier, which keeps
// their places on the SM.
__global__ __launch_bounds__(largest_block) void occupy_sms(Neighbour *neighbour,
                                                            uint64_t patience_ns,
                                                            uint64_t hold_ns) {
  if (threadIdx.x == 0) {
    const uint64_t arrived_ns = global_ns();
    neighbour->holds[blockIdx.x] = 1;
    __threadfence_system();
    if (blockIdx.x > 0) {
      if (neighbour->order == NEIGHBOUR_STAY) // or it came after the first had gone
        outlast([=] { return first_block_left_ns < arrived_ns; }, patience_ns + hold_ns);
    } else {
      if (outlast([=] { return neighbour->order == NEIGHBOUR_STAY; }, patience_ns))
        outlast([=] { return neighbour->order == NEIGHBOUR_COUNT_DOWN; }, hold_ns);
      first_block_left_ns = global_ns();
    }
    neighbour->holds[blockIdx.x] = 0;
  }
  __syncthreads();
}

__device__ uint64_t next_tick(uint64_t last) {
  uint64_t now = global_ns();
  while (now == last) now = global_ns();
  return now;
}

// Starting and ending on a tick makes a coarse timer as good as a fine one.
__global__ void read_clock(ClockReading *reading) {
  const uint64_t start = next_tick(global_ns());
  const long long first_cycle = clock64();
  uint64_t now = start;
  uint64_t tick = UINT64_MAX;
  while (now - start < probe_ns) {
    const uint64_t next = next_tick(now);
    tick = lesser(tick, next - now);
    now = next;
  }
  *reading = {static_cast<uint64_t>(clock64() - first_cycle), now - start, tick};
}

__global__ void do_nothing(int /*unused*/) {}

} // namespace
} // namespace harness

int harness_flush(void *zeros, size_t bytes, int sm_count, void *stream) {
  return harness::launch(harness::flush_l2, 4 * sm_count, 512, stream, static_cast<uint4 *>(zeros),
                         bytes / sizeof(uint4));
}

int harness_unpin(const void *start, size_t bytes, int sm_count, void *stream) {
  const auto address = reinterpret_cast<uintptr_t>(start);
  return harness::launch(harness::unpin_lines, 4 * sm_count, 512, stream,
                         address - (address % harness::line_bytes), address + bytes);
}

int harness_hold(Gate *gate, uint64_t deadline_ns, void *stream) {
  return harness::launch(harness::hold_stream, 1, 1, stream, gate, deadline_ns);
}

// On Turing one such block has all of an SM's threads. On later GPUs it has all of the shared
// memory, of which every other block needs 1 KiB.
int harness_occupy(Neighbour *neighbour, int sms, uint64_t patience_ns, uint64_t hold_ns,
                   void *stream) {
  using namespace harness;
  int device = 0;
  int bytes = 0;
  if (const int code = cudaGetDevice(&device)) return code;
  if (const int code =
          cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device))
    return code;
  if (const int code =
          cudaFuncSetAttribute(occupy_sms, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes))
    return code;
  const cudaLaunchConfig_t config = {static_cast<unsigned>(sms), largest_block,
                                     static_cast<size_t>(bytes), static_cast<cudaStream_t>(stream)};
  return cudaLaunchKernelEx(&config, occupy_sms, neighbour, patience_ns, hold_ns);
}

int harness_read_clock(ClockReading *reading, void *stream) {
  return harness::launch(harness::read_clock, 1, 1, stream, reading);
}

int harness_launch_empty(void *stream) {
  return harness::launch(harness::do_nothing, 1, 32, stream, 0);
}
