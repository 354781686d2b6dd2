/* Float sums that promise CB_EXACT. All but `right` break the promise, each in one small way. */
#include "harness/long_sum.h"
#include "named_cpu.h"

// clang-format off
#define KINDS(DO)                                                                                  \
  DO(right) DO(in_double) DO(kahan) DO(double_double) DO(rounds_twice) DO(ties_away)               \
  DO(loses_sticky) DO(flushes_subnormals) DO(never_minus_zero) DO(starts_at_minus_zero)            \
  DO(overflows) DO(saturates) DO(ignores_nan) DO(drops_distant_terms) DO(slips_late)
// clang-format on
enum { KINDS(AS_ENUM) };

typedef struct {
  int kind;
  cb_dtype dtype, output;
  LongSum exact;
  DoubleDouble pair;
  double largest;
  uint64_t terms;
} Sum;

static void add_in_floats(Sum *sum, double term) {
  DoubleDouble *pair = &sum->pair;
  if (sum->kind == double_double) {
    *pair = add_pairs(*pair, pair_of(term));
  } else if (sum->kind == kahan) {
    const double corrected = term + pair->low, next = pair->high + corrected;
    *pair = (DoubleDouble){next, corrected - (next - pair->high)};
  } else {
    pair->high += term;
  }
}

static void add(Sum *sum, uint64_t bits) {
  const double term = decode_float(bits, sum->dtype);
  sum->terms++;
  sum->largest = fmax(sum->largest, finite_size(term));
  add_in_floats(sum, term);
  if (sum->kind == flushes_subnormals && !(bits & infinity_bits(sum->dtype)))
    bits &= sign_bit(sum->dtype);
  if (sum->kind == ignores_nan && isnan(term)) return;
  if (sum->kind == drops_distant_terms && term != 0 && fabs(term) < 0x1p-90 * sum->largest) return;
  add_term(&sum->exact, sum->output, bits, sum->dtype);
  if (sum->kind != overflows) return;
  const uint64_t partial = round_sum(&sum->exact, sum->output);
  if (isinf(decode_float(partial, sum->output)))
    add_term(&sum->exact, sum->output, partial, sum->output);
}

/* The true sum less its rounded value, which is `bits`, rounded in turn. */
static double error_of(const Sum *sum, uint64_t bits) {
  LongSum rest = sum->exact;
  add_term(&rest, sum->output, bits ^ sign_bit(sum->output), sum->output);
  return decode_float(round_sum(&rest, sum->output), sum->output);
}

static bool is_tie(const Sum *sum, uint64_t bits) {
  LongSum twice = sum->exact;
  add_sum(&twice, sum->output, &sum->exact);
  add_term(&twice, sum->output, bits ^ sign_bit(sum->output), sum->output);
  add_term(&twice, sum->output, (bits + 1) ^ sign_bit(sum->output), sum->output);
  return round_sum(&twice, sum->output) == 0;
}

static double answer_of(const Sum *sum) {
  const cb_dtype output = sum->output;
  const uint64_t bits = round_sum(&sum->exact, output);
  const double value = decode_float(bits, output);
  if (sum->kind == saturates && isinf(value) &&
      !(sum->exact.seen & (SEEN_INFINITY | SEEN_MINUS_INFINITY)))
    return decode_float(bits - 1, output);
  if (sum->kind == never_minus_zero) return value + 0.0;
  if (sum->kind == starts_at_minus_zero && sum->terms == 0) return -0.0;
  if (!is_finite(value) || value == 0) return value;
  const double error = error_of(sum, bits), away = decode_float(bits + 1, output);
  const double step =
      (error > 0) == (value > 0) ? away - value : decode_float(bits - 1, output) - value;
  switch (sum->kind) {
  case in_double: return sum->pair.high;
  case kahan:
  case double_double: return value_of(sum->pair);
  case rounds_twice: return cb_dtype_size(output) == 2 ? (float)(value + error) : value + error;
  case ties_away: return is_tie(sum, bits) ? away : value;
  case loses_sticky:
    return bits % 2 && fabs(error) > 0.5 * fabs(step) * (1 - 0x1p-40) ? value + step : value;
  default: return value;
  }
}

/* `store` would lose the sign of a 16-bit zero. */
static void put(const cb_problem *problem, void *out, uint64_t index, const Sum *sum) {
  const double value = answer_of(sum);
  store(problem, out, index, value);
  if (value == 0) store_bits(out, index, sum->output, encode_float(value, sum->output));
}

static int plan_call(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)problem, (void)device, (void)plan;
  return CB_OK;
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  for (uint64_t number = 0; number < problem->segments; number++) {
    const cb_row row = cb_row_at(problem, buffers->row_offsets, number);
    Sum sum = {kind_of(plan), problem->dtype, cb_output_dtype(problem)};
    for (uint64_t i = 0, index = row.first; i < row.length; i++, index += row.step) {
      if (problem->algo == CB_EXCLUSIVE_SCAN) put(problem, buffers->out, index, &sum);
      add(&sum, load_bits(buffers->in, index, problem->dtype));
      if (problem->algo == CB_INCLUSIVE_SCAN) put(problem, buffers->out, index, &sum);
    }
    if (problem->algo == CB_REDUCE) put(problem, buffers->out, number, &sum);
  }
  /* Only a timed sample is this late, and one unit is within any tolerance. */
  if (kind_of(plan) == slips_late && ++memo.calls == 150) *(uint8_t *)buffers->out ^= 1;
  return CB_OK;
}

#define ENTRY(kind)                                                                                \
  NAMED_STRATEGY(kind, EVERY_SHAPE | CB_CAN_WIDEN | CB_EXACT, CB_BIT(CB_BF16 + 1) - 1,             \
                 CB_BIT(CB_SUM)),
static const cb_strategy strategies[] = {KINDS(ENTRY)};

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, sizeof strategies / sizeof *strategies,
                                    strategies};
