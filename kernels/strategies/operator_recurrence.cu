#include "strategies/operator_part.cuh"

using namespace coopbench;

const cb_strategy cb_auto_recurrence = OperatorPart<Recurrence, CB_CAN_SCAN>::STRATEGY;
