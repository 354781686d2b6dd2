// Reductions of equal rows with the operators of special_dispatch.cuh.
#include "coopbench/algorithms/independent_rows.cuh"
#include "coopbench/algorithms/ticket.cuh"
#include "strategies/special_hooks.cuh"

using namespace coopbench;

namespace {

template <class Op> struct TicketOrIndependent : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    return rows_are_independent(planning.problem, planning.gpu)
               ? IndependentRowsReduce<Op>::plan(planning)
               : TicketReduce<Op>::plan(planning);
  }
  static int enqueue(const ReduceCall<Op> &call) {
    return call.plan.row_lanes ? IndependentRowsReduce<Op>::enqueue(call)
                               : TicketReduce<Op>::enqueue(call);
  }
};

} // namespace

const cb_strategy cb_special_reduce =
    make_part<SpecialReduction<TicketOrIndependent>>("ticket reduce");
