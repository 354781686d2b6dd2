// The ceilings: kernels that only read a problem's input, or only copy it, as fast as we know how.
// No one shape is the fastest on every GPU and size, so a race tries them all and keeps the best.
#include "builtin.h"
#include "strategies/adapter.cuh"

namespace coopbench {
namespace {

using RawVector = Vector<uint32_t>;

// The input as whole vectors from the start of its cache line, but for a few bytes at each end.
struct InputExtent {
  const char *in;
  char *out;
  uint64_t first, end; // vectors
  uint64_t first_byte, end_byte;

  InputExtent(const cb_problem &problem, const cb_buffers &buffers) {
    first_byte = reinterpret_cast<uintptr_t>(buffers.in) % LINE_BYTES;
    end_byte = first_byte + (problem.n * cb_dtype_size(problem.dtype));
    in = static_cast<const char *>(buffers.in) - first_byte;
    out = static_cast<char *>(buffers.out) - first_byte;
    first = divide_up(first_byte, VECTOR_BYTES);
    end = std::max(first, end_byte / VECTOR_BYTES);
  }

  __device__ bool holds(uint64_t vector) const { return vector >= first && vector < end; }

  // The first warp's lanes take one loose byte each.
  __device__ bool loose_byte(uint64_t &at) const {
    if (blockIdx.x > 0 || threadIdx.x >= 2 * VECTOR_BYTES) return false;
    at = (VECTOR_BYTES * (threadIdx.x < VECTOR_BYTES ? first - 1 : end - 1)) + threadIdx.x;
    return at >= first_byte && at < end_byte;
  }
};

template <int LOADS> __global__ void read_all(InputExtent extent, uint32_t *sink) {
  uint64_t at = 0;
  const uint32_t loose = extent.loose_byte(at) ? extent.in[at] : 0;
  uint32_t mixed = 0;
  const uint64_t tile = uint64_t{blockDim.x} * LOADS;
#pragma unroll 1
  for (uint64_t first = (blockIdx.x * tile) + threadIdx.x; first < extent.end;
       first += gridDim.x * tile) {
    RawVector loaded[LOADS] = {};
#pragma unroll
    for (int k = 0; k < LOADS; k++)
      if (const uint64_t i = first + (k * blockDim.x); extent.holds(i))
        loaded[k] = RawVector::load(extent.in + (i * VECTOR_BYTES));
    for (const RawVector &vector : loaded)
      for (const uint32_t word : vector.word) mixed += word;
  }
  // Almost never true, but the compiler cannot know that, so it keeps the loads.
  if (mixed + loose == 0x5EED1E55) *sink = mixed;
}

__global__ void copy_all(InputExtent extent) {
  uint64_t at = 0;
  const bool has_loose = extent.loose_byte(at);
  const char loose = has_loose ? extent.in[at] : char{};
  const uint64_t i = (uint64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (extent.holds(i))
    RawVector::load(extent.in + (i * VECTOR_BYTES)).store(extent.out + (i * VECTOR_BYTES));
  if (has_loose) extent.out[at] = loose;
}

// BLOCKS_PER_SM of 0 gives every tile a block of its own.
template <int BLOCK, int LOADS, int BLOCKS_PER_SM>
int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  const uint64_t tiles =
      divide_up(view_bytes(shape_of(*problem)), uint64_t{BLOCK} * LOADS * VECTOR_BYTES);
  const uint64_t most = BLOCKS_PER_SM ? BLOCKS_PER_SM * device->sm_count : INT32_MAX;
  plan->block = BLOCK;
  plan->grid = static_cast<int>(std::min(tiles, most));
  plan->scratch_bytes = sizeof(uint32_t);
  return CB_OK;
}

KernelLaunch launch(const cb_plan &plan, const cb_buffers &buffers) {
  return KernelLaunch(static_cast<cudaStream_t>(buffers.stream), plan.grid, plan.block);
}

template <int LOADS>
int enqueue_read(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return launch(*plan, *buffers)(read_all<LOADS>, InputExtent(*problem, *buffers),
                                 static_cast<uint32_t *>(buffers->scratch));
}

int enqueue_copy(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return launch(*plan, *buffers)(copy_all, InputExtent(*problem, *buffers));
}

int plan_memcpy(const cb_problem *, const cb_device *, cb_plan *) { return CB_OK; }

int enqueue_memcpy(const cb_problem *problem, const cb_plan *, const cb_buffers *buffers) {
  return cudaMemcpyAsync(buffers->out, buffers->in, problem->n * cb_dtype_size(problem->dtype),
                         cudaMemcpyDeviceToDevice, static_cast<cudaStream_t>(buffers->stream));
}

constexpr unsigned READS = CB_CAN_REDUCE | CB_CAN_SEGMENTS | CB_CAN_STEPS;
constexpr unsigned COPIES = CB_CAN_SCAN | CB_CAN_SEGMENTS;

const cb_strategy CEILINGS[] = {
    {"read-1", "one load a thread", READS, plan<256, 1, 0>, nullptr, enqueue_read<1>},
    {"read-4", "four loads a thread", READS, plan<512, 4, 0>, nullptr, enqueue_read<4>},
    {"read-8", "eight loads a thread", READS, plan<512, 8, 0>, nullptr, enqueue_read<8>},
    {"read-loop", "one wave of blocks", READS, plan<512, 4, 4>, nullptr, enqueue_read<4>},
    {"copy", "one vector a thread", COPIES, plan<256, 1, 0>, nullptr, enqueue_copy},
    {"memcpy", "cudaMemcpyAsync", COPIES, plan_memcpy, nullptr, enqueue_memcpy},
};

} // namespace
} // namespace coopbench

using coopbench::CEILINGS;

const cb_strategy *const cb_gpu_ceilings[] = {
    &CEILINGS[0], &CEILINGS[1], &CEILINGS[2], &CEILINGS[3], &CEILINGS[4], &CEILINGS[5], nullptr};
