#include "coopbench/algorithms/look_back.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_look_back = make_strategy<NoAlgorithm, LookBackScan>(
    "look-back", "single-pass scan; each block looks back over earlier blocks' aggregates",
    CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_CAN_SHAPE);
