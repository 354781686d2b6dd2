// A chunk is the run of tiles that one block owns in a two-pass scan. The first pass totals the
// chunks, their totals are scanned, and the second pass reads each chunk again with its carry.
#pragma once

#include "common/fold.cuh"
#include "common/tile.cuh"

namespace coopbench {

inline void plan_chunks(const Planning &planning, unsigned most_blocks) {
  const ChunkShape shape = chunk_shape(&planning.problem, planning.plan.block, most_blocks);
  planning.plan.grid = shape.grid;
  planning.plan.state[CHUNK_TILES] = shape.tiles;
}

// Shapes a scan whose blocks may come in waves.
inline void plan_streamed_chunks(const Planning &planning) {
  planning.plan.block = block_for(&planning.problem, frame_bytes(&planning.problem));
  plan_chunks(planning, streaming_scan_blocks(&planning.device));
}

inline uint64_t chunk_items(const Call &call) {
  return call.plan.state[CHUNK_TILES] * tile_bytes(call.plan.block) /
         cb_dtype_size(call.problem.dtype);
}

// One thread's share of the total of the frame's positions [from, to).
template <class Op>
__device__ ValueOf<Op> fold_positions(const Op &op, const Frame<ItemOf<Op>> &frame, uint64_t from,
                                      uint64_t to) {
  const uint64_t first = from > frame.begin ? from : frame.begin;
  const uint64_t end = to < frame.end ? to : frame.end;
  if (first >= end) return op.identity();
  return fold_share(op, Split(frame.origin + first, end - first), Team{threadIdx.x, blockDim.x});
}

// Every thread gets the total. Short rows make this cheap: only the chunk's last row is read.
template <class Op>
__device__ ValueOf<Op> chunk_total(const ScanJob<Op> &job, uint64_t start, uint64_t end) {
  return block_fold(job.op,
                    fold_positions(job.op, job.in, job.rows.first_counted(start, end), end));
}

// One block turns each chunk's total into the carry out of that chunk.
template <class Op>
__device__ void scan_chunk_totals(const ScanJob<Op> &job, uint64_t chunk, ValueOf<Op> *totals,
                                  unsigned count) {
  const Op &op = job.op;
  ValueOf<Op> carry = op.identity();
  for (unsigned first = 0; first < count; first += blockDim.x) {
    const unsigned i = first + threadIdx.x;
    const bool restarts = job.rows.column((i + 1) * chunk) <= chunk;
    const auto in_warp =
        warp_scan(op, op.identity(), i < count ? totals[i] : op.identity(), restarts);
    const auto warp_totals = share_between_warps(op, from_last_lane(in_warp))[lane_id()];
    const auto carry_past = [&](unsigned warps) {
      return Reach(job.rows, first * chunk, WARP_THREADS * chunk, warps)
          .carry_out(op, carry, warp_totals);
    };
    const Reach own_lanes(job.rows, (i - lane_id()) * chunk, chunk, lane_id() + 1);
    const auto through = own_lanes.after(op, carry_past(warp_id()), in_warp);
    if (i < count) totals[i] = through;
    carry = carry_past(warp_count());
  }
}

// The second pass, as a launch of its own. `carries` is what scan_chunk_totals left.
int enqueue_chunk_scans(const Call &call, const void *carries, bool early);

} // namespace coopbench
