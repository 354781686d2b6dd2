#include "coopbench/algorithms/cluster.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_cluster = make_strategy<ClusterReduce, ClusterScan, require_clusters>(
    "cluster", "blocks of a cluster exchange partials in distributed shared memory",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE);
