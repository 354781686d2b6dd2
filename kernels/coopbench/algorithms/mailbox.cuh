// mailbox: each block publishes its partial with a tag, and whoever needs the partials polls for
// them.
//
// A barrier orders all memory, and a partial sent through one makes three trips to L2: the write,
// the arrival and the read. Here the partial announces itself, and nothing else is ordered. Blocks
// wait for one another, so the launch must be cooperative.
#pragma once

#include "coopbench/collectives_exchange.cuh"
#include "coopbench/exchange.cuh"

namespace coopbench {

// An exchange (see exchange.cuh) through the rounds of the grid collectives. It takes them one by
// one, because each row of the grid has its own, and a kernel's last need not wait for every block.
template <class Op> class TaggedExchange {
  using Accum = AccumOf<Op>;

public:
  using Storage = StatusScratch<Op>;
  static size_t scratch_bytes(int grid) { return Storage::bytes(grid, size_t{2} * grid); }
  static Storage storage(const CallContext &call) { return Storage(call, call.plan.grid); }

  __device__ TaggedExchange(const Op &op, const Storage &scratch)
      : op(op), scratch(scratch), rounds(counter()) {
    if (threadIdx.x < 2) prefetch(sets() + (threadIdx.x * gridDim.x) + blockIdx.x);
  }

  __device__ void publish(unsigned, Accum partial) {
    current = TaggedRound<Op>(sets(), blockIdx.x, gridDim.x, rounds++, counter(), partial);
  }
  template <class Wanted> __device__ Accum reduce(unsigned, unsigned count, Wanted wanted) const {
    __syncthreads(); // a scan reduces each round twice
    return current.reduce(op, count, wanted);
  }
  __device__ Accum reduce_all(unsigned) const { return current.reduce(op, gridDim.x); }

private:
  __device__ unsigned &counter() const {
    return scratch.counters[(blockIdx.y * gridDim.x) + blockIdx.x];
  }
  __device__ TileStatus<Accum> *sets() const {
    return scratch.values + (2 * blockIdx.y * gridDim.x);
  }

  const Op &op;
  const Storage &scratch;
  unsigned rounds; // since the scratch was zeroed
  TaggedRound<Op> current;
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
  TaggedExchange<Op> exchange(scan.op, scratch);
  scan_in_rounds(scan, exchange);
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
