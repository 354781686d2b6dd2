#include "coopbench/algorithms/grid_sync.cuh"
#include "solver/solver.h"
#include "strategies/hooks.cuh"

using namespace coopbench;

static constexpr cb_strategy GRID_SYNC = make_strategy<GridSyncReduce, GridSyncScan>(
    "grid-sync", "one cooperative launch, with grid.sync() between the phases",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE);
const cb_strategy cb_grid_sync = with_solver<GRID_SYNC, cb_cg_grid_sync>();
