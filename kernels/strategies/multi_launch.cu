#include "coopbench/algorithms/multi_launch.cuh"
#include "solver/solver.h"
#include "strategies/hooks.cuh"

using namespace coopbench;

static constexpr cb_strategy MULTI_LAUNCH = make_strategy<MultiLaunchReduce, MultiLaunchScan>(
    "multi-launch", "kernel boundaries are the only grid-wide barrier",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE);
const cb_strategy cb_multi_launch = with_solver<MULTI_LAUNCH, cb_cg_multi_launch>();

// It is in this file so that the kernels that the two share are compiled once.
static constexpr cb_strategy DEPENDENT_LAUNCH =
    make_strategy<DependentLaunchReduce, DependentLaunchScan, require_dependent_launch>(
        "dependent-launch", "multi-launch, with each launch overlapping the kernel before it",
        CB_CAN_DO_ALL | CB_REPRODUCIBLE);
const cb_strategy cb_dependent_launch = with_solver<DEPENDENT_LAUNCH, cb_cg_dependent_launch>();
