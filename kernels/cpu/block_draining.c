/* Each thread takes an atomic ticket when its slice is reduced, and the last to do so combines the
 * partial results, so nobody waits for that phase. A scan applies the carries in a second region.
 */
#include "phases.h"

static int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  atomic_init(&start_call(problem, plan, buffers).scratch->tickets, 0);
  return CB_OK;
}

/* Releases this thread's partial results and acquires those of all who came before. */
static bool takes_last_ticket(const TeamCall *call) {
  atomic_int *tickets = &call->scratch->tickets;
  if (atomic_fetch_add_explicit(tickets, 1, memory_order_acq_rel) < call->plan->grid - 1)
    return false;
  atomic_store_explicit(tickets, 0, memory_order_relaxed);
  return true;
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  TeamCall call = start_call(problem, plan, buffers);
  while (call.step < problem->steps) {
    Partial aggregate = {0};
#pragma omp parallel for num_threads(plan->grid) schedule(static)
    for (int slice = 0; slice < plan->grid; slice++) {
      reduce_slice(&call, slice);
      if (takes_last_ticket(&call)) aggregate = combine_slices(&call);
    }
    if (call.scans) scan_from_carries(&call);
    next_step(&call, aggregate);
  }
  return CB_OK;
}

const cb_strategy cpu_block_draining = {.name = "block-draining",
                                        .summary =
                                            "the last thread to take an atomic ticket finishes",
                                        .flags = CPU_STRATEGY_FLAGS,
                                        .plan = plan_call,
                                        .prepare = prepare,
                                        .enqueue = enqueue,
                                        .dtypes = CB_EVERY_DTYPE,
                                        .ops = CB_EVERY_OP};
