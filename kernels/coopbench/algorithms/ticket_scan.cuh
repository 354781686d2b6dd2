// ticket's scan: pipeline's ring (see ring.cuh) under a plain launch.
//
// Blocks draw tiles from an atomic counter, so a block only ever waits for tiles that running
// blocks hold. Tiles form groups. A tile's carry is the carry into the group before its own, then
// that group's aggregates, then the earlier aggregates of its own group, all fetched in one trip.
// The order of adding therefore depends on the tile's number alone, and not on the grid. The price
// is a trip to the counter before the first load, and a tile status for every tile.
#pragma once

#include "coopbench/ring.cuh"

namespace coopbench {
namespace ring {

// The scratch holds the ticket counter, then each tile's aggregate, then the carry into each group.
// Ring is TileRing, or another with its members.
template <class Ring> struct TicketRoles : Ring {
  using Op = typename Ring::CarryOp;
  using Accum = AccumOf<Op>;
  using Ring::carry_rows, Ring::scratch, Ring::stages, Ring::tile_size;

  // Each lane polls this many tiles of a group. Many large accumulators would not fit the
  // registers.
  static constexpr int LANE_TILES = sizeof(Accum) <= 8 ? 4 : 2;
  // About one tile for each SM, so that a group's carry is known a turn before it is needed.
  static constexpr unsigned GROUP_TILES = LANE_TILES * WARP_THREADS;

  struct Stage : RingStage<Accum> {
    unsigned tile; // past the last one, it ends the role that reads it
    uint32_t tag;
    Accum carry;
  };

  unsigned tiles;

  explicit TicketRoles(const typename Ring::Call &call)
      : Ring(call, TICKET_COUNTERS), tiles(tile_count(call.problem, call.plan.block)) {}

  __device__ uint64_t tile_start(unsigned tile) const { return uint64_t{tile} * tile_size(); }
  __device__ TileStatus<Accum> &aggregate_of(unsigned tile) const { return scratch.values[tile]; }
  __device__ TileStatus<Accum> &carry_into(unsigned group) const {
    return scratch.values[tiles + group];
  }

  // Each block stops at its first ticket past the last tile.
  __device__ Ticket accept(Ticket drawn) const {
    return accept_ticket(scratch.counters, drawn, tiles + gridDim.x);
  }

  __device__ void run_loader(Stage *ring) const {
    // The first tickets go to the first tiles, so DRAM can start while the counter answers.
    this->prefetch_tile(tile_start(blockIdx.x));
    Ticket ticket = accept(draw_ticket(scratch.counters));
    Turn oldest_in_flight;
    // Each gatherer sees only its own turns, so each needs to be told the end.
    unsigned ends = 0;
    for (Turn turn; ends < GATHERERS; turn.advance(stages)) {
      Stage &stage = ring[turn.slot];
      wait_for_room(ring, stages, turn, oldest_in_flight);
      if (lane_id() == 0) {
        stage.tile = ticket.index;
        stage.tag = tag_of(ticket.call);
      }
      if (ticket.index >= tiles) {
        stage.pass_without_copy();
        ends++;
        continue;
      }
      // Drawn first, or on Ampere its answer would queue behind the whole tile.
      const Ticket next = draw_ticket(scratch.counters);
      this->load(stage, turn, tile_start(ticket.index));
      ticket = accept(next);
    }
  }

  // Calls work(stage, turn) for every `step`th tile of this block, once it is loaded.
  template <class Work>
  __device__ void for_each_tile(Stage *ring, Work work, unsigned first = 0,
                                unsigned step = 1) const {
    for (Turn turn;; turn.advance(stages)) {
      if (turn.number % step != first) continue;
      Stage &stage = ring[turn.slot];
      stage.loaded.wait(turn.lap);
      if (stage.tile >= tiles) return;
      work(stage, turn);
    }
  }

  __device__ void run_reducer(Stage *ring, unsigned own) const {
    for_each_tile(ring, [&](Stage &stage, Turn turn) {
      this->reduce(stage, turn, tile_start(stage.tile), own);
    });
  }

  __device__ void run_publisher(Stage *ring) const {
    for_each_tile(ring, [&](Stage &stage, Turn turn) {
      stage.reduced.wait(turn.lap);
      this->publish(stage, tile_start(stage.tile), [&](Accum aggregate) {
        aggregate_of(stage.tile).publish(aggregate, stage.tag);
      });
    });
  }

  __device__ void run_gatherer(Stage *ring, unsigned own) const {
    const auto find_carry = [&](Stage &stage, Turn turn) {
      stage.reduced.wait(turn.lap); // the earlier tiles are about as far, so polling can start
      const Accum carry = gather(stage.tile, stage.tag);
      if (lane_id() == 0) stage.carry = carry;
      stage.carried.arrive();
    };
    for_each_tile(ring, find_carry, own, GATHERERS);
  }

  // Returns the carry into the tile. A group's first tile also publishes it, for the next group.
  __device__ Accum gather(unsigned tile, uint32_t tag) const {
    const Op &op = this->carry_op();
    const unsigned group = tile / GROUP_TILES;
    const unsigned first_tile = group * GROUP_TILES;
    const auto share = thread_share<Op, int>(GROUP_TILES, lane_id(), WARP_THREADS);
    const auto place = [&](int k) { return share.first + (k % LANE_TILES * share.step); };
    // The first half of a lane's tiles are in the group before, and the rest in this one.
    const auto is_needed = [&](int k) {
      return k < LANE_TILES ? group > 0 : first_tile + place(k) < tile;
    };
    const auto status = [&](int k) -> auto & {
      return (&aggregate_of(first_tile) - (k < LANE_TILES ? GROUP_TILES : 0))[place(k)];
    };

    Tagged<Accum> seen[2 * LANE_TILES];
#pragma unroll
    for (int k = 0; k < 2 * LANE_TILES; k++) seen[k] = unseen(op, is_needed(k), tag);
    Tagged<Accum> older[] = {unseen(op, group >= 2, tag)};
    const auto poll_older = [&] {
      return poll_together(older, tag, [&](int) -> auto & { return carry_into(group - 1); });
    };
    do poll_older();
    while (!poll_together(seen, tag, status));

    const auto reduce_within = [&](const RowReach<unsigned> &reach, int first_k) {
      Accum partial = op.identity();
#pragma unroll
      for (int k = first_k; k < first_k + LANE_TILES; k++)
        if (reach.includes(place(k))) partial = op.combine(partial, seen[k].value());
      return coopbench::warp_reduce(op, partial);
    };
    Accum into_group = op.identity();
    if (group > 0) {
      const RowReach before(carry_rows(), tile_start(first_tile - GROUP_TILES), tile_size(),
                            GROUP_TILES);
      const Accum aggregate = reduce_within(before, 0);
      // Each group's carry waits for the one before, so as little as possible comes after that.
      while (!poll_older()) {
      }
      into_group = before.carry_out(op, older[0].value(), aggregate);
    }
    if (tile == first_tile && lane_id() == 0) carry_into(group).publish(into_group, tag);
    const RowReach own(carry_rows(), tile_start(first_tile), tile_size(), tile - first_tile);
    return own.carry_out(op, into_group, reduce_within(own, LANE_TILES));
  }

  __device__ void run_scanner(Stage *ring, unsigned own) const {
    for_each_tile(ring, [&](Stage &stage, Turn turn) {
      stage.carried.wait(turn.lap);
      this->scan_and_store(stage, turn, tile_start(stage.tile), own, [&] { return stage.carry; });
    });
  }
};

// Op is that of the items.
template <class Op, class Ring> int plan_ticket_ring(Planning &planning) {
  using Roles = TicketRoles<Ring>;
  auto &[problem, gpu, plan, refusal] = planning;
  size_t budget = 0;
  cudaFuncAttributes kernel{};
  CB_TRY(cudaFuncGetAttributes(&kernel, ring_scan<Roles>));
  CB_TRY(plan_ring<Op>(planning, ring_scan<Roles>, 1, budget, kernel.maxThreadsPerBlock));
  const uint64_t tiles = tile_count(problem, plan.block);
  if (tiles > INT32_MAX)
    return refuse(planning, "blocks of %d threads cut it into too many tiles", plan.block);
  plan.shared_tiles = std::clamp<uint64_t>(tiles, GATHERERS, plan.shared_tiles);
  CB_TRY(require_ring_to_fit<Op>(planning, budget));
  const uint64_t groups = divide_up(tiles, Roles::GROUP_TILES);
  plan.scratch_bytes = StatusScratch<typename Roles::Op>::bytes(TICKET_COUNTERS, tiles + groups);
  return cudaSuccess;
}

template <class Op, class Ring>
int launch_ticket_ring(const CallContext &call, const TicketRoles<Ring> &roles) {
  return KernelLaunch(call, call.plan.grid)
      .early(call.plan.overlaps)
      .shared(call.plan.shared_tiles * stage_bytes<Op>(call.plan))(ring_scan<TicketRoles<Ring>>,
                                                                   roles);
}

template <class Op> struct TicketScan : NeedsZeroedScratch {
  static int plan(Planning &planning) { return plan_ticket_ring<Op, TileRing<Op>>(planning); }
  static int enqueue(const ScanCall<Op> &call) {
    return launch_ticket_ring<Op>(call, TicketRoles<TileRing<Op>>(call));
  }
};

} // namespace ring

using ring::TicketScan;

} // namespace coopbench
