/* A plugin for the CPU device: f32 sums and scans on one thread, accumulated in double.
 *   cc -O2 -shared -fPIC -I../../kernels serial.c -o mine.so
 *   coopbench --device cpu --plugin ./mine.so */
#include "strategy.h"

#include <stdio.h>

static int plan_serial(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)device;
  if (problem->op != CB_SUM || problem->dtype != CB_F32) {
    snprintf(plan->note, sizeof plan->note, "only sums f32");
    return CB_SKIP;
  }
  plan->grid = 1;
  return CB_OK;
}

static int run_serial(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  (void)plan;
  const float *in = buffers->in;
  float *out = buffers->out;
  double sum = 0;
  for (uint64_t i = 0; i < problem->n; i++) {
    if (problem->algo == CB_EXCLUSIVE_SCAN) out[i] = (float)sum;
    sum += in[i];
    if (problem->algo == CB_INCLUSIVE_SCAN) out[i] = (float)sum;
  }
  if (problem->algo == CB_REDUCE) *out = (float)sum;
  return CB_OK;
}

static const cb_strategy strategies[] = {
    {.name = "serial",
     .summary = "one thread, one element after another",
     .flags = CB_ON_CPU | CB_CAN_REDUCE | CB_CAN_SCAN | CB_REPRODUCIBLE,
     .plan = plan_serial,
     .enqueue = run_serial}};

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, 1, strategies};
