// mailbox: each block publishes its partial with a tag, and whoever needs the partials polls for
// them.
//
// A barrier orders all memory, and a partial sent through one makes three trips to L2: the write,
// the arrival and the read. Here the partial announces itself, and nothing else is ordered. Blocks
// wait for one another, so the launch must be cooperative.
#pragma once

#include "coopbench/exchange.cuh"
#include "coopbench/tile_status.cuh"

namespace coopbench {

// An exchange (see exchange.cuh) through tile statuses. Each row has two sets, which the rounds use
// in turn: that is enough because no block can get two rounds ahead of another. Each block has a
// counter of the rounds in its earlier calls, from which the tags come.
template <class Op> class TaggedExchange {
  using Accum = AccumOf<Op>;

public:
  using Storage = StatusScratch<Op>;
  static size_t scratch_bytes(int grid) { return Storage::bytes(grid, size_t{2} * grid); }
  static Storage storage(const CallContext &call) { return Storage(call, call.plan.grid); }

  __device__ TaggedExchange(const Op &op, const Storage &scratch)
      : op(op), scratch(scratch), past_rounds(counter()) {
    if (threadIdx.x == 0) prefetch(statuses(0) + blockIdx.x);
  }

  __device__ void publish(unsigned round, Accum partial) const {
    if (threadIdx.x == 0) statuses(round)[blockIdx.x].publish(partial, tag_of(past_rounds + round));
  }

  // It waits for the unwanted blocks too, which keeps any block from running two rounds ahead.
  template <class Wanted>
  __device__ Accum reduce(unsigned round, unsigned count, Wanted wanted) const {
    const auto share = thread_share<Op>(count, threadIdx.x, blockDim.x);
    if (share.first < share.end) pause_before_polling();
    Accum partial = op.identity();
#pragma unroll 1
    for (unsigned i = share.first; i < share.end; i += share.step) {
      const Accum value = statuses(round)[i].wait_for(tag_of(past_rounds + round));
      if (wanted(i)) partial = op.combine(partial, value);
    }
    return block_reduce(op, partial);
  }
  __device__ Accum reduce_all(unsigned round) const {
    return reduce(round, gridDim.x, [](unsigned) { return true; });
  }

  // A block barrier must come between the constructor and this.
  __device__ void close(unsigned rounds) const {
    if (threadIdx.x == 0) counter() = past_rounds + rounds;
  }

private:
  // A poll that comes too soon misses, and the next one is a whole trip to L2 later. Waiting about
  // as long as a status takes to arrive is quicker than asking twice.
  static __device__ void pause_before_polling() { pause_for(400); }

  __device__ unsigned &counter() const {
    return scratch.counters[(blockIdx.y * gridDim.x) + blockIdx.x];
  }
  __device__ TileStatus<Accum> *statuses(unsigned round) const {
    return scratch.values + (((2 * blockIdx.y) + (round % 2)) * gridDim.x);
  }

  const Op &op;
  const Storage &scratch;
  unsigned past_rounds;
};

template <class Op>
struct MailboxReduce : CooperativeReduce<Op, TaggedExchange<Op>>, NeedsZeroedScratch {
  static int plan(Planning &planning) {
    // With a thread for each block's status, polling them all is a single trip to L2.
    const ProblemShape &problem = planning.problem;
    const int most_blocks = problem.rows == 1 ? block_for(problem, view_bytes(problem)) : INT32_MAX;
    return CooperativeReduce<Op, TaggedExchange<Op>>::plan(planning, most_blocks);
  }
};

template <class Op> CB_KERNEL void mailbox_scan(PrefixScan<Op> scan, StatusScratch<Op> scratch) {
  const TaggedExchange<Op> exchange(scan.op, scratch);
  exchange.close(scan_in_rounds(scan, exchange));
}

template <class Op> struct MailboxScan : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    unsigned resident = 0;
    plan.block = block_for(problem, view_bytes(problem));
    CB_TRY(co_resident_blocks(planning, mailbox_scan<Op>, 0, resident));
    plan_chunks(planning, resident);
    plan.scratch_bytes = TaggedExchange<Op>::scratch_bytes(plan.grid);
    return cudaSuccess;
  }

  static int enqueue(const ScanCall<Op> &call) {
    return KernelLaunch(call, call.plan.grid)
        .cooperative()(mailbox_scan<Op>, PrefixScan(call), TaggedExchange<Op>::storage(call));
  }
};

} // namespace coopbench
