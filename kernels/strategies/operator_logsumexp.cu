#include "strategies/operator_part.cuh"

using namespace coopbench;

const cb_strategy cb_auto_logsumexp =
    OperatorPart<LogSumExp, CB_CAN_REDUCE | CB_CAN_SCAN>::STRATEGY;
