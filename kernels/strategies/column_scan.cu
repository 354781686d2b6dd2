#include "coopbench/algorithms/column_scan.cuh"
#include "strategies/special_hooks.cuh"

using namespace coopbench;

const cb_strategy cb_column_scan = make_part<AnyScan<ColumnScan>>("column scan");
