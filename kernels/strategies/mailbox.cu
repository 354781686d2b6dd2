// mailbox: each block posts its total with a tag, and whoever needs the totals polls for them.
//
// A barrier orders all memory, and a total sent through one makes three trips to L2: the write,
// the arrival and the read. Here the total is its own arrival, and nothing else is ordered. Blocks
// wait for one another, so the launch must be cooperative.
#include "common/hooks.cuh"
#include "common/letterbox.cuh"
#include "common/reduce.cuh"
#include "common/resident.cuh"
#include "strategies/strategies.h"

namespace coopbench {
namespace {

// A poll that comes too soon misses, and the next one is a whole trip to L2 later. Waiting about as
// long as a letter takes to arrive is quicker than asking twice.
__device__ void let_letters_land() {
  constexpr uint32_t CYCLES = 400;
  const uint32_t start = clock();
  while (static_cast<uint32_t>(clock()) - start < CYCLES) {
  }
}

// A counter for each block, and two sets of boxes for each row. Exchanges use the sets in turn,
// which is enough because no block can get two exchanges ahead of another.
template <class Op> using Mail = Scratch<Letterbox<ValueOf<Op>>>;

// A block's side of the exchanges within its row of the grid.
template <class Op> class Mailbox {
  using Value = ValueOf<Op>;

public:
  // Tags come from a counter of the letters posted so far: a graph would freeze an argument.
  __device__ Mailbox(const Op &op, const Mail<Op> &mail) : op(op), mail(mail), posted(counter()) {
    if (threadIdx.x == 0) prefetch(boxes(0) + blockIdx.x);
  }

  __device__ void post(unsigned exchange, Value total) const {
    if (threadIdx.x == 0) boxes(exchange)[blockIdx.x].post(total, tag_of(posted + exchange));
  }

  // Waits for the first `count` blocks, and folds the totals of those that are wanted.
  template <class Wanted>
  __device__ Value collect(unsigned exchange, unsigned count, Wanted wanted) const {
    if (threadIdx.x < count) let_letters_land();
    Value total = op.identity();
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
      const Value letter = boxes(exchange)[i].await(tag_of(posted + exchange));
      if (wanted(i)) total = op.combine(total, letter);
    }
    return block_fold(op, total);
  }
  __device__ Value collect_all(unsigned exchange) const {
    return collect(exchange, gridDim.x, [](unsigned) { return true; });
  }

  // A block barrier must come between the constructor and this.
  __device__ void close(unsigned exchanges) const {
    if (threadIdx.x == 0) counter() = posted + exchanges;
  }

private:
  __device__ unsigned &counter() const {
    return mail.counters[(blockIdx.y * gridDim.x) + blockIdx.x];
  }
  __device__ Letterbox<Value> *boxes(unsigned exchange) const {
    return mail.values + (((2 * blockIdx.y) + (exchange % 2)) * gridDim.x);
  }

  const Op &op;
  const Mail<Op> &mail;
  unsigned posted;
};

template <class Op> CB_REDUCE_KERNEL void reduce(ReduceJob<Op> job, Mail<Op> mail) {
  const Mailbox<Op> mailbox(job.op, mail);
  const auto total = job.fold_part();
  if (gridDim.x == 1) return job.write_result(total);
  mailbox.post(0, total);
  mailbox.close(1);
  if (blockIdx.x == 0) job.write_result(mailbox.collect_all(0));
}

template <class Op> CB_KERNEL void reduce_in_steps(StepsJob<Op> job, Mail<Op> mail) {
  const Mailbox<Op> mailbox(job.op, mail);
  job.run([&](unsigned step, ValueOf<Op> total) {
    mailbox.post(step, total);
    return mailbox.collect_all(step);
  });
  mailbox.close(job.steps);
}

// Each round gives every block a tile, which it holds in registers while the blocks meet. DRAM
// idles meanwhile, so this is at its best when one round is enough.
template <class Op> CB_KERNEL void scan(ScanJob<Op> job, Mail<Op> mail) {
  const Mailbox<Op> mailbox(job.op, mail);
  const unsigned tile_size = tile_items<Op>();
  ValueOf<Op> carry = job.op.identity();
  unsigned round = 0;
  for (uint64_t start = 0; start < job.in.end; start += gridDim.x * tile_size, round++) {
    const Tile<Op> tile(job, start + (blockIdx.x * tile_size));
    mailbox.post(round, tile.total());
    const auto carry_past = [&](unsigned tiles) {
      const Reach reach(job.rows, start, tile_size, tiles);
      const auto in_reach = [&](unsigned i) { return reach.includes(i); };
      return reach.after(job.op, carry, mailbox.collect(round, tiles, in_reach));
    };
    const auto into_tile = carry_past(blockIdx.x);
    if (start + (gridDim.x * tile_size) < job.in.end) carry = carry_past(gridDim.x);
    tile.scan_and_store(into_tile);
  }
  mailbox.close(round);
}

template <class Op> void plan_mail(cb_plan &plan) {
  plan.scratch_bytes = Mail<Op>::bytes(plan.grid, size_t{2} * plan.grid);
}

struct Scan {
  template <class Op> static int plan(Op, const Planning &planning) {
    const auto &[problem, device, plan] = planning;
    unsigned resident = 0;
    plan.block = block_for(&problem, frame_bytes(&problem));
    CB_TRY(co_resident_blocks(planning, scan<Op>, 0, resident));
    plan_chunks(planning, resident);
    plan_mail<Op>(plan);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    return Launch(call, call.plan.grid)
        .cooperative()(scan<Op>, ScanJob(op, call), Mail<Op>(call, call.plan.grid));
  }
};

struct Reduce {
  template <class Op> static int plan(Op, const Planning &planning) {
    const auto &[problem, device, plan] = planning;
    if (problem.steps == 1) {
      CB_TRY(plan_resident_parts(planning, reduce<Op>));
      // With a thread for each box, collecting is a single trip.
      if (!problem.grid && problem.segments == 1) plan.grid = std::min(plan.grid, plan.block);
    } else if constexpr (IS_WEIGHTED<Op>) {
      CB_TRY(plan_steps(planning, reduce_in_steps<Op>));
    }
    plan_mail<Op>(plan);
    return CB_OK;
  }

  template <class Op> static int enqueue(Op op, const Call &call) {
    const Mail<Op> mail(call, call.plan.grid);
    Launch launch = Launch(call, reduce_grid(call)).cooperative().shared(kept_bytes(call.plan));
    if constexpr (IS_WEIGHTED<Op>)
      if (call.problem.steps > 1) return launch(reduce_in_steps<Op>, StepsJob(op, call), mail);
    return launch(reduce<Op>, ReduceJob(op, call), mail);
  }
};

} // namespace
} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_mailbox = {
    "mailbox",
    "one cooperative launch; blocks post tagged totals in place of a barrier",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE,
    plan_hook<Reduce, Scan>,
    zero_scratch,
    enqueue_hook<Reduce, Scan>,
};
