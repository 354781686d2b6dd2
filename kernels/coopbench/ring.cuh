// What pipeline and ticket share: a ring of tiles in shared memory, and the warps that move a tile
// round it. A tile stays there from its load until its scan, several turns later, so its aggregate
// reaches the other blocks long before they need it.
//
// Each warp has one role, and hands the tile on through an mbarrier:
//
//   loader --loaded--> reducers --reduced--> publisher ... other blocks ...
//     ^                                    > gatherers --carried--> scanners --freed--> loader
//
// An algorithm derives from TileRing, and adds a `Stage` type and a loop for each role.
#pragma once

#include "coopbench/mbarrier.cuh"
#include "coopbench/scan.cuh"
#include "coopbench/tile_status.cuh"

namespace coopbench::ring {

// The first warps. The rest are reducers and scanners, one of each for every warp tile of a tile.
// A gather is a trip to a busy L2, which can take longer than a turn, so two warps alternate.
enum WarpRole { LOADER, PUBLISHER, FIRST_GATHERER, FIRST_REDUCER = FIRST_GATHERER + 2 };
constexpr unsigned GATHERERS = FIRST_REDUCER - FIRST_GATHERER;
constexpr unsigned MAX_WARP_TILES = ((MAX_BLOCK_THREADS / WARP_THREADS) - FIRST_REDUCER) / 2;
// Two keep DRAM busy. More only lengthen the memory queues, which delays the tile statuses too.
constexpr unsigned COPIES_IN_FLIGHT = 2;
constexpr unsigned MAX_STAGES = 16;
// Warp tiles of two arrays need more registers, and a deep ring holds no more than eight in a tile.
constexpr int PLANAR_BLOCK = (FIRST_REDUCER + (2 * 8)) * WARP_THREADS;

// What a block knows about one tile in its ring.
template <class Accum> struct RingStage {
  Mbarrier loaded, reduced, carried, freed;
  // Each warp tile's aggregate. The publisher replaces it with that of the warp tiles before it.
  Accum aggregates[MAX_WARP_TILES];

  // Arrives as many times as a copy would.
  __device__ void pass_without_copy() {
    for (unsigned i = 0; i < COPY_ARRIVALS; i++) loaded.arrive();
  }

  // Lane j gives the aggregate of warp tiles 0 to j. One lane calls send(the tile's aggregate).
  template <class Send>
  __device__ void publish(Accum through, Accum identity, unsigned warp_tiles, Send send) {
    if (lane_id() == warp_tiles - 1) send(through);
    const Accum before = from_previous_lane(through, identity);
    if (lane_id() < warp_tiles) aggregates[lane_id()] = before;
    carried.arrive();
  }

  // A scanner has read all that it needs. Without the fence, the next copy can overtake the reads.
  __device__ void release() {
    order_before_copies();
    freed.arrive();
  }
};

// How many tiles a block has taken before this one, its place in the ring, and the ring's laps.
struct Turn {
  unsigned number = 0, slot = 0, lap = 0;

  __device__ void advance(unsigned stages) {
    number++;
    if (++slot < stages) return;
    slot = 0;
    lap++;
  }
};

inline unsigned warp_tiles_in(unsigned block) {
  return ((block / WARP_THREADS) - FIRST_REDUCER) / 2;
}

template <class Stage>
__device__ void wait_for_room(Stage *ring, unsigned stages, Turn turn, Turn &oldest_in_flight) {
  if (turn.number >= COPIES_IN_FLIGHT) {
    ring[oldest_in_flight.slot].loaded.wait(oldest_in_flight.lap);
    oldest_in_flight.advance(stages);
  }
  if (turn.lap > 0) ring[turn.slot].freed.wait(turn.lap - 1);
}

// Where the ring keeps its warp tile of this number.
template <class T> __device__ Vector<T> *ring_warp_tile(unsigned number) {
  extern __shared__ __align__(LINE_BYTES) uint4 ring_tiles[];
  return reinterpret_cast<Vector<T> *>(ring_tiles) + (number * WARP_TILE_VECTORS);
}

// In each function, `start` is where the stage's tile starts and `own` numbers a warp tile of it.
template <class Op> struct TileRing {
  using Call = ScanCall<Op>;
  using CarryOp = Op;
  static constexpr int LARGEST_BLOCK = IS_PLANAR<ItemOf<Op>> ? PLANAR_BLOCK : MAX_BLOCK_THREADS;
  using Accum = AccumOf<Op>;
  static constexpr unsigned WARP_ITEMS = WarpTileOf<Op>::ITEMS;

  PrefixScan<Op> scan;
  StatusScratch<Op> scratch;
  unsigned warp_tiles, stages;

  TileRing(const ScanCall<Op> &call, size_t counters)
      : scan(call), scratch(call, counters), warp_tiles(warp_tiles_in(call.plan.block)),
        stages(call.plan.shared_tiles) {}

  __device__ const Op &carry_op() const { return scan.op; }
  __device__ const EqualRows &carry_rows() const { return scan.rows; }
  __device__ unsigned tile_size() const { return warp_tiles * WARP_ITEMS; }
  __device__ VectorOf<Op> *stored(Turn turn, unsigned own) const {
    return ring_warp_tile<ItemOf<Op>>((turn.slot * warp_tiles) + own);
  }

  // The loader copies whole, aligned tiles. The reducers load the rest, and all before sm_80.
  __device__ bool comes_by_copy(uint64_t start) const {
    return HAS_ASYNC_COPY && scan.can_copy(start, tile_size());
  }

  __device__ void load(RingStage<Accum> &stage, Turn turn, uint64_t start) const {
    if (comes_by_copy(start))
      stage.loaded.arrive_and_copy(stored(turn, 0), scan.in.origin + start, warp_tiles);
    else
      stage.pass_without_copy();
  }

  __device__ void prefetch_tile(uint64_t start) const {
    if (comes_by_copy(start)) prefetch_warp_tiles(scan.in.origin + start, warp_tiles);
  }

  // Call it once the stage is loaded.
  __device__ void reduce(RingStage<Accum> &stage, Turn turn, uint64_t start, unsigned own) const {
    const uint64_t own_start = start + (own * WARP_ITEMS);
    if (!comes_by_copy(start)) {
      scan.load(own_start).write(stored(turn, own));
      order_before_copies();
    }
    const Accum aggregate = scan.aggregate(own_start, WarpTileOf<Op>::read(stored(turn, own)));
    if (lane_id() == 0) stage.aggregates[own] = aggregate;
    stage.reduced.arrive();
  }

  // Call it once the stage is reduced. One lane calls send(the tile's aggregate).
  template <class Send>
  __device__ void publish(RingStage<Accum> &stage, uint64_t start, Send send) const {
    const Accum aggregate =
        lane_id() < warp_tiles ? stage.aggregates[lane_id()] : scan.op.identity();
    stage.publish(scan.scan_aggregates(start, aggregate), scan.op.identity(), warp_tiles, send);
  }

  // Call it once the stage is carried. into_tile() gives the carry, and may read the stage.
  template <class IntoTile>
  __device__ void scan_and_store(RingStage<Accum> &stage, Turn turn, uint64_t start, unsigned own,
                                 IntoTile into_tile) const {
    const auto tile = WarpTileOf<Op>::read(stored(turn, own));
    const Accum carry = into_tile();
    const Accum into_own = RowReach(scan.rows, start, WARP_ITEMS, own)
                               .carry_out(scan.op, carry, stage.aggregates[own]);
    stage.release();
    scan.scan_and_store(start + (own * WARP_ITEMS), tile, into_own);
  }
};

template <class Roles>
__global__ __launch_bounds__(Roles::LARGEST_BLOCK) void ring_scan(Roles roles) {
  __shared__ Uninitialised<typename Roles::Stage[MAX_STAGES]> stages;
  auto *ring = stages.get();
  for (unsigned slot = warp_id(); slot < roles.stages && lane_id() == 0; slot += warp_count()) {
    ring[slot].loaded.init(COPY_ARRIVALS);
    ring[slot].reduced.init(roles.warp_tiles);
    ring[slot].carried.init(2); // the publisher and a gatherer
    ring[slot].freed.init(roles.warp_tiles);
    order_before_copies();
  }
  __syncthreads();

  const unsigned warp = warp_id();
  const unsigned first_scanner = FIRST_REDUCER + roles.warp_tiles;
  if (warp == LOADER) {
    roles.run_loader(ring);
    finish_warp_copies();
    return;
  }
  if (warp == PUBLISHER)
    roles.run_publisher(ring);
  else if (warp < FIRST_REDUCER)
    roles.run_gatherer(ring, warp - FIRST_GATHERER);
  else if (warp < first_scanner)
    roles.run_reducer(ring, warp - FIRST_REDUCER);
  else if (warp < first_scanner + roles.warp_tiles)
    roles.run_scanner(ring, warp - first_scanner);
}

inline uint64_t tile_count(const ProblemShape &problem, int block) {
  return divide_up(view_bytes(problem), uint64_t{warp_tiles_in(block)} * WARP_TILE_BYTES);
}

template <class Op> size_t stage_bytes(const LaunchPlan &plan) {
  return size_t{warp_tiles_in(plan.block)} * WarpTileOf<Op>::BYTES;
}

// The largest tile that leaves a deep ring and work for every SM, evened out over the turns.
inline int default_block(const Planning &planning, uint64_t fitting_warp_tiles, int largest_block) {
  constexpr uint64_t DEEP_RING = 7;
  const uint64_t most =
      std::clamp<uint64_t>(fitting_warp_tiles / DEEP_RING, 1, warp_tiles_in(largest_block));
  const uint64_t each =
      divide_up(view_bytes(planning.problem), uint64_t{WARP_TILE_BYTES} * planning.gpu.sm_count);
  const uint64_t warp_tiles = divide_up(each, divide_up(each, most));
  return static_cast<int>((FIRST_REDUCER + (2 * warp_tiles)) * WARP_THREADS);
}

// Gives each SM one block, and `shared_tiles` the longest ring that `blocks_per_sm` blocks could
// each have. `budget` is the shared memory for that, which even the shortest ring may exceed.
template <class Op>
int plan_ring(Planning &planning, KernelAddress kernel, unsigned blocks_per_sm, size_t &budget,
              int largest_block = MAX_BLOCK_THREADS) {
  auto &[problem, gpu, plan, refusal] = planning;
  constexpr int SMALLEST_BLOCK = (FIRST_REDUCER + 2) * WARP_THREADS;
  if (problem.block && problem.block < SMALLEST_BLOCK)
    return refuse(planning, "its warps have different jobs: the smallest block is %d threads",
                  SMALLEST_BLOCK);
  if (problem.block > largest_block)
    return refuse(planning, "the largest block is %d threads", largest_block);
  CB_TRY(shared_budget(kernel, blocks_per_sm, budget));
  plan.block = problem.block
                   ? problem.block
                   : default_block(planning, budget / WarpTileOf<Op>::BYTES, largest_block);
  plan.grid = problem.grid ? problem.grid
                           : std::min<int64_t>(tile_count(problem, plan.block), gpu.sm_count);
  plan.shared_tiles = std::clamp<uint64_t>(budget / stage_bytes<Op>(plan), GATHERERS, MAX_STAGES);
  return cudaSuccess;
}

template <class Op> int require_ring_to_fit(Planning &planning, size_t budget) {
  const size_t tile = stage_bytes<Op>(planning.plan);
  if (planning.plan.shared_tiles * tile <= budget) return cudaSuccess;
  return refuse(planning,
                "its tiles of %zu bytes do not fit: the limit is %zu bytes of shared memory", tile,
                budget);
}

} // namespace coopbench::ring
