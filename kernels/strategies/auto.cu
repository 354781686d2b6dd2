// auto: the fastest reproducible strategy for the problem, chosen by rule and never by timing.
//
// A single reduction or scan gets only plain launches without clusters. Given one free SM, it
// therefore never waits for another stream's kernel, and it works in a green context of any size.
#include "solver/solver.h"
#include "strategies/adapter.cuh"
#include "strategies/special_dispatch.cuh"

#include <cstdio>

namespace coopbench {
namespace {

bool always(const cb_problem &) { return true; }
bool tiny_reduction(const cb_problem &problem) { return is_tiny_reduction(shape_of(problem)); }
bool tiny_scan(const cb_problem &problem) { return is_tiny_scan(shape_of(problem)); }

bool has_ragged_rows(const cb_problem &problem) { return problem.offset_bytes != 0; }
bool has_columns(const cb_problem &problem) { return problem.stride > 1; }
bool is_widened_extremum(const cb_problem &problem) {
  return is_reduction(problem) && problem.op != CB_SUM && cb_widens(&problem);
}

bool any_plan(const LaunchPlan &) { return true; }

// The first rule wins that applies, and whose strategy has a plan that suits this GPU. Planning
// loads a strategy's kernels, so what the problem alone decides is asked first.
struct AutoRule {
  const cb_strategy *strategy;
  bool (*applies)(const cb_problem &) = always;
  bool (*suits)(const LaunchPlan &) = any_plan;
};

const AutoRule REDUCE_RULES[] = {{&cb_merge_path, has_ragged_rows},
                                 {&cb_column_reduce, has_columns},
                                 {&cb_special_reduce, needs_special_op},
                                 {&cb_single_block, tiny_reduction},
                                 {&cb_ticket}};
const AutoRule SPECIAL_SCAN_RULES[] = {{&cb_column_scan, has_columns}, {&cb_row_scan}};
const AutoRule STEPS_RULES[] = {{&cb_mailbox}, {&cb_ticket}};
const AutoRule SCAN_RULES[] = {
    {&cb_block_draining, tiny_scan}, // as one block
    {&cb_fallback, always, is_one_wave},
    {&cb_ticket},
};

template <size_t COUNT>
int plan_by(const AutoRule (&rules)[COUNT], const cb_problem &problem, const cb_device &device,
            cb_plan &plan) {
  const cb_plan blank = plan;
  int status = CB_SKIP;
  for (const AutoRule &rule : rules) {
    if (!rule.applies(problem)) continue;
    plan = blank;
    status = rule.strategy->plan(&problem, &device, &plan);
    if (status == CB_OK && !rule.suits(SavedPlan::load(plan).launch)) status = CB_SKIP;
    // No later rule can take what a part of `auto` refuses.
    const bool is_part = rule.strategy->flags == 0;
    if (status == CB_SKIP && is_part) break;
    if (status == CB_SKIP) continue;
    SavedPlan{SavedPlan::load(plan).launch, rule.strategy}.store(plan);
    // The parts, and independent rows, are no strategy's own kernel.
    const char *name = has_independent_rows(plan) ? cb_independent_rows.name : rule.strategy->name;
    plan.picked = is_part || has_independent_rows(plan) ? nullptr : name;
    snprintf(plan.note, sizeof plan.note, "picked %s", name);
    break;
  }
  return status;
}

// The part that has its own rules for the problem, if there is one.
const cb_strategy *part_for(const cb_problem &problem) {
  switch (problem.op) {
  case CB_DOT: return &cb_auto_dot;
  case CB_VARIANCE: return &cb_auto_variance;
  case CB_LOGSUMEXP: return &cb_auto_logsumexp;
  case CB_RECURRENCE: return &cb_auto_recurrence;
  default: return is_widened_extremum(problem) ? &cb_widened_extremum : nullptr;
  }
}

int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  if (const cb_strategy *part = part_for(*problem)) return part->plan(problem, device, plan);
  if (!is_reduction(*problem))
    return cb_special_needs(problem) ? plan_by(SPECIAL_SCAN_RULES, *problem, *device, *plan)
                                     : plan_by(SCAN_RULES, *problem, *device, *plan);
  return problem->steps > 1 ? plan_by(STEPS_RULES, *problem, *device, *plan)
                            : plan_by(REDUCE_RULES, *problem, *device, *plan);
}

const cb_strategy *picked_by(const cb_problem &problem, const cb_plan &plan) {
  const cb_strategy *part = part_for(problem);
  return part ? part : SavedPlan::load(plan).picked;
}

int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return picked_by(*problem, *plan)->prepare(problem, plan, buffers);
}

int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return picked_by(*problem, *plan)->enqueue(problem, plan, buffers);
}

} // namespace
} // namespace coopbench

using namespace coopbench;

constexpr cb_strategy REDUCE_AND_SCAN = {
    "auto",
    "the fastest reproducible strategy for the case, picked by rule",
    (CB_CAN_DO_ALL & ~CB_CAN_SHAPE) | CB_CAN_DO_SPECIAL | CB_REPRODUCIBLE,
    plan,
    prepare,
    enqueue,
    /*context=*/nullptr,
    /*release=*/nullptr,
    CB_EVERY_DTYPE,
    CB_EVERY_OP,
};
const cb_strategy cb_auto = with_solver<REDUCE_AND_SCAN, cb_cg_auto>();
