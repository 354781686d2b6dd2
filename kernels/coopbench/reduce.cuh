// The two phases of a reduction. Each block reduces a part of a row to a partial, then one block
// reduces the row's partials. An algorithm supplies what lies between. The grid is parts (x) by
// rows (y).
#pragma once

#include "coopbench/block.cuh"
#include "coopbench/launch.cuh"
#include "coopbench/ragged.cuh"

// An SM has registers for 2,048 threads of 32 each, or 1,536 threads of 40. Code for GPUs before
// Ampere would spill with either, and Blackwell's with 32. streaming_reduce_shape follows this.
#if __CUDA_ARCH__ < 800
#define CB_REDUCE_KERNEL __global__ __launch_bounds__(MAX_BLOCK_THREADS, 1)
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
#define CB_REDUCE_KERNEL                                                                           \
  __global__ __launch_bounds__(MAX_BLOCK_THREADS, Op::FITS_32_REGISTERS ? 2 : 1)
#else
#define CB_REDUCE_KERNEL __global__ __maxnreg__(Op::FITS_32_REGISTERS ? 40 : 64)
#endif

namespace coopbench {

// An array at any alignment: whole vectors, and loose items before and after them.
template <class In> struct SplitArray {
  using T = ValueOf<In>;
  In items;
  uint64_t vector_count;
  unsigned head, loose; // the loose items before the vectors, and all of them

  __host__ __device__ SplitArray(In items, uint64_t count, unsigned alignment = VECTOR_BYTES)
      : items(items) {
    const unsigned unaligned = (-aligning_address(items) & (alignment - 1)) / ITEM_BYTES<T>;
    head = count < unaligned ? count : unaligned;
    vector_count = (count - head) / Vector<T>::ITEMS;
    loose = count - (vector_count * Vector<T>::ITEMS);
  }
  __device__ In vectors() const { return items + head; }
  __device__ uint64_t loose_index(unsigned i) const {
    return i < head ? i : i + (vector_count * Vector<T>::ITEMS);
  }
};

// The threads that reduce an array together: `parts` groups of `size`.
struct ThreadTeam {
  unsigned rank, size;
  unsigned part = 0, parts = 1;
};

// Loads vectors `step` apart, with filler in place of those past the `left` that remain, and adds
// them. The branch also keeps the loads apart from their uses. Without it, ptxas saves registers
// by waiting for each load before it issues the next.
template <class Op>
__device__ void add_batch(const Op &op, ReducerOf<Op> &reducer, const InputOf<Op> &first,
                          unsigned step, uint64_t left) {
  const VectorOf<Op> fill = coopbench::repeat(filler(op));
  Batch<ItemOf<Op>> batch;
  if (left > (THREAD_VECTORS - 1) * step) {
    load_batch(batch, first, step);
  } else {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++) {
      const bool inside = k + 1 < THREAD_VECTORS && k * step < static_cast<unsigned>(left);
      batch[k] = inside ? coopbench::load_vector(vectors_on(first, k * step)) : fill;
    }
  }
  reducer.add(batch, [&](int k) { return k * step < left; });
}

// For a commutative operator. The groups take tiles in turn, and a warp's loads are contiguous.
template <class Op>
__device__ AccumOf<Op> reduce_interleaved(const Op &op, const SplitArray<InputOf<Op>> &array,
                                          const ThreadTeam &team) {
  using Reducer = ReducerOf<Op>;
  // Load one loose item now and use it last, so that a small array costs a single trip to memory.
  const unsigned loose = team.part == 0 ? array.loose : 0;
  const auto item = team.rank < loose ? array.items[array.loose_index(team.rank)] : filler(op);

  const InputOf<Op> vectors = array.vectors();
  Reducer reducer{op};
  const unsigned tile = team.size * THREAD_VECTORS;
  const uint64_t origin = (uint64_t{team.part} * tile) + team.rank;
  const uint64_t stride = uint64_t{team.parts} * tile;
#pragma unroll 1
  for (uint64_t first = origin; first < array.vector_count; first += stride) {
    asm("" : "+l"(first)); // or the compiler keeps a 64-bit counter for each expression in it
    add_batch(op, reducer, vectors_on(vectors, first), team.size, array.vector_count - first);
  }
  AccumOf<Op> partial = reducer.result([&](unsigned number) {
    const uint64_t vector =
        origin + (number / THREAD_VECTORS * stride) + (number % THREAD_VECTORS * team.size);
    return array.head + (vector * VectorOf<Op>::ITEMS);
  });

  if (Op::HAS_PADDING || team.rank < loose)
    partial = op.combine(partial, Reducer::lift(op, item, array.loose_index(team.rank)));
#pragma unroll 1
  for (unsigned i = team.rank + team.size; i < loose; i += team.size) {
    const uint64_t index = array.loose_index(i);
    partial = op.combine(partial, Reducer::lift(op, array.items[index], index));
  }
  return partial;
}

// For any operator. Each warp takes one run of the array, and combines its lanes after every batch.
// In a team of fewer lanes, each takes a run of its own.
template <class Op>
__device__ AccumOf<Op> reduce_in_order(const Op &op, const SplitArray<InputOf<Op>> &array,
                                       const ThreadTeam &team) {
  const uint64_t thread = (uint64_t{team.part} * team.size) + team.rank;
  const uint64_t threads = uint64_t{team.parts} * team.size;
  const unsigned lanes = team.size < WARP_THREADS ? 1 : WARP_THREADS;
  const unsigned lane = team.rank % lanes;
  const unsigned together = lanes * THREAD_VECTORS;
  const auto run = thread_share<Op>((array.vector_count + together - 1) / together, thread / lanes,
                                    threads / lanes);
  AccumOf<Op> partial = op.identity();
  const auto add_loose = [&](unsigned from, unsigned to) {
#pragma unroll 1
    for (unsigned i = from; i < to; i++)
      partial = op.combine(partial, op.lift(array.items[array.loose_index(i)]));
  };

  if (thread == 0) add_loose(0, array.head);
#pragma unroll 1
  for (uint64_t batch = run.first; batch < run.end; batch++) {
    const uint64_t first = (batch * together) + (lane * THREAD_VECTORS);
    ReducerOf<Op> reducer{op};
    if (first < array.vector_count)
      add_batch(op, reducer, vectors_on(array.vectors(), first), 1, array.vector_count - first);
    partial = op.combine(partial, group_reduce(op, reducer.partial, lanes));
  }
  if (lane > 0) partial = op.identity();
  if (thread == threads - 1) add_loose(array.head, array.loose);
  return partial;
}

// This thread's partial. The team's partials, combined by part and then rank, are the aggregate.
template <class Op>
__device__ AccumOf<Op> thread_reduce(const Op &op, const SplitArray<InputOf<Op>> &array,
                                     const ThreadTeam &team) {
  if constexpr (Op::COMMUTATIVE)
    return reduce_interleaved(op, array, team);
  else
    return reduce_in_order(op, array, team);
}

template <class Op> struct ReduceCall : CallContext {
  Op op;
  InputOf<Op> in;
  ReduceOutput<Op> out; // one result for each row, or for each step
  RowOffsets offsets{};

  dim3 grid() const {
    return {static_cast<unsigned>(plan.grid / problem.rows), static_cast<unsigned>(problem.rows)};
  }
};

// One step of a reduction, as its kernels see it.
template <class Op> struct Reduction {
  Op op;
  InputOf<Op> in;
  ReduceOutput<Op> out; // this step's results, one for each row
  uint64_t row_length;
  uint32_t step;

  explicit Reduction(const ReduceCall<Op> &call, uint32_t step = 0)
      : op(call.op), in(call.in), out(call.out + step),
        row_length(call.problem.n / call.problem.rows), step(step) {}

  // The first phase. Every thread gets the block's partial.
  __device__ AccumOf<Op> reduce_part() const {
    Op step_op = op;
    if constexpr (Op::HAS_STEPS && std::is_pointer_v<ReduceOutput<Op>>)
      if (step > 0) step_op.follow(out[-1], step);
    // The vectors of a long row start on a cache line, so that a warp's load touches only four.
    const SplitArray row(in + (blockIdx.y * row_length), row_length,
                         gridDim.x > 1 ? LINE_BYTES : VECTOR_BYTES);
    const ThreadTeam team{threadIdx.x, blockDim.x, blockIdx.x, gridDim.x};
    return coopbench::block_reduce(op, coopbench::thread_reduce(step_op, row, team));
  }

  // The second phase, for one block of each row.
  __device__ void reduce_partials(const AccumOf<Op> *partials, unsigned count) const {
    write_result(block_reduce_array(op, partials, count));
  }

  __device__ void write_result(AccumOf<Op> aggregate) const {
    if (threadIdx.x == 0) out[blockIdx.y] = op.finish(aggregate);
  }
};

// Shapes a reduction whose blocks may come in waves.
template <class Op> void plan_streamed_parts(Planning &planning) {
  auto &[problem, gpu, plan, refusal] = planning;
  const GridLimit shape = streaming_reduce_shape(problem, gpu, Op::FITS_32_REGISTERS);
  plan.block = shape.block;
  plan.grid = reduce_grid_for(problem, plan.block, shape.most_blocks);
}

// Calls enqueue(reduction) once for each step.
template <class Op, class Enqueue> int for_each_step(const ReduceCall<Op> &call, Enqueue enqueue) {
  for (uint32_t step = 0; step < call.problem.steps; step++) CB_TRY(enqueue(Reduction(call, step)));
  return cudaSuccess;
}

} // namespace coopbench
