// merge path: a reduction of ragged rows whose speed does not depend on their lengths.
//
// Items and ends of rows are both steps along one path (see path_walk.cuh). Every warp takes the
// same number, and searches the offsets for its first, as in Merrill and Garland's merge-based
// SpMV. The warp in which a row ends adds what earlier warps and blocks left of it. Blocks draw
// tickets, so those are running. The price is the search, during which DRAM has little to do.
#pragma once

#include "coopbench/mbarrier.cuh"
#include "coopbench/path_walk.cuh"
#include "coopbench/tile_status.cuh"

namespace coopbench {

constexpr unsigned PATH_WARPS = SMALL_BLOCK / WARP_THREADS;

// Every lane gets the aggregate of the blocks' tails from `first` up to `end`.
template <class Op>
__device__ AccumOf<Op> gather_tails(const Op &op, TileStatus<AccumOf<Op>> *tails, unsigned first,
                                    unsigned end, uint32_t tag) {
  using Batch = StatusBatch<Op, sizeof(AccumOf<Op>) <= 8 ? 4 : 2>;
  AccumOf<Op> aggregate = op.identity();
#pragma unroll 1
  for (; first < end; first += Batch::SIZE)
    aggregate = op.combine(
        aggregate, Batch(op, tails, first, end, tag).wait().reduce([](unsigned) { return true; }));
  return aggregate;
}

struct MergePath {
  uint64_t steps;
  unsigned warp_steps;
  float warp_items; // on average

  static uint64_t steps_of(const ProblemShape &problem) {
    return problem.n + (ROW_STEPS * problem.rows);
  }

  // Long pieces hide the search, and whole waves end together.
  static unsigned warp_steps_for(const ProblemShape &problem, const GpuLimits &gpu) {
    constexpr uint64_t PIECE_BYTES = 80 * KIB, MOST_WAVES = 32, FEWEST = 448, MOST = 1 << 30;
    const uint64_t in_one_wave =
        divide_up(steps_of(problem), uint64_t{4} * PATH_WARPS * gpu.sm_count);
    const uint64_t waves =
        std::min(divide_up(in_one_wave * problem.item_bytes, PIECE_BYTES), MOST_WAVES);
    return std::clamp(divide_up(in_one_wave, waves), FEWEST, MOST);
  }

  explicit MergePath(const CallContext &call)
      : steps(steps_of(call.problem)), warp_steps(call.plan.warp_steps),
        warp_items(static_cast<float>(1.0 * warp_steps * call.problem.n / steps)) {}

  __device__ uint64_t start_of(unsigned piece) const {
    return min(uint64_t{piece} * warp_steps, steps);
  }
};

// Gives DRAM work during the search: the offsets if they are few, and some items from where each
// warp's piece would lie if the rows were equal.
template <class Op>
__device__ void prefetch_path(const RaggedRows<Op> &rows, const MergePath &path) {
  constexpr unsigned THREAD_OFFSETS = 8, ITEMS = WarpTileOf<Op>::ITEMS;
  const uint64_t thread = (uint64_t{blockIdx.x} * SMALL_BLOCK) + threadIdx.x;
  if (thread * THREAD_OFFSETS < rows.count &&
      rows.count < uint64_t{gridDim.x} * SMALL_BLOCK * THREAD_OFFSETS)
    prefetch(rows.offsets.address(thread * THREAD_OFFSETS));
  const auto guess = static_cast<uint64_t>(
      path.warp_items * static_cast<float>((blockIdx.x * PATH_WARPS) + warp_id()));
  const uint64_t start = guess - (guess % LINE_BYTES) + ITEMS;
  if (is_copyable(rows.in.origin) && rows.in.holds(start, ITEMS))
    prefetch_warp_tiles(rows.in.origin + start, 1);
}

// The scratch holds the ticket counter, and each block's tail.
template <class Op>
__global__ __launch_bounds__(SMALL_BLOCK, sizeof(AccumOf<Op>) <= 4 ? 4 : 3) void walk_merge_path(
    RaggedRows<Op> rows, MergePath path, StatusScratch<Op> scratch) {
  using Accum = AccumOf<Op>;
  using Ends = LooseEnds<Accum>;
  __shared__ Uninitialised<typename PathWalk<Op>::Shared[PATH_WARPS]> storage;
  auto *shared = storage.get();
  const Op &op = rows.op;

  Ticket ticket{};
  if (warp_id() == 0) ticket = draw_ticket(scratch.counters);
  prefetch_path(rows, path);
  if (warp_id() == 0) ticket = accept_ticket(scratch.counters, ticket, gridDim.x);
  ticket = from_first_thread(ticket);
  const unsigned piece = (ticket.index * PATH_WARPS) + warp_id();
  PathWalk(rows, shared[warp_id()], path.start_of(piece), path.start_of(piece + 1)).run();

  if (threadIdx.x == 0) prefetch(scratch.values + ticket.index);
  const Ends own = shared[warp_id()].ends;
  const bool has_head = own.head_row != Ends::NO_ROW;
  const uint64_t head_start = has_head ? rows.first_step(own.head_row) : 0;
  __syncthreads();

  Accum before = op.identity();
  bool reaches_past_block = true;
#pragma unroll 1
  for (unsigned warp = 0; warp < warp_id(); warp++) {
    const Ends &earlier = shared[warp].ends;
    const bool continues = earlier.head_row == Ends::NO_ROW;
    before = continues ? op.combine(before, earlier.tail) : earlier.tail;
    reaches_past_block &= continues;
  }
  const uint32_t tag = tag_of(ticket.call);
  if (threadIdx.x == SMALL_BLOCK - 1)
    scratch.values[ticket.index].publish(has_head ? own.tail : op.combine(before, own.tail), tag);
  if (!has_head) return;
  if (reaches_past_block) {
    const unsigned first = head_start / (uint64_t{path.warp_steps} * PATH_WARPS);
    before = op.combine(gather_tails(op, scratch.values, first, ticket.index, tag), before);
  }
  if (lane_id() == 0) rows.write(own.head_row, op.combine(before, own.head));
}

template <class Op> struct MergePathReduce : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    if (!problem.ragged || problem.steps > 1)
      return refuse(planning, "it reduces ragged rows, once");
    plan.warp_steps = MergePath::warp_steps_for(problem, gpu);
    plan.block = SMALL_BLOCK;
    plan.grid = divide_up(MergePath::steps_of(problem), uint64_t{plan.warp_steps} * PATH_WARPS);
    plan.scratch_bytes = StatusScratch<Op>::bytes(TICKET_COUNTERS, plan.grid);
    return load_kernels({walk_merge_path<Op>});
  }

  static int enqueue(const ReduceCall<Op> &call) {
    const RaggedRows<Op> rows{
        call.op, {call.in, call.problem.n}, call.out, call.offsets, call.problem.rows};
    return KernelLaunch(call, call.plan.grid)(walk_merge_path<Op>, rows, MergePath(call),
                                              StatusScratch<Op>(call, TICKET_COUNTERS));
  }
};

} // namespace coopbench
