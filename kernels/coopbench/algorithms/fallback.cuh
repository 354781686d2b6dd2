// fallback: a single-pass scan under a plain launch, in which block i takes tile i with no ticket.
//
// Each block holds its tile in shared memory, publishes its aggregate, and polls for those of all
// earlier tiles. GPUs start blocks in order, but do not promise to. So a block that has polled for
// long reduces the missing tiles itself, and gets the same bits: the "decoupled fallback" of Smith,
// Levien and Owens. The price is that polling grows with the square of the tiles. An input larger
// than one wave of blocks can hold therefore takes a launch for each wave.
#pragma once

#include "coopbench/mbarrier.cuh"
#include "coopbench/scan.cuh"
#include "coopbench/tile_status.cuh"

#define CB_WAVE_KERNEL __global__ __launch_bounds__(LARGEST_WAVE_BLOCK, WAVE_BLOCKS_PER_SM)

namespace coopbench {

// One launch, as its blocks see it. A block's first warp exchanges the aggregates, and the others
// load, reduce and scan.
template <class Op> struct FallbackWave {
  using Accum = AccumOf<Op>;
  // The carry into each of a lane's vectors, from the start of its warp tile.
  struct alignas(VECTOR_BYTES) VectorCarries {
    Accum into[THREAD_VECTORS];
  };
  // Every block polls every earlier status, so each has a sector to itself and they spread over L2.
  struct alignas(32) Status : TileStatus<Accum> {};
  // Eight cover a wave in one trip. Eight large accumulators would not fit the registers.
  using Batch = StatusBatch<Op, sizeof(Accum) <= 8 ? 8 : 2, Status>;
  static constexpr unsigned WARP_ITEMS = WarpTileOf<Op>::ITEMS;
  // The shared memory for each warp tile.
  static constexpr unsigned STORED_BYTES =
      WarpTileOf<Op>::BYTES + (WARP_THREADS * sizeof(VectorCarries));
  static constexpr unsigned PATIENCE = 256; // polls

  struct Shared {
    Mbarrier reduced, carried;
    Accum values[WARP_THREADS]; // each warp tile's aggregate, and later its carry
  };

  PrefixScan<Op> scan;
  Status *statuses;
  unsigned warp_tiles; // in a tile
  Stagger stagger;
  uint64_t start = 0;
  // Both are null if there is only one wave.
  const Accum *carry_in = nullptr;
  Accum *carry_out = nullptr;

  explicit FallbackWave(const ScanCall<Op> &call)
      : scan(call), statuses(static_cast<Status *>(call.scratch)),
        warp_tiles(call.plan.shared_tiles), stagger(call.plan.stagger) {}

  __device__ void run(unsigned tile) const {
    __shared__ Uninitialised<Shared> storage;
    Shared &shared = storage.get();
    uint32_t last_tag = 0;
    if (warp_id() > 0) {
      if (tile > stagger.at_once) pause_for((tile - stagger.at_once) * stagger.cycles);
      start_loading(tile);
    } else {
      // Every launch publishes every status, so each holds the last launch's tag.
      last_tag = statuses[tile].poll().tag();
      if (lane_id() == 0) {
        shared.reduced.init(warp_count() - 1);
        shared.carried.init(1);
      }
    }
    __syncthreads();
    if (warp_id() == 0) return exchange(shared, tile, tag_after(last_tag));
    reduce_and_scan(shared, tile);
  }

private:
  __device__ uint64_t start_of(unsigned tile, unsigned warp_tile = 0) const {
    return start + (((tile * warp_tiles) + warp_tile) * WARP_ITEMS);
  }
  __device__ RowReach<unsigned> reach_in_tile(unsigned tile, unsigned count) const {
    return {scan.rows, start_of(tile), WARP_ITEMS, count};
  }
  __device__ RowReach<unsigned> reach_in_wave(unsigned count) const {
    return {scan.rows, start, warp_tiles * WARP_ITEMS, count};
  }

  // Only the lane that stores a vector or its carry reads it, so they need no barrier.
  static __device__ char *stored(unsigned warp_tile) {
    extern __shared__ uint4 fallback_tile[];
    return reinterpret_cast<char *>(fallback_tile) + (warp_tile * STORED_BYTES);
  }
  static __device__ WarpTileOf<Op> stored_items(unsigned warp_tile) {
    return WarpTileOf<Op>::read(stored(warp_tile));
  }
  static __device__ VectorCarries &stored_carries(unsigned warp_tile) {
    return reinterpret_cast<VectorCarries *>(stored(warp_tile) + WarpTileOf<Op>::BYTES)[lane_id()];
  }

  // Calls work(i) for each of this warp's warp tiles. It has at least one.
  template <class Work> __device__ void for_each_own(Work work) const {
    unsigned i = warp_id() - 1;
#pragma unroll 1
    do {
      work(i);
      i += warp_count() - 1;
    } while (i < warp_tiles);
  }

  __device__ void start_loading(unsigned tile) const {
    for_each_own([&](unsigned i) {
      const uint64_t first = start_of(tile, i);
      if (scan.can_copy(first, WARP_ITEMS))
        for_each_piece(stored(i), scan.in.origin + first, 1, start_warp_copy);
      else
        scan.load(first).write(stored(i));
    });
  }

  // Every later tile waits for this, so it takes two warp tiles at a time and their shuffles
  // overlap.
  __device__ void reduce_own(Shared &shared, unsigned tile) const {
    const auto aggregate = [&](unsigned i) {
      return scan.aggregate(start_of(tile, i), stored_items(i));
    };
    const unsigned step = warp_count() - 1;
    unsigned i = warp_id() - 1;
#pragma unroll 1
    for (; i + step < warp_tiles; i += 2 * step) {
      const Accum two[] = {aggregate(i), aggregate(i + step)};
      if (lane_id() == 0) {
        shared.values[i] = two[0];
        shared.values[i + step] = two[1];
      }
    }
    if (i >= warp_tiles) return;
    const Accum last = aggregate(i);
    if (lane_id() == 0) shared.values[i] = last;
  }

  __device__ void reduce_and_scan(Shared &shared, unsigned tile) const {
    finish_warp_copies();
    reduce_own(shared, tile);
    shared.reduced.arrive();
    // The warp scans need no carry, so they fill the wait for it.
    for_each_own([&](unsigned i) {
      VectorCarries carries;
      find_vector_carries(scan.op, stored_items(i), scan.op.identity(),
                          [&](int k, Accum before) { carries.into[k] = before; });
      stored_carries(i) = carries;
    });
    shared.carried.wait(0);
    for_each_own([&](unsigned i) {
      const Accum carry = shared.values[i];
      scan.scan_and_store(start_of(tile, i), stored_items(i), carry, [&](auto use) {
        const VectorCarries carries = stored_carries(i);
#pragma unroll
        for (int k = 0; k < THREAD_VECTORS; k++) use(k, scan.op.combine(carry, carries.into[k]));
      });
    });
  }

  // Lane j gives the aggregate of warp tile j. The first lane gets the tile's.
  __device__ Accum tile_aggregate(unsigned tile, Accum of_warp_tile) const {
    const bool counts = reach_in_tile(tile, warp_tiles).includes(lane_id());
    return group_reduce(scan.op, counts ? of_warp_tile : scan.op.identity(), warp_tiles);
  }

  __device__ void exchange(Shared &shared, unsigned tile, uint32_t tag) const {
    const Op &op = scan.op;
    const Accum into_wave = carry_in ? *carry_in : op.identity();
    shared.reduced.wait(0);
    const Accum own = lane_id() < warp_tiles ? shared.values[lane_id()] : op.identity();
    const Accum aggregate = tile_aggregate(tile, own);
    if (lane_id() == 0) statuses[tile].publish(aggregate, tag);
    if (scan.may_be_in_place()) __threadfence(); // see fall_back
    const Accum through = scan.scan_aggregates(start_of(tile), own);

    const Accum into_tile = reach_in_wave(tile).carry_out(op, into_wave, gather(tile, tag));
    shared.values[lane_id()] =
        reach_in_tile(tile, lane_id())
            .carry_out(op, into_tile, from_previous_lane(through, op.identity()));
    shared.carried.arrive();
    if (carry_out && tile == gridDim.x - 1 && lane_id() == 0)
      *carry_out = reach_in_tile(tile, warp_tiles).carry_out(op, into_tile, aggregate);
  }

  // The aggregate of the wave's earlier tiles that reach this one.
  __device__ Accum gather(unsigned tile, uint32_t tag) const {
    const auto earlier = reach_in_wave(tile);
    Accum aggregate = scan.op.identity();
    // A poll that comes too soon misses, and costs a whole trip to L2.
    if (tile > 0) pause_for(200);
#pragma unroll 1
    for (unsigned first = 0; first < tile; first += Batch::SIZE) {
      Batch batch(scan.op, statuses, first, tile, tag);
      const auto wanted = [&](unsigned i) { return earlier.includes(i); };
      const auto recompute = [&](unsigned i) { return fall_back(i, tag); };
      aggregate =
          scan.op.combine(aggregate, batch.arrives_within(PATIENCE)
                                         ? batch.reduce(wanted)
                                         : Batch::reduce_values(scan.op, first, wanted, recompute));
    }
    return aggregate;
  }

  // Another block's aggregate, without waiting for that block. In a scan in place, what this reads
  // is the input only as long as that block has not published, so it looks after every read.
  __device__ Accum fall_back(unsigned tile, uint32_t tag) const {
    Accum own = scan.op.identity();
#pragma unroll 1
    for (unsigned i = 0;; i++) {
      __threadfence();
      __syncwarp();
      const Tagged<Accum> seen = coopbench::shuffle(statuses[tile].poll(), 0);
      if (seen.has(tag)) return seen.value();
      if (i == warp_tiles) return coopbench::shuffle(tile_aggregate(tile, own), 0);
      const Accum aggregate = scan.aggregate(start_of(tile, i), scan.load(start_of(tile, i)));
      // The lanes' copies can differ, as in the sign of a zero. The owner uses the first.
      const Accum first_copy = coopbench::shuffle(aggregate, 0);
      if (lane_id() == i) own = first_copy;
    }
  }
};

// A kernel that knows there is one row saves a tenth of a microsecond.
template <class Op, bool ONE_ROW> CB_WAVE_KERNEL void fallback_scan(FallbackWave<Op> wave) {
  if (ONE_ROW) wave.scan.rows = {};
  wave.run(blockIdx.x);
}

// The scratch holds a status for each block, and then two carries that the waves use in turn.
template <class Op> struct FallbackScan : NeedsZeroedScratch {
  using Wave = FallbackWave<Op>;

  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    size_t budget = 0;
    for (const auto kernel : {fallback_scan<Op, true>, fallback_scan<Op, false>})
      CB_TRY(shared_budget(kernel, WAVE_BLOCKS_PER_SM, budget));
    if (budget < Wave::STORED_BYTES)
      return refuse(planning, "a warp tile of %u bytes does not fit shared memory",
                    Wave::STORED_BYTES);
    const WaveShape shape = wave_shape(problem, gpu, budget / Wave::STORED_BYTES);
    plan.block = shape.block;
    plan.grid = shape.grid;
    plan.shared_tiles = shape.warp_tiles;
    plan.chunk_tiles = shape.waves;
    plan.stagger = shape.stagger;
    plan.scratch_bytes = (plan.grid + 2) * sizeof(typename Wave::Status);
    return cudaSuccess;
  }

  static int enqueue(const ScanCall<Op> &call) {
    const bool one_row = PrefixScan(call).rows.is_one_row();
    return enqueue_with(call, one_row ? fallback_scan<Op, true> : fallback_scan<Op, false>);
  }

  static int enqueue_with(const ScanCall<Op> &call, void (*kernel)(Wave)) {
    const LaunchPlan &plan = call.plan;
    Wave wave(call);
    for (uint64_t i = 0; i < plan.chunk_tiles; i++) {
      wave.carry_in = wave.carry_out;
      if (plan.chunk_tiles > 1)
        wave.carry_out = reinterpret_cast<AccumOf<Op> *>(wave.statuses + plan.grid + (i % 2));
      CB_TRY(KernelLaunch(call, plan.grid)
                 .shared(plan.shared_tiles * Wave::STORED_BYTES)(kernel, wave));
      wave.start += uint64_t{plan.shared_tiles} * plan.grid * Wave::WARP_ITEMS;
    }
    return cudaSuccess;
  }
};

} // namespace coopbench
