#include "coopbench/algorithms/ticket.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_ticket = make_strategy<TicketReduce, TicketScan>(
    "ticket", "one plain launch; a block waits only for those that drew earlier tickets",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE);
