// pipeline: a single-pass scan in which nobody waits and every sum has a fixed order.
//
// Co-resident blocks take tiles in turn, a round at a time, and pass them through a ring (see
// ring.cuh). Each byte is read once, and floats are reproducible. The price is a cooperative launch
// and all of the SM's shared memory.
#pragma once

#include "coopbench/ring.cuh"

namespace coopbench {
namespace ring {

// The rounds that have tile statuses of their own. A block can publish a ring's length ahead of its
// own gathers, and those can be as far ahead of another block's.
constexpr unsigned STATUS_ROUNDS = 2 * MAX_STAGES;

inline unsigned round_count(const ProblemShape &problem, const LaunchPlan &plan) {
  return divide_up(tile_count(problem, plan.block), plan.grid);
}

// A round is every block's turn of the same number. In the scratch, each block's counter is the
// number of rounds in its earlier calls.
template <class Op> struct PipelineRoles : TileRing<Op> {
  using Accum = AccumOf<Op>;
  using TileRing<Op>::scan, TileRing<Op>::scratch, TileRing<Op>::stages, TileRing<Op>::tile_size;

  struct Stage : RingStage<Accum> {
    Accum before_tile; // of the round's tiles before this one
    Accum whole_round;
  };

  unsigned rounds;
  bool prefetches;

  explicit PipelineRoles(const ScanCall<Op> &call)
      : TileRing<Op>(call, call.plan.grid), rounds(round_count(call.problem, call.plan)),
        prefetches(call.plan.prefetches) {}

  __device__ uint64_t round_start(Turn round) const {
    return uint64_t{round.number} * gridDim.x * tile_size();
  }
  __device__ uint64_t tile_start(Turn round) const {
    return round_start(round) + (blockIdx.x * tile_size());
  }
  __device__ TileStatus<Accum> *statuses(Turn round) const {
    return scratch.values + (round.number % STATUS_ROUNDS * gridDim.x);
  }
  // Which of the round's first `tiles` tiles carry into the position after them.
  __device__ RowReach<unsigned> reach(Turn round, unsigned tiles) const {
    return {scan.rows, round_start(round), tile_size(), tiles};
  }

  __device__ void run_loader(Stage *ring) const {
    Turn oldest_in_flight;
    for (Turn round; round.number < rounds; round.advance(stages)) {
      wait_for_room(ring, stages, round, oldest_in_flight);
      this->load(ring[round.slot], round, tile_start(round));
      // The next tile may have to wait for its stage, but DRAM need not wait with it.
      const Turn next{round.number + 1};
      if (prefetches && next.number >= stages) this->prefetch_tile(tile_start(next));
    }
  }

  __device__ void run_reducer(Stage *ring, unsigned own) const {
    for (Turn round; round.number < rounds; round.advance(stages)) {
      Stage &stage = ring[round.slot];
      const uint64_t start = tile_start(round);
      stage.loaded.wait(round.lap);
      this->reduce(stage, round, start, own);
    }
  }

  __device__ void run_publisher(Stage *ring) const {
    const unsigned past_rounds = scratch.counters[blockIdx.x];
    for (Turn round; round.number < rounds; round.advance(stages)) {
      Stage &stage = ring[round.slot];
      stage.reduced.wait(round.lap);
      this->publish(stage, tile_start(round), [&](Accum aggregate) {
        statuses(round)[blockIdx.x].publish(aggregate, tag_of(past_rounds + round.number));
      });
    }
  }

  __device__ void run_gatherer(Stage *ring, unsigned own) const {
    if (own >= rounds) return;
    const unsigned past_rounds = scratch.counters[blockIdx.x];
    for (Turn round; round.number < rounds; round.advance(stages)) {
      if (round.number % GATHERERS != own) continue;
      Stage &stage = ring[round.slot];
      if (round.number == 0 && lane_id() == 0) prefetch(statuses(round) + blockIdx.x);
      stage.reduced.wait(round.lap); // the other blocks are about as far, so polling can start
      gather(stage, round, tag_of(past_rounds + round.number));
      stage.carried.arrive();
    }
  }

  __device__ void gather(Stage &stage, Turn round, uint32_t tag) const {
    // Five cover 160 SMs in one trip. Five large accumulators would not fit the registers.
    constexpr int IN_FLIGHT = sizeof(Accum) <= 8 ? 5 : 2;
    const Op &op = scan.op;
    const auto earlier = reach(round, blockIdx.x);
    const auto all = reach(round, gridDim.x);
    // Nothing follows the last round, so only the earlier tiles matter there.
    const unsigned needed = round.number + 1 < rounds ? gridDim.x : blockIdx.x;
    const auto share = thread_share<Op, unsigned>(needed, lane_id(), WARP_THREADS);
    Accum before_tile = op.identity();
    Accum whole_round = op.identity();
#pragma unroll 1
    for (unsigned first = share.first; first < share.end; first += IN_FLIGHT * share.step) {
      Tagged<Accum> seen[IN_FLIGHT];
#pragma unroll
      for (int k = 0; k < IN_FLIGHT; k++)
        seen[k] = unseen(op, first + (k * share.step) < share.end, tag);
      const auto status = [&](int k) -> auto & {
        return statuses(round)[first + (k * share.step)];
      };
      while (!poll_together(seen, tag, status)) {
      }
#pragma unroll
      for (int k = 0; k < IN_FLIGHT; k++) {
        const unsigned tile = first + (k * share.step);
        if (earlier.includes(tile)) before_tile = op.combine(before_tile, seen[k].value());
        if (all.includes(tile)) whole_round = op.combine(whole_round, seen[k].value());
      }
    }
    before_tile = warp_reduce(op, before_tile);
    whole_round = warp_reduce(op, whole_round);
    if (lane_id() == 0) {
      stage.before_tile = before_tile;
      stage.whole_round = whole_round;
    }
  }

  __device__ void run_scanner(Stage *ring, unsigned own) const {
    const Op &op = scan.op;
    Accum into_round = op.identity();
    for (Turn round; round.number < rounds; round.advance(stages)) {
      Stage &stage = ring[round.slot];
      stage.loaded.wait(round.lap);
      stage.carried.wait(round.lap);
      this->scan_and_store(stage, round, tile_start(round), own, [&] {
        const Accum carry = reach(round, blockIdx.x).carry_out(op, into_round, stage.before_tile);
        into_round = reach(round, gridDim.x).carry_out(op, into_round, stage.whole_round);
        return carry;
      });
    }
    // The publisher and the gatherers read the counter before they arrived at `carried`.
    if (own == 0 && lane_id() == 0) atomicAdd(&scratch.counters[blockIdx.x], rounds);
  }
};

template <class Op> struct PipelineScan : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    const auto kernel = ring_scan<PipelineRoles<Op>>;
    const unsigned blocks_per_sm = divide_up(std::max(problem.grid, 1), gpu.sm_count);
    size_t budget = 0;
    CB_TRY(plan_ring<Op>(planning, kernel, blocks_per_sm, budget));
    plan.shared_tiles = std::min(plan.shared_tiles, round_count(problem, plan));
    if (blocks_per_sm == 1) CB_TRY(require_ring_to_fit<Op>(planning, budget));
    unsigned resident = 0;
    CB_TRY(
        co_resident_blocks(planning, kernel, plan.shared_tiles * stage_bytes<Op>(plan), resident));
    // A prefetched tile must outlast several turns' traffic in L2. It does in an H200's 60 MiB,
    // but in an H100's 50 MiB it is sometimes evicted and read twice.
    plan.prefetches =
        gpu.l2_bytes >= size_t{15} * MAX_WARP_TILES * WarpTileOf<Op>::BYTES * gpu.sm_count;
    plan.scratch_bytes = StatusScratch<Op>::bytes(plan.grid, size_t{STATUS_ROUNDS} * plan.grid);
    return cudaSuccess;
  }

  static int enqueue(const ScanCall<Op> &call) {
    return KernelLaunch(call, call.plan.grid)
        .cooperative()
        .shared(call.plan.shared_tiles * stage_bytes<Op>(call.plan))(ring_scan<PipelineRoles<Op>>,
                                                                     PipelineRoles<Op>(call));
  }
};

} // namespace ring

using ring::PipelineScan;

} // namespace coopbench
