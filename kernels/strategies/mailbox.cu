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

// Each block's counter is the number of letters it has posted. The tags come from there, not from
// an argument, which a graph would freeze.
template <class Op> using Mail = Scratch<Letterbox<ValueOf<Op>>>;

template <class Op>
__device__ ValueOf<Op> collect(const Op &op, Letterbox<ValueOf<Op>> *boxes, uint32_t tag) {
  ValueOf<Op> total = op.identity();
  for (unsigned i = threadIdx.x; i < gridDim.x; i += blockDim.x)
    total = op.combine(total, boxes[i].await(tag));
  return block_fold(op, total);
}

template <class Op> CB_REDUCE_KERNEL void reduce(ReduceJob<Op> job, Mail<Op> mail) {
  const unsigned row_start = blockIdx.y * gridDim.x;
  Letterbox<ValueOf<Op>> *boxes = mail.values + row_start;
  unsigned &counter = mail.counters[row_start + blockIdx.x];
  if (threadIdx.x == 0) prefetch(boxes + blockIdx.x);
  const unsigned posted = counter;

  const auto total = job.fold_part();
  if (gridDim.x == 1) return job.write_result(total);
  if (threadIdx.x == 0) {
    boxes[blockIdx.x].post(total, tag_of(posted));
    counter = posted + 1;
  }
  if (blockIdx.x == 0) job.write_result(collect(job.op, boxes, tag_of(posted)));
}

// Every block collects. None can get two steps ahead of another, so two sets of boxes are enough.
template <class Op> CB_KERNEL void reduce_in_steps(StepsJob<Op> job, Mail<Op> mail) {
  const unsigned posted = mail.counters[blockIdx.x];
  job.run([&](unsigned step, ValueOf<Op> total) {
    Letterbox<ValueOf<Op>> *boxes = mail.values + (step % 2 * gridDim.x);
    if (threadIdx.x == 0) boxes[blockIdx.x].post(total, tag_of(posted + step));
    return collect(job.op, boxes, tag_of(posted + step));
  });
  if (threadIdx.x == 0) mail.counters[blockIdx.x] = posted + job.steps;
}

struct Reduce {
  template <class Op> static int plan(Op, const Planning &planning) {
    const auto &[problem, device, plan] = planning;
    if (problem.steps == 1) {
      CB_TRY(plan_resident_parts(planning, reduce<Op>));
    } else if constexpr (IS_WEIGHTED<Op>) {
      CB_TRY(plan_steps(planning, reduce_in_steps<Op>));
    }
    plan.scratch_bytes = Mail<Op>::bytes(plan.grid, size_t{2} * plan.grid);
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
    (CB_CAN_DO_ALL & ~CB_CAN_SCAN) | CB_REPRODUCIBLE,
    plan_hook<Reduce, void>,
    zero_scratch,
    enqueue_hook<Reduce, void>,
};
