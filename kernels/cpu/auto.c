/* `auto` on the CPU device is grid-sync, which starts its threads only once in a call. */
#include "phases.h"

#include <stdio.h>

extern const cb_strategy cpu_grid_sync;

static int plan_picked(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  plan->picked = cpu_grid_sync.name;
  snprintf(plan->note, sizeof plan->note, "picked %s", plan->picked);
  return cpu_grid_sync.plan(problem, device, plan);
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return cpu_grid_sync.enqueue(problem, plan, buffers);
}

/* Scripts expect `all` on the CPU to give no row for it, which would repeat another. */
const cb_strategy cpu_auto = {.name = "auto",
                              .summary = "grid-sync, unless `coopbench tune` found a faster one",
                              .flags = (CPU_STRATEGY_FLAGS & ~CB_CAN_SHAPE) | CB_CAN_CG |
                                       CB_ONLY_BY_NAME,
                              .plan = plan_picked,
                              .enqueue = enqueue,
                              .dtypes = CB_EVERY_DTYPE,
                              .ops = CB_EVERY_OP};
