#include "coopbench/algorithms/mailbox.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

const cb_strategy cb_mailbox = make_strategy<MailboxReduce, MailboxScan>(
    "mailbox", "one cooperative launch; blocks post tagged partials in place of a barrier",
    CB_CAN_DO_ALL | CB_REPRODUCIBLE);
