// A chunk is the run of tiles that one block owns. A scan by chunks passes over each twice: first
// to reduce it, and then, when the earlier chunks' aggregates have given its carry, to scan it.
// A block that lives through both passes keeps as many tiles as fit in shared memory.
#pragma once

#include "coopbench/reduce.cuh"
#include "coopbench/scan.cuh"

namespace coopbench {

inline void plan_chunks(Planning &planning, unsigned most_blocks) {
  const ChunkShape shape = chunk_shape(planning.problem, planning.plan.block, most_blocks);
  planning.plan.grid = shape.grid;
  planning.plan.chunk_tiles = shape.tiles;
}

inline uint64_t chunk_items(const CallContext &call) {
  return call.plan.chunk_tiles * tile_bytes(call.plan.block) / call.problem.item_bytes;
}

// This thread's partial, when the block reduces the view's positions [from, to).
template <class Op>
__device__ AccumOf<Op> reduce_positions(const Op &op, const ViewOf<Op> &view, uint64_t from,
                                        uint64_t to) {
  const uint64_t first = from > view.begin ? from : view.begin;
  const uint64_t end = to < view.end ? to : view.end;
  if (first >= end) return op.identity();
  return coopbench::thread_reduce(op, SplitArray(view.origin + first, end - first),
                                  ThreadTeam{threadIdx.x, blockDim.x});
}

// ---- Each pass in a kernel of its own

// Shapes a scan whose blocks may come in waves.
inline void plan_streamed_chunks(Planning &planning) {
  planning.plan.block = block_for(planning.problem, view_bytes(planning.problem));
  plan_chunks(planning, streaming_scan_blocks(planning.gpu));
}

// The first pass, over this block's chunk. Every thread gets the aggregate. Short rows make it
// cheap: only the chunk's last row is read.
template <class Op>
__device__ AccumOf<Op> reduce_chunk(const PrefixScan<Op> &scan, uint64_t chunk) {
  const uint64_t start = blockIdx.x * chunk;
  const uint64_t end = (blockIdx.x + 1) * chunk;
  return coopbench::block_reduce(
      scan.op, reduce_positions(scan.op, scan.in, scan.rows.first_counted(start, end), end));
}

// Between the passes, one block turns each chunk's aggregate into the carry out of that chunk.
template <class Op>
__device__ void scan_chunk_aggregates(const PrefixScan<Op> &scan, uint64_t chunk,
                                      AccumOf<Op> *aggregates, unsigned count) {
  const Op &op = scan.op;
  AccumOf<Op> carry = op.identity();
  for (unsigned first = 0; first < count; first += blockDim.x) {
    const unsigned i = first + threadIdx.x;
    const bool restarts = scan.rows.column((i + 1) * chunk) <= chunk;
    const auto in_warp = coopbench::warp_scan(op, op.identity(),
                                              i < count ? aggregates[i] : op.identity(), restarts);
    // Lane j holds the aggregate of warp j's chunks.
    const auto of_warp = share_between_warps(op, from_last_lane(in_warp))[lane_id()];
    const auto carry_past = [&](unsigned warps) {
      const RowReach reach(scan.rows, first * chunk, WARP_THREADS * chunk, warps);
      return reach.carry_out(
          op, carry,
          coopbench::warp_reduce(op, reach.includes(lane_id()) ? of_warp : op.identity()));
    };
    const RowReach own_lanes(scan.rows, (i - lane_id()) * chunk, chunk, lane_id() + 1);
    const auto through = own_lanes.carry_out(op, carry_past(warp_id()), in_warp);
    if (i < count) aggregates[i] = through;
    carry = carry_past(warp_count());
  }
}

// The second pass. `carries` is what scan_chunk_aggregates left.
template <class Op>
CB_KERNEL void scan_chunks(PrefixScan<Op> scan, uint64_t chunk, const AccumOf<Op> *carries) {
  wait_for_previous_kernel();
  // The first pass read the last chunks last, so they may still be in L2.
  const unsigned index = gridDim.x - 1 - blockIdx.x;
  const uint64_t end = min((index + 1) * chunk, scan.in.end);
  AccumOf<Op> carry = index > 0 ? carries[index - 1] : scan.op.identity();
  for (uint64_t start = index * chunk; start < end; start += tile_items<Op>())
    carry = BlockTile<Op>(scan, start).scan_and_store(carry);
}

// ---- Both passes in one kernel, with the chunk's first tiles kept in shared memory

// This warp's part of a kept tile. Only the lane that wrote a vector reads it, so it needs no
// barrier.
template <class Op> __device__ VectorOf<Op> *kept_warp_tile(unsigned tile) {
  extern __shared__ uint4 kept_tiles[];
  return reinterpret_cast<VectorOf<Op> *>(kept_tiles) +
         (((tile * warp_count()) + warp_id()) * WARP_TILE_VECTORS);
}

template <class Op> size_t kept_tile_bytes(const LaunchPlan &plan) {
  return size_t{WarpTileOf<Op>::BYTES} * (plan.block / WARP_THREADS);
}

template <class Op> size_t kept_bytes(const LaunchPlan &plan) {
  return plan.shared_tiles * kept_tile_bytes<Op>(plan);
}

// Sizes a co-resident grid, then divides each SM's shared memory among its blocks.
template <class Op>
int plan_resident_chunks(Planning &planning, KernelAddress kernel, unsigned most_blocks) {
  auto &[problem, gpu, plan, refusal] = planning;
  unsigned resident = 0;
  CB_TRY(co_resident_blocks(planning, kernel, 0, resident));
  plan_chunks(planning, std::min(resident, most_blocks));

  size_t budget = 0;
  CB_TRY(shared_budget(kernel, divide_up(plan.grid, gpu.sm_count), budget));
  plan.shared_tiles = std::min(plan.chunk_tiles, budget / kept_tile_bytes<Op>(plan));
  // The GPU hands out shared memory in rounded amounts, so confirm that the grid still fits.
  for (; plan.shared_tiles > 0; plan.shared_tiles--) {
    int per_sm = 0;
    CB_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel.address, plan.block,
                                                         kept_bytes<Op>(plan)));
    if (per_sm * gpu.sm_count >= plan.grid) break;
  }
  return cudaSuccess;
}

// The first pass, over the chunk [start, end). It copies `kept` tiles to shared memory on the way.
template <class Op>
__device__ AccumOf<Op> reduce_and_keep(const PrefixScan<Op> &scan, uint64_t start, uint64_t end,
                                       unsigned kept) {
  const Op &op = scan.op;
  const uint64_t counted = scan.rows.first_counted(start, end);
  // A commutative operator keeps a partial in each thread, and reduces the block once at the end.
  // Any other must reduce the block after each tile.
  AccumOf<Op> partial = op.identity();
  for (unsigned tile = 0; tile < kept; tile++, start += tile_items<Op>()) {
    const uint64_t own_start = warp_start<Op>(start);
    const WarpTileOf<Op> own = scan.load(own_start);
    own.write(kept_warp_tile<Op>(tile));
    const unsigned from = own.items_before(counted, own_start);
    if constexpr (Op::COMMUTATIVE)
      partial = op.combine(partial, reduce_lane_items(op, own, from));
    else
      partial = op.combine(partial, reduce_warps(op, reduce_warp_tile(op, own, from)));
  }
  const AccumOf<Op> rest = reduce_positions(op, scan.in, max(start, counted), end);
  if constexpr (Op::COMMUTATIVE)
    return coopbench::block_reduce(op, op.combine(partial, rest));
  else
    return op.combine(partial, coopbench::block_reduce(op, rest));
}

// The second pass, over the chunk that reduce_and_keep reduced.
template <class Op>
__device__ void scan_kept(const PrefixScan<Op> &scan, uint64_t start, uint64_t end, unsigned kept,
                          AccumOf<Op> carry) {
  for (unsigned i = 0; start < min(end, scan.in.end); i++, start += tile_items<Op>()) {
    const BlockTile<Op> tile(scan, start,
                             i < kept ? WarpTileOf<Op>::read(kept_warp_tile<Op>(i))
                                      : scan.load(warp_start<Op>(start)));
    carry = tile.scan_and_store(carry);
  }
}

} // namespace coopbench
