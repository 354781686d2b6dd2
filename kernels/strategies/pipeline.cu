// pipeline: a single-pass scan in which nobody waits and every sum has a fixed order.
//
// Co-resident blocks take tiles in turn, a round at a time. A tile stays in a ring of shared memory
// from its load until its scan, several rounds later, so its total reaches the other blocks long
// before they need it. Each byte is read once, and floats are reproducible. The price is a
// cooperative launch and all of the SM's shared memory.
//
// Each warp has one job, and hands the tile on with a signal:
//
//   loader --loaded--> summers --summed--> poster ... other blocks ...
//     ^                                  > gatherers --carried--> scanners --freed--> loader
#include "common/hooks.cuh"
#include "common/letterbox.cuh"
#include "common/scan.cuh"
#include "common/signal.cuh"
#include "strategies/strategies.h"

namespace coopbench {
namespace {

// The first warps. The rest are summers and scanners, one of each for every span of a tile.
enum Warp { LOADER, POSTER, FIRST_GATHERER, FIRST_SUMMER = FIRST_GATHERER + 2 };
// A gather is a trip to a busy L2, which can take longer than a round. Two warps take turns.
constexpr unsigned GATHERERS = FIRST_SUMMER - FIRST_GATHERER;
constexpr unsigned MAX_SPANS = ((MAX_BLOCK_THREADS / WARP_THREADS) - FIRST_SUMMER) / 2;
// Two keep DRAM busy. More only lengthen the queues in which the letters wait too.
constexpr unsigned COPIES_IN_FLIGHT = 2;
constexpr unsigned MAX_STAGES = 16;
// A block can post a ring's length ahead of its own gathers, and those can be as far ahead of
// another block's.
constexpr unsigned MAIL_ROUNDS = 2 * MAX_STAGES;

__host__ __device__ unsigned spans_in(unsigned block) {
  return ((block / WARP_THREADS) - FIRST_SUMMER) / 2;
}

// Each block's counter is the number of rounds it has run. The tags come from there, not from an
// argument, which a graph would freeze.
template <class Op> using Mail = Scratch<Letterbox<ValueOf<Op>>>;

// What a block knows about one tile in its ring.
template <class Value> struct Stage {
  Signal loaded, summed, carried, freed;
  Value spans[MAX_SPANS]; // each span's total, which the poster turns into what comes before it
  Value before_tile;      // from the round's tiles before this one
  Value whole_round;
};

// A round, its place in the ring, and how often the ring has turned.
struct Turn {
  unsigned number = 0, slot = 0, lap = 0;

  __device__ void advance(unsigned stages) {
    number++;
    if (++slot < stages) return;
    slot = 0;
    lap++;
  }
};

template <class Op> struct Pipeline {
  using Value = ValueOf<Op>;
  static constexpr unsigned SPAN = ScanJob<Op>::SPAN;

  ScanJob<Op> job;
  Mail<Op> mail;
  unsigned spans, stages, rounds;
  bool prefetches;

  __device__ unsigned tile_size() const { return spans * SPAN; }
  __device__ uint64_t round_start(Turn turn) const {
    return uint64_t{turn.number} * gridDim.x * tile_size();
  }
  __device__ uint64_t tile_start(Turn turn) const {
    return round_start(turn) + (blockIdx.x * tile_size());
  }
  __device__ const void *tile_source(Turn turn) const { return job.in.origin + tile_start(turn); }
  __device__ Vector *stored_span(Turn turn, unsigned span) const {
    extern __shared__ __align__(LINE_BYTES) Vector ring[];
    return ring + (((turn.slot * spans) + span) * SPAN_VECTORS);
  }
  __device__ Letterbox<Value> *boxes(Turn turn) const {
    return mail.values + (turn.number % MAIL_ROUNDS * gridDim.x);
  }

  // The copy engine brings whole tiles. The summers load ragged ones, and all before sm_90.
  __device__ bool comes_by_copy(Turn turn) const {
    return HAS_BULK_COPY && job.in.holds(tile_start(turn), tile_size());
  }

  __device__ void load(Stage<Value> *ring) const {
    Turn oldest_in_flight;
    for (Turn turn; turn.number < rounds; turn.advance(stages)) {
      Stage<Value> &stage = ring[turn.slot];
      if (turn.number >= COPIES_IN_FLIGHT) {
        ring[oldest_in_flight.slot].loaded.await(oldest_in_flight.lap);
        oldest_in_flight.advance(stages);
      }
      if (turn.lap > 0) stage.freed.await(turn.lap - 1);
      if (comes_by_copy(turn))
        stage.loaded.send_after_copy(stored_span(turn, 0), tile_source(turn), spans * SPAN_BYTES);
      else
        stage.loaded.send();

      // The next tile may have to wait for its stage, but DRAM need not wait with it.
      const Turn next{turn.number + 1};
      if (prefetches && next.number >= stages && comes_by_copy(next))
        prefetch_bulk(tile_source(next), spans * SPAN_BYTES);
    }
  }

  __device__ void sum(Stage<Value> *ring, unsigned own) const {
    for (Turn turn; turn.number < rounds; turn.advance(stages)) {
      Stage<Value> &stage = ring[turn.slot];
      const uint64_t start = tile_start(turn) + (own * SPAN);
      stage.loaded.await(turn.lap);
      if (!comes_by_copy(turn)) {
        job.load(start).write(stored_span(turn, own));
        order_before_copies();
      }
      const Value total = job.span_total(start, Span::read(stored_span(turn, own)));
      if (lane_id() == 0) stage.spans[own] = total;
      stage.summed.send();
    }
  }

  __device__ void post(Stage<Value> *ring) const {
    const unsigned past_rounds = mail.counters[blockIdx.x];
    for (Turn turn; turn.number < rounds; turn.advance(stages)) {
      Stage<Value> &stage = ring[turn.slot];
      stage.summed.await(turn.lap);
      const Value total = lane_id() < spans ? stage.spans[lane_id()] : job.op.identity();
      const Value through = job.scan_span_totals(tile_start(turn), total);
      if (lane_id() == spans - 1)
        boxes(turn)[blockIdx.x].post(through, tag_of(past_rounds + turn.number));
      const Value before = from_previous_lane(through, job.op.identity());
      if (lane_id() < spans) stage.spans[lane_id()] = before;
      stage.carried.send();
    }
  }

  __device__ void gather(Stage<Value> *ring, unsigned own) const {
    if (own >= rounds) return;
    const unsigned past_rounds = mail.counters[blockIdx.x];
    for (Turn turn; turn.number < rounds; turn.advance(stages)) {
      if (turn.number % GATHERERS != own) continue;
      Stage<Value> &stage = ring[turn.slot];
      if (turn.number == 0 && lane_id() == 0) prefetch(boxes(turn) + blockIdx.x);
      stage.summed.await(turn.lap); // the other blocks are about as far, so polling can start
      gather_round(stage, turn, tag_of(past_rounds + turn.number));
      stage.carried.send();
    }
  }

  __device__ void gather_round(Stage<Value> &stage, Turn turn, uint32_t tag) const {
    constexpr int IN_FLIGHT = 5; // covers 160 SMs in one trip
    const Op &op = job.op;
    const Reach<unsigned> earlier(job.rows, round_start(turn), tile_size(), blockIdx.x);
    const Reach<unsigned> all(job.rows, round_start(turn), tile_size(), gridDim.x);
    // Nothing follows the last round, so only the earlier tiles matter there.
    const unsigned needed = turn.number + 1 < rounds ? gridDim.x : blockIdx.x;
    Value before_tile = op.identity();
    Value whole_round = op.identity();
#pragma unroll 1
    for (unsigned first = lane_id(); first < needed; first += IN_FLIGHT * WARP_THREADS) {
      typename Letterbox<Value>::Letter letters[IN_FLIGHT];
#pragma unroll
      for (int k = 0; k < IN_FLIGHT; k++)
        letters[k] = {op.identity(), first + (k * WARP_THREADS) < needed ? tag + 1 : tag};
      for (bool complete = false; !complete;) {
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++)
          if (letters[k].tag != tag) letters[k] = boxes(turn)[first + (k * WARP_THREADS)].peek();
        complete = true;
        for (const auto &letter : letters) complete &= letter.tag == tag;
      }
#pragma unroll
      for (int k = 0; k < IN_FLIGHT; k++) {
        const unsigned tile = first + (k * WARP_THREADS);
        if (earlier.includes(tile)) before_tile = op.combine(before_tile, letters[k].value);
        if (all.includes(tile)) whole_round = op.combine(whole_round, letters[k].value);
      }
    }
    before_tile = warp_fold(op, before_tile);
    whole_round = warp_fold(op, whole_round);
    if (lane_id() == 0) {
      stage.before_tile = before_tile;
      stage.whole_round = whole_round;
    }
  }

  __device__ void scan(Stage<Value> *ring, unsigned own) const {
    const Op &op = job.op;
    Value into_round = op.identity();
    for (Turn turn; turn.number < rounds; turn.advance(stages)) {
      Stage<Value> &stage = ring[turn.slot];
      stage.loaded.await(turn.lap);
      stage.carried.await(turn.lap);
      const Span span = Span::read(stored_span(turn, own));
      const Value into_tile = Reach<unsigned>(job.rows, round_start(turn), tile_size(), blockIdx.x)
                                  .after(op, into_round, stage.before_tile);
      into_round = Reach<unsigned>(job.rows, round_start(turn), tile_size(), gridDim.x)
                       .after(op, into_round, stage.whole_round);
      const Value into_span =
          Reach(job.rows, tile_start(turn), SPAN, own).after(op, into_tile, stage.spans[own]);
      // Without the fence, the next copy can overtake these reads.
      order_before_copies();
      stage.freed.send();
      job.scan_and_store(tile_start(turn) + (own * SPAN), span, into_span);
    }
    // The poster and the gatherers have signalled since they read this.
    if (own == 0 && lane_id() == 0) atomicAdd(&mail.counters[blockIdx.x], rounds);
  }
};

template <class Op> CB_KERNEL void scan(Pipeline<Op> pipeline) {
  __shared__ Stage<ValueOf<Op>> ring[MAX_STAGES];
  for (unsigned slot = warp_id(); slot < pipeline.stages && lane_id() == 0; slot += warp_count()) {
    ring[slot].loaded.init(1);
    ring[slot].summed.init(pipeline.spans);
    ring[slot].carried.init(2); // the poster and a gatherer
    ring[slot].freed.init(pipeline.spans);
    order_before_copies();
  }
  __syncthreads();

  const unsigned warp = warp_id();
  const unsigned first_scanner = FIRST_SUMMER + pipeline.spans;
  if (warp == LOADER)
    pipeline.load(ring);
  else if (warp == POSTER)
    pipeline.post(ring);
  else if (warp < FIRST_SUMMER)
    pipeline.gather(ring, warp - FIRST_GATHERER);
  else if (warp < first_scanner)
    pipeline.sum(ring, warp - FIRST_SUMMER);
  else if (warp < first_scanner + pipeline.spans)
    pipeline.scan(ring, warp - first_scanner);
}

uint64_t rounds_of(const cb_problem &problem, const cb_plan &plan) {
  return divide_up(frame_bytes(&problem), uint64_t{spans_in(plan.block)} * SPAN_BYTES * plan.grid);
}

// The largest tile that leaves a deep ring and work for every SM, evened out over the rounds.
int default_block(const Planning &planning, size_t shared_bytes) {
  constexpr uint64_t DEEP_RING = 7;
  const uint64_t most = std::clamp<uint64_t>(shared_bytes / (DEEP_RING * SPAN_BYTES), 1, MAX_SPANS);
  const uint64_t each =
      divide_up(frame_bytes(&planning.problem), uint64_t{SPAN_BYTES} * planning.device.sm_count);
  const uint64_t spans = divide_up(each, divide_up(each, most));
  return static_cast<int>((FIRST_SUMMER + (2 * spans)) * WARP_THREADS);
}

struct Scan {
  template <class Op> static int plan(Op, const Planning &planning) {
    const auto &[problem, device, plan] = planning;
    constexpr int SMALLEST_BLOCK = (FIRST_SUMMER + 2) * WARP_THREADS;
    if (problem.block && problem.block < SMALLEST_BLOCK)
      return skip(plan, "its warps have different jobs: the smallest block is %d threads",
                  SMALLEST_BLOCK);
    size_t budget = 0;
    CB_TRY(shared_budget(scan<Op>, divide_up(std::max(problem.grid, 1), device.sm_count), budget));
    plan.block = problem.block ? problem.block : default_block(planning, budget);

    const size_t tile = size_t{spans_in(plan.block)} * SPAN_BYTES;
    const uint64_t tiles = divide_up(frame_bytes(&problem), tile);
    plan.grid = problem.grid ? problem.grid : std::min<int64_t>(tiles, device.sm_count);
    const uint64_t fitting = std::clamp<uint64_t>(budget / tile, GATHERERS, MAX_STAGES);
    plan.state[SHARED_TILES] = std::min(fitting, rounds_of(problem, plan));
    if (plan.state[SHARED_TILES] * tile > budget && problem.grid <= device.sm_count)
      return skip(plan,
                  "its tiles of %zu bytes do not fit: the limit is %zu bytes of shared memory",
                  tile, budget);
    unsigned resident = 0;
    CB_TRY(co_resident_blocks(planning, scan<Op>, plan.state[SHARED_TILES] * tile, resident));
    plan.scratch_bytes = Mail<Op>::bytes(plan.grid, size_t{MAIL_ROUNDS} * plan.grid);
    // A prefetched tile must outlast several rounds' traffic in L2. It does in an H200's 60 MiB,
    // but in an H100's 50 MiB it is sometimes evicted and read twice.
    plan.state[PREFETCHES] =
        device.l2_bytes >= size_t{15} * MAX_SPANS * SPAN_BYTES * device.sm_count;
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    const Pipeline<Op> pipeline{{op, call},
                                {call, static_cast<size_t>(call.plan.grid)},
                                spans_in(call.plan.block),
                                static_cast<unsigned>(call.plan.state[SHARED_TILES]),
                                static_cast<unsigned>(rounds_of(call.problem, call.plan)),
                                call.plan.state[PREFETCHES] != 0};
    return Launch(call, call.plan.grid)
        .cooperative()
        .shared(size_t{pipeline.stages} * pipeline.spans * SPAN_BYTES)(scan<Op>, pipeline);
  }
};

} // namespace
} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_pipeline = {
    "pipeline",
    "single-pass cooperative scan; tiles wait in shared memory for their carry",
    CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_CAN_SHAPE | CB_REPRODUCIBLE,
    plan_hook<void, Scan>,
    zero_scratch,
    enqueue_hook<void, Scan>,
};
