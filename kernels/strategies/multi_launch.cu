#include "coopbench/algorithms/multi_launch.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_multi_launch = make_strategy<MultiLaunchReduce, MultiLaunchScan>(
    "multi-launch", "kernel boundaries are the only grid-wide barrier",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE);

// It is in this file so that the kernels that the two share are compiled once.
const cb_strategy cb_dependent_launch =
    make_strategy<DependentLaunchReduce, DependentLaunchScan, require_dependent_launch>(
        "dependent-launch", "multi-launch, with each launch overlapping the kernel before it",
        CB_CAN_DO_ALL | CB_REPRODUCIBLE);
