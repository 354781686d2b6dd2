/* The right answer, from the CPU device's first strategy, for plugins that then spoil it. */
#pragma once

#include "builtin.h"

enum { INNER_BYTES = 1 << 16 };

/* The scratch has INNER_BYTES. */
static inline void solve_rightly(const cb_problem *problem, const void *in, void *out,
                                 void *scratch) {
  const cb_strategy *right = cb_cpu_strategies[0];
  const cb_device device = {.sm_count = 1};
  const cb_buffers buffers = {in, out, scratch, NULL};
  cb_plan plan = {0};
  if (right->plan(problem, &device, &plan) != CB_OK || plan.scratch_bytes > INNER_BYTES) return;
  if (right->prepare) right->prepare(problem, &plan, &buffers);
  right->enqueue(problem, &plan, &buffers);
}
