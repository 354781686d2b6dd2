#include "coopbench/algorithms/column_reduce.cuh"
#include "strategies/special_hooks.cuh"

using namespace coopbench;

const cb_strategy cb_column_reduce = make_part<AnyReduction<ColumnReduce>>("column reduce");
