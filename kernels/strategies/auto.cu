// auto: the fastest reproducible strategy for the problem, chosen by rule and never by timing.
//
// Small inputs are all latency, so they go to whatever synchronises a few blocks soonest. Large
// ones are all bandwidth, so they go to whatever reads each byte once and keeps DRAM busy.
#include "strategies/adapter.cuh"

#include <cstdio>

namespace coopbench {
namespace {

bool always(const cb_problem &) { return true; }
bool one_row(const cb_problem &problem) { return problem.segments == 1; }
bool finds_index(const cb_problem &problem) { return cb_op_is_arg(problem.op); }
bool narrow(const cb_problem &problem) { return cb_dtype_size(problem.dtype) <= 4; }
bool wide_values(const cb_problem &problem) { return !narrow(problem) && !finds_index(problem); }

bool any_plan(const LaunchPlan &) { return true; }
bool all_in_registers(const LaunchPlan &plan) { return plan.chunk_tiles == 1; }
bool all_in_shared_memory(const LaunchPlan &plan) { return plan.shared_tiles == plan.chunk_tiles; }

// The first rule wins that covers the input, and whose strategy has a plan that suits this GPU.
struct AutoRule {
  uint64_t most_kib;
  const cb_strategy *strategy;
  bool (*applies)(const cb_problem &) = always;
  bool (*suits)(const LaunchPlan &) = any_plan;
};

constexpr uint64_t ANY = UINT64_MAX;

const AutoRule REDUCE_RULES[] = {
    {32, &cb_single_block, one_row},
    {256, &cb_cluster}, // one cluster
    {16384, &cb_mailbox},
    {524288, &cb_block_draining, wide_values},
    {524288, &cb_mailbox},
    // An argmin's blocks are too few on an SM to hide a ticket or a cluster's exchange.
    {1048576, &cb_mailbox, finds_index},
    {ANY, &cb_dependent_launch, finds_index},
    {ANY, &cb_cluster}, // waves of blocks, with one ticket for every four
    {ANY, &cb_block_draining},
};
const AutoRule STEPS_RULES[] = {
    {ANY, &cb_mailbox},
    {ANY, &cb_block_draining},
};
const AutoRule SCAN_RULES[] = {
    {16, &cb_block_draining}, // one block, with nothing to synchronise
    {512, &cb_cluster},       // one round of one cluster
    {8192, &cb_mailbox, always, all_in_registers},
    {16384, &cb_grid_sync, narrow, all_in_shared_memory},
    {ANY, &cb_pipeline},
    {ANY, &cb_block_draining},
};

template <size_t COUNT>
int plan_by(const AutoRule (&rules)[COUNT], const cb_problem &problem, const cb_device &device,
            cb_plan &plan) {
  const uint64_t kib = divide_up(problem.n * cb_dtype_size(problem.dtype), KIB);
  const cb_plan blank = plan;
  int status = CB_SKIP;
  for (const AutoRule &rule : rules) {
    if (kib > rule.most_kib || !rule.applies(problem)) continue;
    plan = blank;
    status = rule.strategy->plan(&problem, &device, &plan);
    if (status == CB_OK && !rule.suits(SavedPlan::load(plan).launch)) status = CB_SKIP;
    if (status == CB_SKIP) continue;
    SavedPlan{SavedPlan::load(plan).launch, rule.strategy}.store(plan);
    // Independent rows are no strategy's own kernel.
    plan.picked = has_independent_rows(plan) ? nullptr : rule.strategy->name;
    snprintf(plan.note, sizeof plan.note, "picked %s",
             plan.picked ? plan.picked : cb_independent_rows.name);
    break;
  }
  return status;
}

int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  if (!is_reduction(*problem)) return plan_by(SCAN_RULES, *problem, *device, *plan);
  return problem->steps > 1 ? plan_by(STEPS_RULES, *problem, *device, *plan)
                            : plan_by(REDUCE_RULES, *problem, *device, *plan);
}

int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return SavedPlan::load(*plan).picked->prepare(problem, plan, buffers);
}

int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return SavedPlan::load(*plan).picked->enqueue(problem, plan, buffers);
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
    /*context=*/nullptr,
    /*release=*/nullptr,
    /*dtypes=*/0,
    DISPATCHED_OPS,
};
