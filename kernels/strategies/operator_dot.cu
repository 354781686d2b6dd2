#include "strategies/operator_part.cuh"

using namespace coopbench;

const cb_strategy cb_auto_dot = OperatorPart<Dot, CB_CAN_REDUCE>::STRATEGY;
