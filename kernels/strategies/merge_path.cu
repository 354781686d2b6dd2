#include "coopbench/algorithms/merge_path.cuh"
#include "strategies/special_hooks.cuh"

using namespace coopbench;

const cb_strategy cb_merge_path = make_part<AnyReduction<MergePathReduce>>("merge path");
