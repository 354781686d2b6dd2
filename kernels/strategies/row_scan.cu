#include "coopbench/algorithms/row_scan.cuh"
#include "strategies/special_hooks.cuh"

using namespace coopbench;

const cb_strategy cb_row_scan = make_part<AnyScan<RowScan>>("row scan");
