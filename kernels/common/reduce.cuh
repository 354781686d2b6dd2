// The two phases of a reduction. Blocks fold parts of a row, then one block folds their partial
// totals. A strategy supplies what lies between. The grid is parts (x) by rows (y).
#pragma once

#include "common/block.cuh"
#include "common/fold.cuh"
#include "common/launch.cuh"

// Hopper holds 2,048 threads on an SM if each has 32 registers, which is enough for all but argmin.
#if __CUDA_ARCH__ == 900
#define CB_REDUCE_KERNEL __global__ __launch_bounds__(MAX_BLOCK_THREADS, IS_ARG<Op> ? 1 : 2)
#else
#define CB_REDUCE_KERNEL __global__ __launch_bounds__(MAX_BLOCK_THREADS, 1)
#endif

namespace coopbench {

template <class Op> struct ReduceJob {
  Op op;
  const ItemOf<Op> *in;
  typename Op::Result *out; // this step's results, one for each row
  uint64_t row_length;
  uint32_t step;

  ReduceJob(Op op, const Call &call, uint32_t step = 0)
      : op(op), in(static_cast<const ItemOf<Op> *>(call.buffers.in)),
        out(static_cast<typename Op::Result *>(call.buffers.out) + step),
        row_length(call.problem.n / call.problem.segments), step(step) {}

  // Every thread gets the total of this block's part of its row.
  __device__ ValueOf<Op> fold_part() const {
    Op weighted = op;
    if constexpr (IS_WEIGHTED<Op>)
      if (step > 0) weighted.follow(out[-1], step);
    // The vectors of a long row start on a cache line, so that a warp's load touches only four.
    const Split row(in + (blockIdx.y * row_length), row_length,
                    gridDim.x > 1 ? LINE_BYTES : VECTOR_BYTES);
    const Team team{threadIdx.x, blockDim.x, blockIdx.x, gridDim.x};
    return block_fold(op, fold_share(weighted, row, team));
  }

  __device__ void write_result(ValueOf<Op> total) const {
    if (threadIdx.x == 0) out[blockIdx.y] = op.finish(total);
  }

  __device__ void finish_row(const ValueOf<Op> *partials, unsigned count) const {
    write_result(block_fold_array(op, partials, count));
  }
};

// Shapes a reduction whose blocks may come in waves.
inline void plan_streamed_parts(const Planning &planning) {
  const auto &[problem, device, plan] = planning;
  const GridLimit shape = streaming_reduce_shape(&problem, &device);
  plan.block = shape.block;
  plan.grid = reduce_grid_for(&problem, plan.block, shape.most_blocks);
}

// Shapes a reduction whose blocks must all be resident at once.
inline int plan_resident_parts(const Planning &planning, KernelAddress kernel) {
  const auto &[problem, device, plan] = planning;
  unsigned resident = 0;
  plan.block = block_for(&problem, row_frame_bytes(&problem));
  CB_TRY(co_resident_blocks(planning, kernel, 0, resident));
  plan.grid = reduce_grid_for(&problem, plan.block, resident);
  return CB_OK;
}

inline unsigned parts_of(const Call &call) { return call.plan.grid / call.problem.segments; }
inline dim3 reduce_grid(const Call &call) {
  return {parts_of(call), static_cast<unsigned>(call.problem.segments)};
}

// Calls enqueue(job) once for each step.
template <class Op, class Enqueue> int for_each_step(Op op, const Call &call, Enqueue enqueue) {
  for (uint32_t step = 0; step < call.problem.steps; step++)
    CB_TRY(enqueue(ReduceJob<Op>(op, call, step)));
  return CB_OK;
}

} // namespace coopbench
