#include "coopbench/algorithms/single_block.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_single_block = make_strategy<SingleBlockReduce, NoAlgorithm>(
    "single-block", "one block does it all, with no grid-wide barrier",
    CB_CAN_REDUCE | CB_CAN_SHAPE | CB_REPRODUCIBLE);
