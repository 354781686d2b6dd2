// look-back: the single-pass scan of Merrill and Garland, "decoupled look-back".
//
// A block publishes its chunk's aggregate at once, then walks back over earlier chunks, combining
// their aggregates, until it finds one whose full prefix is known. Chunks come from an atomic
// counter, so a block only ever waits for blocks that are already running. Prefixes advance by 32
// chunks for each trip to L2, so a chunk is as large as shared memory allows. Each byte is read
// once, but the data sits idle during the walk, and how far the walk goes varies, so float sums
// vary too.
#pragma once

#include "coopbench/chunk.cuh"
#include "coopbench/tile_status.cuh"

namespace coopbench {

template <class Op> struct LookBackState {
  unsigned *tickets;
  TileStatus<AccumOf<Op>> *statuses; // one for each chunk
  unsigned chunks;
};

inline __device__ uint32_t aggregate_tag(uint32_t call) { return tag_of(call); }
inline __device__ uint32_t prefix_tag(uint32_t call) { return tag_of(call) + 1; }

// One warp finds the carry into a chunk. It looks at 32 chunks at a time, lane 0 at the nearest.
template <class Op>
__device__ AccumOf<Op> look_back(const Op &op, const LookBackState<Op> &state, unsigned chunk,
                                 uint32_t call) {
  AccumOf<Op> carry = op.identity();
  for (unsigned nearest = chunk;; nearest -= WARP_THREADS) {
    auto seen = unseen(op, false, prefix_tag(call));
    if (lane_id() < nearest) {
      do seen = state.statuses[nearest - 1 - lane_id()].poll();
      while (!seen.has(aggregate_tag(call)) && !seen.has(prefix_tag(call)));
    }
    const unsigned prefixes = __ballot_sync(ALL_LANES, seen.tag() == prefix_tag(call));
    const bool behind_a_prefix = prefixes & ((1U << lane_id()) - 1);
    AccumOf<Op> value = behind_a_prefix ? op.identity() : seen.value();
    if constexpr (!Op::COMMUTATIVE) value = shuffle_xor(value, WARP_THREADS - 1); // earliest first
    carry = op.combine(warp_reduce(op, value), carry);
    if (prefixes) return carry;
  }
}

template <class Op>
CB_KERNEL void look_back_scan(PrefixScan<Op> scan, LookBackState<Op> state, unsigned chunk_tiles) {
  __shared__ Uninitialised<AccumOf<Op>> chunk_carry;
  const unsigned chunk = chunk_tiles * tile_items<Op>();
  for (;;) {
    // Each block stops at its first ticket past the last chunk.
    Ticket ticket{};
    if (warp_id() == 0)
      ticket = accept_ticket(state.tickets, draw_ticket(state.tickets), state.chunks + gridDim.x);
    const auto [index, call] = from_first_thread(ticket);
    if (index >= state.chunks) return;
    const uint64_t start = uint64_t{index} * chunk;
    const auto aggregate = reduce_and_keep(scan, start, start + chunk, chunk_tiles);
    if (warp_id() == 0) {
      // If a row begins in this chunk, its aggregate is already the full prefix.
      const bool complete = scan.rows.column(start + chunk) <= chunk;
      if (lane_id() == 0)
        state.statuses[index].publish(aggregate, complete ? prefix_tag(call) : aggregate_tag(call));
      const auto carry = look_back(scan.op, state, index, call);
      if (lane_id() == 0) {
        if (!complete)
          state.statuses[index].publish(scan.op.combine(carry, aggregate), prefix_tag(call));
        chunk_carry.get() = carry;
      }
    }
    __syncthreads();
    scan_kept(scan, start, start + chunk, chunk_tiles, chunk_carry.get());
  }
}

template <class Op> struct LookBackScan : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    plan.block = block_for(problem, view_bytes(problem));
    const size_t tile = kept_tile_bytes<Op>(plan);
    int per_sm = 0;
    size_t budget = 0;
    CB_TRY(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, look_back_scan<Op>, plan.block, 0));
    CB_TRY(shared_budget(look_back_scan<Op>, 1, budget));
    if (budget < tile)
      return refuse(planning, "a tile of %zu bytes does not fit shared memory", tile);
    CB_TRY(shared_budget(look_back_scan<Op>, per_sm, budget));

    const unsigned one_wave = per_sm * gpu.sm_count;
    const uint64_t even_share = divide_up(view_bytes(problem), tile_bytes(plan.block) * one_wave);
    plan.shared_tiles = std::clamp<uint64_t>(budget / tile, 1, even_share);
    const unsigned chunks = chunk_count(problem, plan);
    plan.grid = problem.grid ? problem.grid : static_cast<int>(std::min(chunks, one_wave));
    plan.scratch_bytes = StatusScratch<Op>::bytes(TICKET_COUNTERS, chunks);
    return cudaSuccess;
  }

  static int enqueue(const ScanCall<Op> &call) {
    const StatusScratch<Op> scratch(call, TICKET_COUNTERS);
    const LookBackState<Op> state{scratch.counters, scratch.values,
                                  chunk_count(call.problem, call.plan)};
    return KernelLaunch(call, call.plan.grid)
        .shared(kept_bytes<Op>(call.plan))(look_back_scan<Op>, PrefixScan(call), state,
                                           call.plan.shared_tiles);
  }

private:
  static unsigned chunk_count(const ProblemShape &problem, const LaunchPlan &plan) {
    return divide_up(view_bytes(problem), plan.shared_tiles * tile_bytes(plan.block));
  }
};

} // namespace coopbench
