// look-back: the single-pass scan of Merrill and Garland, "decoupled look-back".
//
// A block posts its tile's total at once, then walks back over earlier tiles, adding their totals,
// until it meets one whose full prefix is known. Tiles come from an atomic counter, so a block only
// ever waits for blocks that are already running. Each byte is read once, but a tile sits idle in
// registers during the walk, and how far the walk goes varies, so float sums vary too.
#include "common/hooks.cuh"
#include "common/letterbox.cuh"
#include "common/tile.cuh"
#include "strategies/strategies.h"

namespace coopbench {
namespace {

// The counter is never reset. Every call takes the same number of tickets, so it also counts calls,
// and tags made from that keep old letters from being mistaken for new.
template <class Op> struct Board {
  uint64_t *tickets;
  Letterbox<ValueOf<Op>> *boxes;
  uint64_t tiles;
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

// One warp looks back over 32 tiles at a time.
template <class Op>
__device__ ValueOf<Op> look_back(const Op &op, const Board<Op> &board, uint64_t tile, uint32_t call) {
  ValueOf<Op> carry = op.identity();
  for (uint64_t nearest = tile;; nearest -= WARP_THREADS) {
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

template <class Op> CB_KERNEL void scan(ScanJob<Op> job, Board<Op> board) {
  __shared__ ValueOf<Op> tile_carry;
  const uint64_t tickets_per_call = board.tiles + gridDim.x; // each block draws one blank
  uint64_t ticket = take_ticket(*board.tickets);
  const uint64_t call = ticket / tickets_per_call;

  for (; ticket < (call * tickets_per_call) + board.tiles; ticket = take_ticket(*board.tickets)) {
    const uint64_t index = ticket - (call * tickets_per_call);
    const uint64_t start = index * tile_items<Op>();
    const Tile<Op> tile(job, start);
    if (warp_id() == 0) {
      // If a row begins in this tile, its total is already the full prefix.
      const bool complete = job.rows.column(start + tile_items<Op>()) <= tile_items<Op>();
      const auto total = tile.total();
      if (lane_id() == 0)
        board.boxes[index].post(total, complete ? prefix_tag(call) : total_tag(call));
      const auto carry = look_back(job.op, board, index, call);
      if (lane_id() == 0) {
        if (!complete) board.boxes[index].post(job.op.combine(carry, total), prefix_tag(call));
        tile_carry = carry;
      }
    }
    __syncthreads();
    tile.scan_and_store(tile_carry);
  }
}

struct Scan {
  template <class Op> static int plan(Op, const Planning &planning) {
    const auto &[problem, device, plan] = planning;
    plan.block = block_for(&problem, frame_bytes(&problem));
    const uint64_t tiles = divide_up(frame_bytes(&problem), tile_bytes(plan.block));
    int per_sm = 0;
    CB_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, scan<Op>, plan.block, 0));
    const uint64_t one_wave = static_cast<uint64_t>(per_sm) * device.sm_count;
    plan.grid = problem.grid ? problem.grid : static_cast<int>(std::min(tiles, one_wave));
    plan.scratch_bytes = Scratch<Letterbox<ValueOf<Op>>>::bytes(2, tiles);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    const Scratch<Letterbox<ValueOf<Op>>> scratch(call, 2);
    const Board<Op> board{reinterpret_cast<uint64_t *>(scratch.counters), scratch.values,
                          divide_up(frame_bytes(&call.problem), tile_bytes(call.plan.block))};
    return Launch(call, call.plan.grid)(scan<Op>, ScanJob(op, call), board);
  }
};

} // namespace
} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_look_back = {
    "look-back",
    "single-pass scan; each tile looks back over earlier tiles' totals",
    CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_CAN_SHAPE,
    plan_hook<void, Scan>,
    zero_scratch,
    enqueue_hook<void, Scan>,
};
