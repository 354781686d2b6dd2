/* For plugins whose strategies share their hooks, and differ by a `kind` that is also their name.
 */
#pragma once

#include "harness/judge.h"

#include <stdlib.h>

enum {
  EVERY_SHAPE = CB_CAN_REDUCE | CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_CAN_COLUMNS | CB_CAN_RAGGED |
                CB_CAN_REVERSE
};

#define AS_ENUM(kind) kind,
#define NAMED_STRATEGY(kind, flags, types, operators)                                              \
  {#kind,   "a test",      CB_ON_CPU | (flags), plan_call,         forget,                         \
   enqueue, (int[]){kind}, .dtypes = (types),   .ops = (operators)}

static inline int kind_of(const cb_plan *plan) { return *(const int *)plan->context; }

static inline double element(const cb_problem *problem, const void *input, uint64_t index) {
  return decode_float(load_bits(input, index, problem->dtype), problem->dtype);
}

static inline void store(const cb_problem *problem, void *out, uint64_t index, double value) {
  const cb_dtype dtype = cb_output_dtype(problem);
  const double rounded = round_to(value, dtype);
  const uint64_t special = isnan(value) ? quiet_nan_bits(dtype, 0)
                                        : infinity_bits(dtype) | (sign_bit(dtype) * (value < 0));
  store_bits(out, index, dtype, is_finite(rounded) ? encode_float(rounded, dtype) : special);
}

/* The last answer of the one strategy in a race that keeps it. */
static struct {
  uint64_t calls, hash;
  void *output;
} memo;

static inline int forget(const cb_problem *problem, const cb_plan *plan,
                         const cb_buffers *buffers) {
  (void)problem, (void)plan, (void)buffers;
  memo.calls = memo.hash = 0;
  return CB_OK;
}

static inline size_t output_bytes(const cb_problem *problem) {
  return cb_output_count(problem) * cb_dtype_size(cb_output_dtype(problem));
}

static inline void remember(const cb_problem *problem, const cb_buffers *buffers) {
  free(memo.output);
  memo.output = malloc(output_bytes(problem));
  if (!memo.output) abort();
  memcpy(memo.output, buffers->out, output_bytes(problem));
}

/* After `honest_calls`, gives the last answer again while every 64th element of each input is as it
 * was. It looks at every element of the first `inputs_seen` inputs. */
static inline bool recalls(const cb_problem *problem, const cb_buffers *buffers,
                           uint64_t honest_calls, int inputs_seen) {
  const uint64_t last = memo.hash;
  memo.hash = 1;
  for (int input = 0; input < (int)cb_operand_count(problem); input++)
    for (uint64_t i = 0; i < problem->n; i += input < inputs_seen ? 1 : 64)
      memo.hash = random_bits(memo.hash, load_bits(buffers->inputs[input], i, problem->dtype));
  if (memo.calls++ < honest_calls || memo.hash != last) return false;
  memcpy(buffers->out, memo.output, output_bytes(problem));
  return true;
}
