#include "coopbench/algorithms/independent_rows.cuh"
#include "strategies/hooks.cuh"

using namespace coopbench;

using Own = Hooks<ReduceOrScan<IndependentRowsReduce, NoAlgorithm>>;

static int plan_with_remark(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  CB_TRY(Own::plan(problem, device, plan));
  snprintf(plan->note, sizeof plan->note,
           "no row spans blocks: the rows set the grid, and need no barrier");
  return CB_OK;
}

const cb_strategy cb_independent_rows = {
    "independent rows",
    "a thread, a few lanes or one block for each row",
    CB_CAN_REDUCE | CB_CAN_SEGMENTS | CB_REPRODUCIBLE,
    plan_with_remark,
    Own::prepare,
    Own::enqueue,
};
