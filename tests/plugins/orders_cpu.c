/* Right f32 sums, in orders that round very differently. */
#include "harness/numbers.h"

typedef float Sum(const float *in, uint64_t n);

static float chain(const float *in, uint64_t n) {
  float sum = 0;
  for (uint64_t i = 0; i < n; i++) sum += in[i];
  return sum;
}

static float compensated(const float *in, uint64_t n) {
  float sum = 0;
  float lost = 0;
  for (uint64_t i = 0; i < n; i++) {
    const float term = in[i] - lost;
    const float next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  return sum;
}

/* Starts somewhere else on every call, as atomics do. */
static float rotating(const float *in, uint64_t n) {
  static uint64_t calls;
  const uint64_t start = random_bits(0, calls++) % n;
  float sum = chain(in + start, n - start);
  for (uint64_t i = 0; i < start; i++) sum += in[i];
  return sum;
}

static float by_sign(const float *in, uint64_t n) {
  float sums[2] = {0, 0};
  for (uint64_t i = 0; i < n; i++) sums[in[i] < 0] += in[i];
  return sums[0] + sums[1];
}

/* The one wrong sum here: its rounding must not excuse the element that it misses. */
static float by_sign_less_one(const float *in, uint64_t n) { return by_sign(in, n - 1); }

static int plan_any(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)problem, (void)device, (void)plan;
  return CB_OK;
}

static int reduce_rows(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  Sum *const *sum = plan->context;
  const uint64_t length = problem->n / problem->segments;
  for (uint64_t row = 0; row < problem->segments; row++)
    ((float *)buffers->out)[row] = (*sum)((const float *)buffers->in + (row * length), length);
  return CB_OK;
}

/* An exclusive scan is the inclusive one, less the element. */
static int scan_rows(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  (void)plan;
  const float *in = buffers->in;
  float sum = 0;
  for (uint64_t i = 0; i < problem->n; i++) {
    sum = i % (problem->n / problem->segments) ? sum + in[i] : in[i];
    ((float *)buffers->out)[i] = problem->algo == CB_EXCLUSIVE_SCAN ? sum - in[i] : sum;
  }
  return CB_OK;
}

#define ENTRY(name, flag, enqueue, context)                                                        \
  {name,          "a test", CB_ON_CPU | CB_CAN_SEGMENTS | (flag),                                  \
   plan_any,      NULL,     enqueue,                                                               \
   context,       NULL,     CB_BIT(CB_F32),                                                        \
   CB_BIT(CB_SUM)}
#define REDUCTION(sum) ENTRY(#sum, CB_CAN_REDUCE, reduce_rows, (Sum *[]){sum})

static const cb_strategy strategies[] = {REDUCTION(chain),
                                         REDUCTION(compensated),
                                         REDUCTION(rotating),
                                         REDUCTION(by_sign),
                                         REDUCTION(by_sign_less_one),
                                         ENTRY("subtracts", CB_CAN_SCAN, scan_rows, NULL)};

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, sizeof strategies / sizeof *strategies,
                                    strategies};
