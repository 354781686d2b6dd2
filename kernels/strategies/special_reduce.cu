// Reductions of equal rows with the operators of special_dispatch.cuh.
#include "coopbench/algorithms/auto.cuh"
#include "strategies/special_hooks.cuh"

using namespace coopbench;

template <class Op>
using TicketOrIndependent =
    FirstToAccept<pick::IndependentRows<Op>, pick::Ticket<TicketReduce<Op>>>;

const cb_strategy cb_special_reduce =
    make_part<SpecialReduction<TicketOrIndependent>>("ticket reduce");
