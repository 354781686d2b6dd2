#include "coopbench/algorithms/pipeline.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_pipeline = make_strategy<NoAlgorithm, PipelineScan>(
    "pipeline", "single-pass cooperative scan; tiles wait in shared memory for their carry",
    CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_CAN_SHAPE | CB_REPRODUCIBLE);
