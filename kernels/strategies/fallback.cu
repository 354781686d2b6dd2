#include "coopbench/algorithms/fallback.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_fallback = make_strategy<NoAlgorithm, FallbackScan>(
    "fallback", "single-pass scan; a block that has waited long does the missing work itself",
    CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_REPRODUCIBLE);
