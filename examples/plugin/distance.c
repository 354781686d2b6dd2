/* An operator for the CPU device: the Manhattan distance, the sum of |a[i] - b[i]|.
 *   cc -O2 -shared -fPIC -I../../kernels distance.c -o mine.so
 *   coopbench --device cpu --plugin ./mine.so -n 1e6 */
#include "strategy.h"

#include <math.h>

static void reference(const cb_value *a, const cb_value *b, uint64_t length, cb_value *answers) {
  answers[0].real = 0;
  for (uint64_t i = 0; i < length; i++)
    answers[i + 1].real = answers[i].real + fabs(a[i].real - b[i].real);
}

const cb_operator coopbench_operator = {.interface_version = CB_INTERFACE_VERSION,
                                        .name = "distance",
                                        .flags = CB_CAN_REDUCE,
                                        .dtypes = CB_BIT(CB_F32),
                                        .input_count = 2,
                                        .reference = reference};

static int plan_loop(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)problem, (void)device;
  plan->grid = 1;
  return CB_OK;
}

static int run_loop(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  (void)plan;
  const float *a = buffers->inputs[0], *b = buffers->inputs[1];
  double sum = 0;
  for (uint64_t i = 0; i < problem->n; i++) sum += fabs((double)a[i] - b[i]);
  *(float *)buffers->out = (float)sum;
  return CB_OK;
}

static const cb_strategy strategies[] = {{.name = "distance-loop",
                                          .summary = "one thread, one pair after another",
                                          .flags = CB_ON_CPU | CB_CAN_REDUCE | CB_REPRODUCIBLE,
                                          .plan = plan_loop,
                                          .enqueue = run_loop,
                                          .ops = CB_BIT(CB_PLUGIN_OP)}};

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, 1, strategies};
