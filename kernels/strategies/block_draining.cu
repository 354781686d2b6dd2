#include "coopbench/algorithms/block_draining.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_block_draining = make_strategy<BlockDrainingReduce, BlockDrainingScan>(
    "block-draining", "the last block to take an atomic ticket finishes the job",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE);
