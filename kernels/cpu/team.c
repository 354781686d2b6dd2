#include "team.h"

#include <omp.h>
#include <stdio.h>

enum {
  DEFAULT_BLOCK = 64,  /* whole cache lines of any dtype */
  ORDINARY_TEAM = 1024 /* OpenMP ends the process if it cannot start a thread */
};

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

int plan_team(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  const int most = device->sm_count > ORDINARY_TEAM ? device->sm_count : ORDINARY_TEAM;
  const int limit = (int)smaller(most, omp_get_thread_limit());
  plan->block = problem->block ? problem->block : DEFAULT_BLOCK;
  plan->grid = problem->grid ? problem->grid : (int)smaller(device->sm_count, limit);
  if (plan->grid <= limit) return CB_OK;
  snprintf(plan->note, sizeof plan->note, "a grid of %d threads is over the limit of %d",
           plan->grid, limit);
  return CB_SKIP;
}

static uint64_t slice_begin(const cb_problem *problem, const cb_plan *plan, uint64_t thread) {
  const uint64_t blocks = ((problem->n - 1) / plan->block) + 1;
  const uint64_t first = (blocks / plan->grid * thread) + smaller(thread, blocks % plan->grid);
  return smaller(first * plan->block, problem->n);
}

Slice team_slice(const cb_problem *problem, const cb_plan *plan, int thread) {
  return (Slice){slice_begin(problem, plan, thread), slice_begin(problem, plan, thread + 1)};
}
