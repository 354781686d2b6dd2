// For kernels that stay resident and come back to their data: each block keeps the first tiles of
// its chunk in shared memory, as many as fit, and reads only the rest again.
#pragma once

#include "common/chunk.cuh"

namespace coopbench {

// This warp's span of a kept tile. Only the lane that wrote a vector reads it: no barrier is
// needed.
inline __device__ Vector *kept_span(unsigned tile) {
  extern __shared__ Vector kept_tiles[];
  return kept_tiles + (((tile * warp_count()) + warp_id()) * SPAN_VECTORS);
}

inline size_t kept_bytes(const cb_plan &plan) {
  return plan.state[SHARED_TILES] * tile_bytes(plan.block);
}

// Sizes the grid by occupancy, then gives the blocks that share an SM its shared memory.
inline int plan_resident_chunks(const Planning &planning, KernelAddress kernel,
                                unsigned most_blocks) {
  cb_plan &plan = planning.plan;
  unsigned resident = 0;
  CB_TRY(co_resident_blocks(planning, kernel, 0, resident));
  plan_chunks(planning, std::min(resident, most_blocks));

  size_t budget = 0;
  CB_TRY(shared_budget(kernel, divide_up(plan.grid, planning.device.sm_count), budget));
  plan.state[SHARED_TILES] = std::min(plan.state[CHUNK_TILES], budget / tile_bytes(plan.block));
  // The GPU hands out shared memory in rounded amounts, so confirm that the grid still fits.
  for (; plan.state[SHARED_TILES] > 0; plan.state[SHARED_TILES]--) {
    int per_sm = 0;
    CB_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel.address, plan.block,
                                                         kept_bytes(plan)));
    if (per_sm * planning.device.sm_count >= plan.grid) break;
  }
  return CB_OK;
}

// Totals the chunk [start, end), and copies its first `kept` tiles to shared memory on the way.
template <class Op>
__device__ ValueOf<Op> total_and_keep(const ScanJob<Op> &job, uint64_t start, uint64_t end,
                                      unsigned kept) {
  constexpr uint64_t SPAN = ScanJob<Op>::SPAN;
  const uint64_t counted = job.rows.first_counted(start, end);
  ValueOf<Op> total = job.op.identity();
  for (unsigned tile = 0; tile < kept; tile++, start += tile_items<Op>()) {
    const uint64_t span_start = own_span_start<Op>(start);
    const Span span = job.load(span_start);
    span.write(kept_span(tile));
    const unsigned skipped = counted > span_start ? min(counted - span_start, SPAN) : 0;
    total = job.op.combine(total, fold_span_share(job.op, span, skipped));
  }
  total = job.op.combine(total, fold_positions(job.op, job.in, max(start, counted), end));
  return block_fold(job.op, total);
}

// Scans the chunk that total_and_keep totalled.
template <class Op>
__device__ void scan_kept(const ScanJob<Op> &job, uint64_t start, uint64_t end, unsigned kept,
                          ValueOf<Op> carry) {
  for (unsigned i = 0; start < min(end, job.in.end); i++, start += tile_items<Op>()) {
    const Tile<Op> tile(job, start,
                        i < kept ? Span::read(kept_span(i)) : job.load(own_span_start<Op>(start)));
    carry = tile.scan_and_store(carry);
  }
}

inline int plan_steps(const Planning &planning, KernelAddress kernel) {
  const GridLimit shape = steps_shape(&planning.problem, &planning.device);
  planning.plan.block = shape.block;
  return plan_resident_chunks(planning, kernel, shape.most_blocks);
}

// Dependent sum reductions inside one kernel.
template <class Op> struct StepsJob {
  Op op;
  Frame<ItemOf<Op>> in;
  ValueOf<Op> *out;
  uint64_t chunk;
  unsigned kept, steps;

  StepsJob(Op op, const Call &call)
      : op(op), in(call.buffers.in, call.problem.n),
        out(static_cast<ValueOf<Op> *>(call.buffers.out)), chunk(chunk_items(call)),
        kept(call.plan.state[SHARED_TILES]), steps(call.problem.steps) {}

  // across_grid(step, block_total) must give every thread the total of all blocks.
  template <class AcrossGrid> __device__ void run(AcrossGrid across_grid) const {
    const uint64_t start = blockIdx.x * chunk;
    const auto tile_start = [&](unsigned tile) { return start + (tile * tile_items<Op>()); };
    for (unsigned tile = 0; tile < kept; tile++)
      load_span(in, own_span_start<Op>(tile_start(tile)), op.padding()).write(kept_span(tile));

    Op weighted = op;
    for (unsigned step = 0; step < steps; step++) {
      auto total = fold_positions(weighted, in, tile_start(kept), start + chunk);
      for (unsigned tile = 0; tile < kept; tile++)
        total = op.combine(total, fold_span_share(weighted, Span::read(kept_span(tile))));
      total = block_fold(op, total);
      if (gridDim.x > 1) total = across_grid(step, total);
      if (blockIdx.x == 0 && threadIdx.x == 0) out[step] = total;
      weighted.follow(total, step + 1);
    }
  }
};

} // namespace coopbench
