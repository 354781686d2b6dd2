#include "coopbench/algorithms/ticket.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_ticket = make_strategy<NoAlgorithm, TicketScan>(
    "ticket", "pipeline under a plain launch, with tiles from a counter (not yet run on a GPU)",
    CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_CAN_SHAPE | CB_REPRODUCIBLE | CB_ONLY_BY_NAME);
