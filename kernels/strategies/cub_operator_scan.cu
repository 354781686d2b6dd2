#include "strategies/cub_operator_part.cuh"

using namespace coopbench;

const cb_strategy cb_cub_logsumexp = make_cub_part<LogSumExp, CB_CAN_REDUCE | CB_CAN_SCAN>();
const cb_strategy cb_cub_recurrence = make_cub_part<Recurrence, CB_CAN_SCAN>();
