// The ceilings: kernels that only read a problem's inputs and write its output, as fast as we know
// how. No one shape is the fastest on every GPU and size, so a race tries them all and keeps the
// best.
#include "builtin.h"
#include "strategies/adapter.cuh"

#include <array>

namespace coopbench {
namespace {

using RawVector = Vector<uint32_t>;

// An array as whole vectors from the start of its cache line, but for a few bytes at each end.
struct Extent {
  char *line;
  uint64_t first, end; // vectors
  uint64_t first_byte, end_byte;

  Extent(const void *start, uint64_t bytes) {
    first_byte = reinterpret_cast<uintptr_t>(start) % LINE_BYTES;
    end_byte = first_byte + bytes;
    line = static_cast<char *>(const_cast<void *>(start)) - first_byte;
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

template <int LOADS> __global__ void read_all(Extent extent, uint32_t *sink) {
  uint64_t at = 0;
  const uint32_t loose = extent.loose_byte(at) ? extent.line[at] : 0;
  uint32_t mixed = 0;
  const uint64_t tile = uint64_t{blockDim.x} * LOADS;
#pragma unroll 1
  for (uint64_t first = (blockIdx.x * tile) + threadIdx.x; first < extent.end;
       first += gridDim.x * tile) {
    RawVector loaded[LOADS] = {};
#pragma unroll
    for (int k = 0; k < LOADS; k++)
      if (const uint64_t i = first + (k * blockDim.x); extent.holds(i))
        loaded[k] = RawVector::load(extent.line + (i * VECTOR_BYTES));
    for (const RawVector &vector : loaded)
      for (const uint32_t word : vector.word) mixed += word;
  }
  // Almost never true, but the compiler cannot know that, so it keeps the loads.
  if (mixed + loose == 0x5EED1E55) *sink = mixed;
}

__global__ void copy_all(Extent extent, char *out_line) {
  uint64_t at = 0;
  const bool has_loose = extent.loose_byte(at);
  const char loose = has_loose ? extent.line[at] : char{};
  const uint64_t i = (uint64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (extent.holds(i))
    RawVector::load(extent.line + (i * VECTOR_BYTES)).store(out_line + (i * VECTOR_BYTES));
  if (has_loose) out_line[at] = loose;
}

// An array that is read or written, with an equal share of whole cache lines for each block.
struct SharedExtent : Extent {
  unsigned share;

  SharedExtent(const void *start, uint64_t bytes, int grid)
      : Extent(start, bytes), share(round_up(divide_up(end, grid), LINE_BYTES / VECTOR_BYTES)) {}

  // This thread's kth vector, and whether it has one.
  __device__ char *vector(int k) const { return line + (number(k) * VECTOR_BYTES); }
  __device__ bool has(int k) const {
    return (k * blockDim.x) + threadIdx.x < share && holds(number(k));
  }

private:
  __device__ uint64_t number(int k) const {
    return (uint64_t{blockIdx.x} * share) + (k * blockDim.x) + threadIdx.x;
  }
};

template <int LOADS> struct LoadedShare {
  uint32_t loose = 0;
  RawVector vectors[LOADS] = {};

  explicit __device__ LoadedShare(const SharedExtent &extent) {
    if (uint64_t at = 0; extent.loose_byte(at)) loose = static_cast<uint8_t>(extent.line[at]);
#pragma unroll
    for (int k = 0; k < LOADS; k++)
      if (extent.has(k)) vectors[k] = RawVector::load(extent.vector(k));
  }
  __device__ uint32_t mix() const {
    uint32_t mixed = loose;
    for (const RawVector &vector : vectors)
      for (const uint32_t word : vector.word) mixed += word;
    return mixed;
  }
};

// For arrays of different sizes. They advance in proportion, as they must in a real call.
template <int LOADS, int INPUTS>
__global__ void move_all(SharedExtent in, SharedExtent second, SharedExtent third, SharedExtent out,
                         uint32_t *sink) {
  const LoadedShare<LOADS> items(in);
  uint32_t mixed = INPUTS > 1 ? LoadedShare<LOADS>(second).mix() : 0;
  if (INPUTS > 2) mixed += LoadedShare<LOADS>(third).mix();
  mixed += items.mix();
#pragma unroll
  for (int k = 0; k < LOADS; k++)
    if (out.has(k)) repeat(mixed).store(out.vector(k));
  if (uint64_t at = 0; out.loose_byte(at)) out.line[at] = static_cast<char>(mixed);
  if (mixed == 0x5EED1E55) *sink = mixed;
}

struct ArrayBytes {
  uint64_t in, offsets, out;

  explicit ArrayBytes(const cb_problem &problem)
      : in(problem.n * cb_dtype_size(problem.dtype)),
        offsets((problem.segments + 1) * problem.offset_bytes),
        out(cb_output_count(&problem) * cb_dtype_size(cb_output_dtype(&problem))) {}
};

// A read leaves out an output of one cache line, which would only add the time of a last trip.
bool is_read_or_copy(const cb_problem &problem) {
  const ArrayBytes bytes(problem);
  if (bytes.offsets > 0 || cb_operand_count(&problem) > 1) return false;
  return is_reduction(problem) ? problem.segments == 1 || bytes.out <= LINE_BYTES
                               : bytes.out == bytes.in;
}

template <int BLOCK, int LOADS>
int plan_move(const cb_problem *problem, const cb_device *, cb_plan *plan) {
  const ArrayBytes bytes(*problem);
  const uint64_t largest = std::max({bytes.in, bytes.offsets, bytes.out}) + LINE_BYTES;
  const uint64_t tiles = divide_up(largest, uint64_t{BLOCK} * LOADS * VECTOR_BYTES);
  if (is_read_or_copy(*problem) || tiles > INT32_MAX) return CB_SKIP;
  plan->block = BLOCK;
  plan->grid = static_cast<int>(tiles);
  plan->scratch_bytes = sizeof(uint32_t);
  return CB_OK;
}

// BLOCKS_PER_SM of 0 gives every tile a block of its own.
template <int BLOCK, int LOADS, int BLOCKS_PER_SM>
int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  if (!is_read_or_copy(*problem)) return CB_SKIP;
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
  return launch(*plan, *buffers)(read_all<LOADS>, Extent(buffers->in, ArrayBytes(*problem).in),
                                 static_cast<uint32_t *>(buffers->scratch));
}

int enqueue_copy(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const Extent in(buffers->in, ArrayBytes(*problem).in);
  return launch(*plan, *buffers)(copy_all, in, static_cast<char *>(buffers->out) - in.first_byte);
}

template <int LOADS>
int enqueue_move(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const ArrayBytes bytes(*problem);
  const auto input = [&](uint32_t i) {
    const bool is_operand = i < cb_operand_count(problem);
    return SharedExtent(buffers->inputs[i], is_operand ? bytes.in : bytes.offsets, plan->grid);
  };
  const std::array kernels{move_all<LOADS, 1>, move_all<LOADS, 2>, move_all<LOADS, 3>};
  return launch(*plan, *buffers)(kernels[buffers->input_count - 1], input(0), input(1), input(2),
                                 SharedExtent(buffers->out, bytes.out, plan->grid),
                                 static_cast<uint32_t *>(buffers->scratch));
}

int plan_memcpy(const cb_problem *problem, const cb_device *, cb_plan *) {
  return is_read_or_copy(*problem) ? CB_OK : CB_SKIP;
}

int enqueue_memcpy(const cb_problem *problem, const cb_plan *, const cb_buffers *buffers) {
  return cudaMemcpyAsync(buffers->out, buffers->in, problem->n * cb_dtype_size(problem->dtype),
                         cudaMemcpyDeviceToDevice, static_cast<cudaStream_t>(buffers->stream));
}

constexpr unsigned READS = CB_CAN_REDUCE, COPIES = CB_CAN_SCAN, MOVES = READS | COPIES;

const cb_strategy CEILINGS[] = {
    {"read-1", "one load a thread", READS, plan<256, 1, 0>, nullptr, enqueue_read<1>},
    {"read-4", "four loads a thread", READS, plan<512, 4, 0>, nullptr, enqueue_read<4>},
    {"read-8", "eight loads a thread", READS, plan<512, 8, 0>, nullptr, enqueue_read<8>},
    {"read-loop", "one wave of blocks", READS, plan<512, 4, 4>, nullptr, enqueue_read<4>},
    {"copy", "one vector a thread", COPIES, plan<256, 1, 0>, nullptr, enqueue_copy},
    {"memcpy", "cudaMemcpyAsync", COPIES, plan_memcpy, nullptr, enqueue_memcpy},
    {"move-1", "one vector of each array a thread", MOVES, plan_move<256, 1>, nullptr,
     enqueue_move<1>},
    {"move-2", "two vectors", MOVES, plan_move<256, 2>, nullptr, enqueue_move<2>},
    {"move-4", "four vectors", MOVES, plan_move<256, 4>, nullptr, enqueue_move<4>},
    {"move-8", "eight vectors", MOVES, plan_move<256, 8>, nullptr, enqueue_move<8>},
};

} // namespace
} // namespace coopbench

using coopbench::CEILINGS;

const cb_strategy *const cb_gpu_ceilings[] = {
    &CEILINGS[0], &CEILINGS[1], &CEILINGS[2], &CEILINGS[3], &CEILINGS[4], &CEILINGS[5],
    &CEILINGS[6], &CEILINGS[7], &CEILINGS[8], &CEILINGS[9], nullptr};
