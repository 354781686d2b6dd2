// pipeline: a single-pass scan in which nobody waits and every sum has a fixed order.
//
// Co-resident blocks take tiles in turn, a round at a time. A tile stays in a ring of shared memory
// from its load until its scan, several rounds later, so its aggregate reaches the other blocks
// long before they need it. Each byte is read once, and floats are reproducible. The price is a
// cooperative launch and all of the SM's shared memory.
//
// Each warp has one role, and hands the tile on through an mbarrier:
//
//   loader --loaded--> reducers --reduced--> publisher ... other blocks ...
//     ^                                    > gatherers --carried--> scanners --freed--> loader
#pragma once

#include "coopbench/grid.cuh"
#include "coopbench/mbarrier.cuh"
#include "coopbench/scan.cuh"

namespace coopbench {
namespace pipeline {

// The first warps. The rest are reducers and scanners, one of each for every warp tile of a tile.
// A gather is a trip to a busy L2, which can take longer than a round, so two warps take turns.
enum WarpRole { LOADER, PUBLISHER, FIRST_GATHERER, FIRST_REDUCER = FIRST_GATHERER + 2 };
constexpr unsigned GATHERERS = FIRST_REDUCER - FIRST_GATHERER;
constexpr unsigned MAX_WARP_TILES = ((MAX_BLOCK_THREADS / WARP_THREADS) - FIRST_REDUCER) / 2;
// Two keep DRAM busy. More only lengthen the memory queues, which delays the tile statuses too.
constexpr unsigned COPIES_IN_FLIGHT = 2;
constexpr unsigned MAX_STAGES = 16;
// The rounds that have tile statuses of their own. A block can publish a ring's length ahead of its
// own gathers, and those can be as far ahead of another block's.
constexpr unsigned STATUS_ROUNDS = 2 * MAX_STAGES;

// What a block knows about one tile in its ring.
template <class Accum> struct RingStage {
  Mbarrier loaded, reduced, carried, freed;
  // Each warp tile's aggregate. The publisher replaces it with that of the warp tiles before it.
  Accum aggregates[MAX_WARP_TILES];
  Accum before_tile; // of the round's tiles before this one
  Accum whole_round;
};

// A round, its place in the ring, and how often the ring has turned.
struct RingRound {
  unsigned number = 0, slot = 0, lap = 0;

  __device__ void advance(unsigned stages) {
    number++;
    if (++slot < stages) return;
    slot = 0;
    lap++;
  }
};

// The kernel's argument, with a function for each role.
template <class Op> struct WarpRoles {
  using Accum = AccumOf<Op>;
  static constexpr unsigned WARP_ITEMS = WarpTileOf<Op>::ITEMS;

  PrefixScan<Op> scan;
  StatusScratch<Op> scratch; // each block's counter is the number of rounds in its earlier calls
  unsigned warp_tiles, stages, rounds;
  bool prefetches;

  __device__ unsigned tile_size() const { return warp_tiles * WARP_ITEMS; }
  __device__ unsigned copy_bytes() const { return warp_tiles * WarpTileOf<Op>::BYTES; }
  __device__ uint64_t round_start(RingRound round) const {
    return uint64_t{round.number} * gridDim.x * tile_size();
  }
  __device__ uint64_t tile_start(RingRound round) const {
    return round_start(round) + (blockIdx.x * tile_size());
  }
  __device__ const void *tile_source(RingRound round) const {
    return scan.in.origin + tile_start(round);
  }
  __device__ VectorOf<Op> *stored(RingRound round, unsigned warp_tile) const {
    extern __shared__ __align__(LINE_BYTES) uint4 ring_tiles[];
    return reinterpret_cast<VectorOf<Op> *>(ring_tiles) +
           (((round.slot * warp_tiles) + warp_tile) * WARP_TILE_VECTORS);
  }
  __device__ TileStatus<Accum> *statuses(RingRound round) const {
    return scratch.values + (round.number % STATUS_ROUNDS * gridDim.x);
  }
  // Which of the round's first `tiles` tiles carry into the position after them.
  __device__ RowReach<unsigned> reach(RingRound round, unsigned tiles) const {
    return {scan.rows, round_start(round), tile_size(), tiles};
  }

  // The copy engine brings whole, aligned tiles. The reducers load the rest, and all before sm_90.
  __device__ bool comes_by_copy(RingRound round) const {
    return HAS_BULK_COPY && alignof(VectorOf<Op>) == VECTOR_BYTES &&
           scan.in.holds(tile_start(round), tile_size());
  }

  __device__ void run_loader(RingStage<Accum> *ring) const {
    RingRound oldest_in_flight;
    for (RingRound round; round.number < rounds; round.advance(stages)) {
      RingStage<Accum> &stage = ring[round.slot];
      if (round.number >= COPIES_IN_FLIGHT) {
        ring[oldest_in_flight.slot].loaded.wait(oldest_in_flight.lap);
        oldest_in_flight.advance(stages);
      }
      if (round.lap > 0) stage.freed.wait(round.lap - 1);
      if (comes_by_copy(round))
        stage.loaded.arrive_and_copy(stored(round, 0), tile_source(round), copy_bytes());
      else
        stage.loaded.arrive();

      // The next tile may have to wait for its stage, but DRAM need not wait with it.
      const RingRound next{round.number + 1};
      if (prefetches && next.number >= stages && comes_by_copy(next))
        prefetch_bulk(tile_source(next), copy_bytes());
    }
  }

  __device__ void run_reducer(RingStage<Accum> *ring, unsigned own) const {
    for (RingRound round; round.number < rounds; round.advance(stages)) {
      RingStage<Accum> &stage = ring[round.slot];
      const uint64_t start = tile_start(round) + (own * WARP_ITEMS);
      stage.loaded.wait(round.lap);
      if (!comes_by_copy(round)) {
        scan.load(start).write(stored(round, own));
        order_before_copies();
      }
      const Accum aggregate = scan.aggregate(start, WarpTileOf<Op>::read(stored(round, own)));
      if (lane_id() == 0) stage.aggregates[own] = aggregate;
      stage.reduced.arrive();
    }
  }

  __device__ void run_publisher(RingStage<Accum> *ring) const {
    const unsigned past_rounds = scratch.counters[blockIdx.x];
    for (RingRound round; round.number < rounds; round.advance(stages)) {
      RingStage<Accum> &stage = ring[round.slot];
      stage.reduced.wait(round.lap);
      const Accum aggregate =
          lane_id() < warp_tiles ? stage.aggregates[lane_id()] : scan.op.identity();
      const Accum through = scan.scan_aggregates(tile_start(round), aggregate);
      if (lane_id() == warp_tiles - 1)
        statuses(round)[blockIdx.x].publish(through, tag_of(past_rounds + round.number));
      const Accum before = from_previous_lane(through, scan.op.identity());
      if (lane_id() < warp_tiles) stage.aggregates[lane_id()] = before;
      stage.carried.arrive();
    }
  }

  __device__ void run_gatherer(RingStage<Accum> *ring, unsigned own) const {
    if (own >= rounds) return;
    const unsigned past_rounds = scratch.counters[blockIdx.x];
    for (RingRound round; round.number < rounds; round.advance(stages)) {
      if (round.number % GATHERERS != own) continue;
      RingStage<Accum> &stage = ring[round.slot];
      if (round.number == 0 && lane_id() == 0) prefetch(statuses(round) + blockIdx.x);
      stage.reduced.wait(round.lap); // the other blocks are about as far, so polling can start
      gather(stage, round, tag_of(past_rounds + round.number));
      stage.carried.arrive();
    }
  }

  __device__ void gather(RingStage<Accum> &stage, RingRound round, uint32_t tag) const {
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
      // A tile outside the share starts with the right tag, and so is never polled.
      Tagged<Accum> seen[IN_FLIGHT];
#pragma unroll
      for (int k = 0; k < IN_FLIGHT; k++)
        seen[k] = {op.identity(), first + (k * share.step) < share.end ? tag + 1 : tag};
      for (bool complete = false; !complete;) {
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++)
          if (seen[k].tag != tag) seen[k] = statuses(round)[first + (k * share.step)].poll();
        complete = true;
        for (const auto &status : seen) complete &= status.tag == tag;
      }
#pragma unroll
      for (int k = 0; k < IN_FLIGHT; k++) {
        const unsigned tile = first + (k * share.step);
        if (earlier.includes(tile)) before_tile = op.combine(before_tile, seen[k].value);
        if (all.includes(tile)) whole_round = op.combine(whole_round, seen[k].value);
      }
    }
    before_tile = warp_reduce(op, before_tile);
    whole_round = warp_reduce(op, whole_round);
    if (lane_id() == 0) {
      stage.before_tile = before_tile;
      stage.whole_round = whole_round;
    }
  }

  __device__ void run_scanner(RingStage<Accum> *ring, unsigned own) const {
    const Op &op = scan.op;
    Accum into_round = op.identity();
    for (RingRound round; round.number < rounds; round.advance(stages)) {
      RingStage<Accum> &stage = ring[round.slot];
      stage.loaded.wait(round.lap);
      stage.carried.wait(round.lap);
      const auto tile = WarpTileOf<Op>::read(stored(round, own));
      const Accum into_tile = reach(round, blockIdx.x).carry_out(op, into_round, stage.before_tile);
      into_round = reach(round, gridDim.x).carry_out(op, into_round, stage.whole_round);
      const Accum into_own = RowReach(scan.rows, tile_start(round), WARP_ITEMS, own)
                                 .carry_out(op, into_tile, stage.aggregates[own]);
      // Without the fence, the next copy can overtake these reads.
      order_before_copies();
      stage.freed.arrive();
      scan.scan_and_store(tile_start(round) + (own * WARP_ITEMS), tile, into_own);
    }
    // The publisher and the gatherers read the counter before they arrived at `carried`.
    if (own == 0 && lane_id() == 0) atomicAdd(&scratch.counters[blockIdx.x], rounds);
  }
};

template <class Op> CB_KERNEL void pipeline_scan(WarpRoles<Op> roles) {
  __shared__ Uninitialised<RingStage<AccumOf<Op>>[MAX_STAGES]> stages;
  RingStage<AccumOf<Op>> *ring = stages.get();
  for (unsigned slot = warp_id(); slot < roles.stages && lane_id() == 0; slot += warp_count()) {
    ring[slot].loaded.init(1);
    ring[slot].reduced.init(roles.warp_tiles);
    ring[slot].carried.init(2); // the publisher and a gatherer
    ring[slot].freed.init(roles.warp_tiles);
    order_before_copies();
  }
  __syncthreads();

  const unsigned warp = warp_id();
  const unsigned first_scanner = FIRST_REDUCER + roles.warp_tiles;
  if (warp == LOADER)
    roles.run_loader(ring);
  else if (warp == PUBLISHER)
    roles.run_publisher(ring);
  else if (warp < FIRST_REDUCER)
    roles.run_gatherer(ring, warp - FIRST_GATHERER);
  else if (warp < first_scanner)
    roles.run_reducer(ring, warp - FIRST_REDUCER);
  else if (warp < first_scanner + roles.warp_tiles)
    roles.run_scanner(ring, warp - first_scanner);
}

inline unsigned warp_tiles_in(unsigned block) {
  return ((block / WARP_THREADS) - FIRST_REDUCER) / 2;
}

inline uint64_t tile_count(const ProblemShape &problem, int block) {
  return divide_up(view_bytes(problem), uint64_t{warp_tiles_in(block)} * WARP_TILE_BYTES);
}

inline unsigned round_count(const ProblemShape &problem, const LaunchPlan &plan) {
  return divide_up(tile_count(problem, plan.block), plan.grid);
}

// The largest tile that leaves a deep ring and work for every SM, evened out over the rounds.
inline int default_block(const Planning &planning, uint64_t fitting_warp_tiles) {
  constexpr uint64_t DEEP_RING = 7;
  const uint64_t most = std::clamp<uint64_t>(fitting_warp_tiles / DEEP_RING, 1, MAX_WARP_TILES);
  const uint64_t each =
      divide_up(view_bytes(planning.problem), uint64_t{WARP_TILE_BYTES} * planning.gpu.sm_count);
  const uint64_t warp_tiles = divide_up(each, divide_up(each, most));
  return static_cast<int>((FIRST_REDUCER + (2 * warp_tiles)) * WARP_THREADS);
}

template <class Op> struct PipelineScan : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    constexpr int SMALLEST_BLOCK = (FIRST_REDUCER + 2) * WARP_THREADS;
    if (problem.block && problem.block < SMALLEST_BLOCK)
      return refuse(planning, "its warps have different jobs: the smallest block is %d threads",
                    SMALLEST_BLOCK);
    size_t budget = 0;
    CB_TRY(shared_budget(pipeline_scan<Op>, divide_up(std::max(problem.grid, 1), gpu.sm_count),
                         budget));
    plan.block =
        problem.block ? problem.block : default_block(planning, budget / WarpTileOf<Op>::BYTES);
    plan.grid = problem.grid ? problem.grid
                             : std::min<int64_t>(tile_count(problem, plan.block), gpu.sm_count);

    const size_t tile = stage_bytes(plan);
    const unsigned fitting = std::clamp<uint64_t>(budget / tile, GATHERERS, MAX_STAGES);
    plan.shared_tiles = std::min(fitting, round_count(problem, plan));
    if (plan.shared_tiles * tile > budget && problem.grid <= gpu.sm_count)
      return refuse(planning,
                    "its tiles of %zu bytes do not fit: the limit is %zu bytes of shared memory",
                    tile, budget);
    unsigned resident = 0;
    CB_TRY(co_resident_blocks(planning, pipeline_scan<Op>, plan.shared_tiles * tile, resident));
    plan.scratch_bytes = StatusScratch<Op>::bytes(plan.grid, size_t{STATUS_ROUNDS} * plan.grid);
    // A prefetched tile must outlast several rounds' traffic in L2. It does in an H200's 60 MiB,
    // but in an H100's 50 MiB it is sometimes evicted and read twice.
    plan.prefetches =
        gpu.l2_bytes >= size_t{15} * MAX_WARP_TILES * WarpTileOf<Op>::BYTES * gpu.sm_count;
    return cudaSuccess;
  }

  static int enqueue(const ScanCall<Op> &call) {
    const LaunchPlan &plan = call.plan;
    const WarpRoles<Op> roles{
        PrefixScan(call),  StatusScratch<Op>(call, plan.grid), warp_tiles_in(plan.block),
        plan.shared_tiles, round_count(call.problem, plan),    plan.prefetches};
    return KernelLaunch(call, plan.grid)
        .cooperative()
        .shared(plan.shared_tiles * stage_bytes(plan))(pipeline_scan<Op>, roles);
  }

private:
  static size_t stage_bytes(const LaunchPlan &plan) {
    return size_t{warp_tiles_in(plan.block)} * WarpTileOf<Op>::BYTES;
  }
};

} // namespace pipeline

using pipeline::PipelineScan;

} // namespace coopbench
