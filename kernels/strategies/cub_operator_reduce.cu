#include "strategies/cub_operator_part.cuh"

using namespace coopbench;

const cb_strategy cb_cub_dot = make_cub_part<Dot, CB_CAN_REDUCE>();
const cb_strategy cb_cub_variance = make_cub_part<Variance, CB_CAN_REDUCE>();
