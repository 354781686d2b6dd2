// auto: the fastest reproducible strategy for the problem, chosen by rule and never by timing.
//
// Small inputs are all latency, so they go to whatever lets the fewest blocks meet soonest. Large
// ones are all bandwidth, so they go to whatever reads each byte once and keeps DRAM busy.
#include "common/launch.cuh"
#include "strategies/strategies.h"

#include <cstdio>

namespace coopbench {
namespace {

bool always(const cb_problem &) { return true; }
bool one_row(const cb_problem &problem) { return problem.segments == 1; }
bool finds_index(const cb_problem &problem) { return cb_op_is_arg(problem.op); }
bool narrow(const cb_problem &problem) { return cb_dtype_size(problem.dtype) <= 4; }
bool wide_values(const cb_problem &problem) { return !narrow(problem) && !finds_index(problem); }

// The first rule that covers the input, and whose strategy this GPU can run, wins.
struct Rule {
  uint64_t most_kib;
  const cb_strategy *strategy;
  bool (*applies)(const cb_problem &) = always;
};

constexpr uint64_t ANY = UINT64_MAX;

const Rule REDUCE_RULES[] = {
    {32, &cb_single_block, one_row},
    {256, &cb_cluster}, // one cluster
    {16384, &cb_mailbox},
    {524288, &cb_block_draining, wide_values},
    {524288, &cb_mailbox},
    // An argmin's blocks are too few on an SM to hide a ticket or a cluster's meeting.
    {1048576, &cb_mailbox, finds_index},
    {ANY, &cb_dependent_launch, finds_index},
    {ANY, &cb_cluster}, // waves of blocks, with one ticket for every four
    {ANY, &cb_block_draining},
};
const Rule STEPS_RULES[] = {
    {ANY, &cb_mailbox},
    {ANY, &cb_block_draining},
};
const Rule SCAN_RULES[] = {
    {16, &cb_block_draining},       // one block, which meets nobody
    {512, &cb_cluster},             // one round of one cluster
    {8192, &cb_mailbox},            // all in registers
    {16384, &cb_grid_sync, narrow}, // all in shared memory
    {ANY, &cb_pipeline},
    {ANY, &cb_block_draining},
};

template <size_t COUNT> int plan_by(const Rule (&rules)[COUNT], const Planning &planning) {
  const auto &[problem, device, plan] = planning;
  const uint64_t kib = divide_up(problem.n * cb_dtype_size(problem.dtype), KIB);
  int status = CB_SKIP;
  for (const Rule &rule : rules) {
    if (kib > rule.most_kib || !rule.applies(problem)) continue;
    plan = {};
    status = rule.strategy->plan(&problem, &device, &plan);
    if (status == CB_SKIP) continue;
    plan.state[AUTO_PICK] = reinterpret_cast<uintptr_t>(rule.strategy);
    snprintf(plan.note, sizeof plan.note, "picked %s",
             plan.state[ROW_LANES] ? "independent rows" : rule.strategy->name);
    break;
  }
  return status;
}

int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  const Planning planning{*problem, *device, *plan};
  if (problem->algo != CB_REDUCE) return plan_by(SCAN_RULES, planning);
  return problem->steps > 1 ? plan_by(STEPS_RULES, planning) : plan_by(REDUCE_RULES, planning);
}

const cb_strategy &pick_of(const cb_plan *plan) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a plan's state is all integers
  return *reinterpret_cast<const cb_strategy *>(plan->state[AUTO_PICK]);
}

int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return pick_of(plan).prepare ? pick_of(plan).prepare(problem, plan, buffers) : CB_OK;
}

int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return pick_of(plan).enqueue(problem, plan, buffers);
}

} // namespace
} // namespace coopbench

using namespace coopbench;

const cb_strategy cb_auto = {
    "auto",
    "the fastest reproducible strategy for the case, picked by rule",
    (CB_CAN_DO_ALL & ~CB_CAN_SHAPE) | CB_REPRODUCIBLE,
    plan,
    prepare,
    enqueue,
};
