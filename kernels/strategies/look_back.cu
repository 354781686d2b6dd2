// look-back: the single-pass scan of Merrill and Garland, "decoupled look-back".
//
// A block posts its chunk's total at once, then walks back over earlier chunks, adding their
// totals, until it meets one whose full prefix is known. Chunks come from an atomic counter, so a
// block only ever waits for blocks that are already running. Prefixes advance by 32 chunks for each
// trip to L2, so a chunk is as large as shared memory allows. Each byte is read once, but the data
// sits idle during the walk, and how far the walk goes varies, so float sums vary too.
#include "common/hooks.cuh"
#include "common/letterbox.cuh"
#include "common/resident.cuh"
#include "strategies/strategies.h"

namespace coopbench {
namespace {

// The counter is never reset. Every call takes the same number of tickets, so it also counts calls,
// and tags made from that keep old letters from being mistaken for new.
template <class Op> struct Board {
  uint64_t *tickets;
  Letterbox<ValueOf<Op>> *boxes;
  unsigned chunks;
};

__device__ uint32_t total_tag(uint32_t call) { return tag_of(call); }
__device__ uint32_t prefix_tag(uint32_t call) { return tag_of(call) + 1; }

__device__ uint64_t take_ticket(uint64_t &tickets) {
  __shared__ uint64_t ticket;
  if (threadIdx.x == 0)
    ticket = cuda::atomic_ref<uint64_t, cuda::thread_scope_device>(tickets).fetch_add(
        1, cuda::memory_order_relaxed);
  __syncthreads();
  return ticket;
}

// One warp looks back over 32 chunks at a time.
template <class Op>
__device__ ValueOf<Op> look_back(const Op &op, const Board<Op> &board, unsigned chunk,
                                 uint32_t call) {
  ValueOf<Op> carry = op.identity();
  for (unsigned nearest = chunk;; nearest -= WARP_THREADS) {
    typename Letterbox<ValueOf<Op>>::Letter letter{op.identity(), prefix_tag(call)};
    if (lane_id() < nearest) {
      do letter = board.boxes[nearest - 1 - lane_id()].peek();
      while (letter.tag != total_tag(call) && letter.tag != prefix_tag(call));
    }
    const unsigned prefixes = __ballot_sync(ALL_LANES, letter.tag == prefix_tag(call));
    const bool behind_a_prefix = prefixes & ((1U << lane_id()) - 1);
    carry = op.combine(carry, warp_fold(op, behind_a_prefix ? op.identity() : letter.value));
    if (prefixes) return carry;
  }
}

template <class Op> CB_KERNEL void scan(ScanJob<Op> job, Board<Op> board, unsigned chunk_tiles) {
  __shared__ ValueOf<Op> chunk_carry;
  const unsigned chunk = chunk_tiles * tile_items<Op>();
  const uint64_t tickets_per_call = uint64_t{board.chunks} + gridDim.x; // a blank for each block
  const uint64_t first_ticket = take_ticket(*board.tickets);
  const uint32_t call = first_ticket / tickets_per_call;
  // Only the low 32 bits matter from here on.
  const uint32_t origin = call * tickets_per_call;

  for (uint32_t index = first_ticket - origin; index < board.chunks;
       index = take_ticket(*board.tickets) - origin) {
    const uint64_t start = uint64_t{index} * chunk;
    const auto total = total_and_keep(job, start, start + chunk, chunk_tiles);
    if (warp_id() == 0) {
      // If a row begins in this chunk, its total is already the full prefix.
      const bool complete = job.rows.column(start + chunk) <= chunk;
      if (lane_id() == 0)
        board.boxes[index].post(total, complete ? prefix_tag(call) : total_tag(call));
      const auto carry = look_back(job.op, board, index, call);
      if (lane_id() == 0) {
        if (!complete) board.boxes[index].post(job.op.combine(carry, total), prefix_tag(call));
        chunk_carry = carry;
      }
    }
    __syncthreads();
    scan_kept(job, start, start + chunk, chunk_tiles, chunk_carry);
  }
}

unsigned chunks_of(const cb_problem &problem, const cb_plan &plan) {
  return divide_up(frame_bytes(&problem), kept_bytes(plan));
}

struct Scan {
  template <class Op> static int plan(Op, const Planning &planning) {
    const auto &[problem, device, plan] = planning;
    plan.block = block_for(&problem, frame_bytes(&problem));
    const size_t tile = tile_bytes(plan.block);
    int per_sm = 0;
    size_t budget = 0;
    CB_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, scan<Op>, plan.block, 0));
    CB_TRY(shared_budget(scan<Op>, 1, budget));
    if (budget < tile) return skip(plan, "a tile of %zu bytes does not fit shared memory", tile);
    CB_TRY(shared_budget(scan<Op>, per_sm, budget));

    const unsigned one_wave = per_sm * device.sm_count;
    const uint64_t even_share = divide_up(frame_bytes(&problem), tile * one_wave);
    plan.state[SHARED_TILES] = std::clamp<uint64_t>(budget / tile, 1, even_share);
    const unsigned chunks = chunks_of(problem, plan);
    plan.grid = problem.grid ? problem.grid : static_cast<int>(std::min(chunks, one_wave));
    plan.scratch_bytes = Scratch<Letterbox<ValueOf<Op>>>::bytes(2, chunks);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    const Scratch<Letterbox<ValueOf<Op>>> scratch(call, 2);
    const Board<Op> board{reinterpret_cast<uint64_t *>(scratch.counters), scratch.values,
                          chunks_of(call.problem, call.plan)};
    return Launch(call, call.plan.grid)
        .shared(kept_bytes(call.plan))(scan<Op>, ScanJob(op, call), board,
                                       call.plan.state[SHARED_TILES]);
  }
};

} // namespace
} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_look_back = {
    "look-back",
    "single-pass scan; each block looks back over earlier blocks' totals",
    CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_CAN_SHAPE,
    plan_hook<void, Scan>,
    zero_scratch,
    enqueue_hook<void, Scan>,
};
