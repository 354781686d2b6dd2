#include "strategies/operator_part.cuh"

using namespace coopbench;

const cb_strategy cb_auto_variance = OperatorPart<Variance, CB_CAN_REDUCE>::STRATEGY;
