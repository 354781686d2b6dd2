#include "coopbench/algorithms/grid_sync.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_grid_sync = make_strategy<GridSyncReduce, GridSyncScan>(
    "grid-sync", "one cooperative launch, with grid.sync() between the phases",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE);
