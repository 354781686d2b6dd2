/* A plugin that opts in to every shape, for f32 sums and maxima, and the mistakes that it could
 * make. Each strategy's name is its mistake. */
#include "strategy.h"

#include <math.h>
#include <string.h>

static bool is(const cb_plan *plan, const char *name) { return strcmp(plan->context, name) == 0; }

static size_t offsets_size(const cb_problem *problem) {
  return (problem->segments + 1) * problem->offset_bytes;
}

static int plan_call(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)device;
  plan->scratch_bytes = sizeof(uint64_t) + offsets_size(problem);
  return CB_OK;
}

static int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  (void)problem, (void)plan;
  *(uint64_t *)buffers->scratch = 0;
  return CB_OK;
}

static const void *offsets_to_use(const cb_problem *problem, const cb_plan *plan,
                                  const cb_buffers *buffers) {
  uint64_t *calls = buffers->scratch;
  if (!is(plan, "keeps-offsets")) return buffers->row_offsets;
  if ((*calls)++ == 0) memcpy(calls + 1, buffers->row_offsets, offsets_size(problem));
  return calls + 1;
}

static void store(const cb_problem *problem, void *out, uint64_t index, double value) {
  switch (cb_output_dtype(problem)) {
  case CB_F32: ((float *)out)[index] = (float)value; break;
  case CB_F64: ((double *)out)[index] = value; break;
  default: ((int64_t *)out)[index] = (int64_t)value;
  }
}

static bool beats(const cb_problem *problem, const cb_plan *plan, uint64_t index, double value,
                  double best) {
  if (!isnan(value)) return value > best;
  if (is(plan, "drops-some-nans") && index % 16 == 5) return false;
  return cb_propagates_nan(problem) && (!isnan(best) || is(plan, "takes-last-nan"));
}

static void solve_row(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers,
                      uint64_t number, cb_row row) {
  double running = problem->op == CB_SUM ? 0 : -INFINITY;
  uint64_t winner = 0;
  for (uint64_t i = 0; i < row.length; i++) {
    const uint64_t index = row.first + (i * row.step);
    const double value = ((const float *)buffers->in)[index];
    if (problem->algo == CB_EXCLUSIVE_SCAN) store(problem, buffers->out, index, running);
    const bool is_skipped = is(plan, "skips-a-lane") && index % 16 == 5;
    if (problem->op == CB_SUM) {
      running += is_skipped ? 0 : value;
      if (is(plan, "narrow-accumulator")) running = (float)running;
    } else if (!is_skipped && beats(problem, plan, index, value, running)) {
      running = value;
      winner = is(plan, "flat-index") ? index : i;
    }
    if (problem->algo == CB_INCLUSIVE_SCAN) store(problem, buffers->out, index, running);
  }
  if (problem->algo != CB_REDUCE || (row.length == 0 && is(plan, "skips-empty-rows"))) return;
  store(problem, buffers->out, number, problem->op == CB_ARGMAX ? (double)winner : running);
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  cb_problem seen = *problem;
  if (is(plan, "forwards")) seen.reverse = false;
  if (is(plan, "last-axis")) seen.stride = 0;
  const void *offsets = offsets_to_use(problem, plan, buffers);
  for (uint64_t row = 0; row < problem->segments; row++)
    solve_row(problem, plan, buffers, row, cb_row_at(&seen, offsets, row));
  if (is(plan, "changes-offsets")) *(char *)buffers->row_offsets = 1;
  return CB_OK;
}

enum {
  PLAIN = CB_ON_CPU | CB_CAN_REDUCE | CB_CAN_SCAN | CB_CAN_SEGMENTS,
  SHAPED =
      PLAIN | CB_CAN_COLUMNS | CB_CAN_RAGGED | CB_CAN_REVERSE | CB_CAN_WIDEN | CB_CAN_PROPAGATE_NAN
};

#define STRATEGY(name, flags)                                                                      \
  {name,                                                                                           \
   "",                                                                                             \
   flags,                                                                                          \
   plan_call,                                                                                      \
   prepare,                                                                                        \
   enqueue,                                                                                        \
   name,                                                                                           \
   .dtypes = CB_BIT(CB_F32),                                                                       \
   .ops = CB_BIT(CB_SUM) | CB_BIT(CB_MAX) | CB_BIT(CB_ARGMAX)}

static const cb_strategy strategies[] = {STRATEGY("right", SHAPED),
                                         STRATEGY("plain", PLAIN),
                                         STRATEGY("keeps-offsets", SHAPED),
                                         STRATEGY("changes-offsets", SHAPED),
                                         STRATEGY("skips-empty-rows", SHAPED),
                                         STRATEGY("skips-a-lane", SHAPED),
                                         STRATEGY("flat-index", SHAPED),
                                         STRATEGY("forwards", SHAPED),
                                         STRATEGY("last-axis", SHAPED),
                                         STRATEGY("narrow-accumulator", SHAPED),
                                         STRATEGY("drops-some-nans", SHAPED),
                                         STRATEGY("takes-last-nan", SHAPED)};

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, sizeof strategies / sizeof *strategies,
                                    strategies};
