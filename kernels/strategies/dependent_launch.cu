// dependent-launch: multi-launch, with each kernel launched while the one before it still runs.
//
// The kernels are the very same. Each starts early and blocks in await_previous_kernel, so the
// boundary costs only the wait for memory to be flushed, not a whole launch. It needs sm_90.
#include "strategies/multi_launch.cuh"
#include "strategies/strategies.h"

using namespace coopbench;

static int plan_dependent(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  CB_TRY(require_hopper({*problem, *device, *plan}, "programmatic dependent launches"));
  return plan_launches(problem, device, plan);
}

const cb_strategy cb_dependent_launch = {
    "dependent-launch",
    "multi-launch, with each launch overlapping the kernel before it",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE,
    plan_dependent,
    nullptr,
    enqueue_overlapped_launches,
};
