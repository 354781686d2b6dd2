/* The element at each index of each input, for every operator. */
#pragma once

#include "harness/hard_sums.h"
#include "harness/reference.h"

CB_INLINE bool is_factor(const TestData *data, int operand) {
  return (data->factors >> operand) & 1;
}

CB_INLINE uint64_t one_bits(cb_dtype dtype) {
  return cb_dtype_is_float(dtype) ? encode_float(1, dtype) : 1;
}

CB_INLINE uint64_t random_sign(cb_dtype dtype, uint64_t random) {
  return (random % 2) * sign_bit(dtype);
}

/* What changes no answer, or for a variance adds nothing but to the count. */
CB_INLINE uint64_t neutral_bits(const cb_problem *problem, const TestData *data) {
  const cb_dtype dtype = problem->dtype;
  if (problem->op == CB_LOGSUMEXP) return infinity_bits(dtype) | sign_bit(dtype);
  return is_factor(data, data->operand) ? one_bits(dtype) : 0;
}

/* On exact data the products are the terms of a sum's pattern. At each index one input holds the
 * term and the other 1, and both may be negated. */
CB_INLINE uint64_t dot_element(const cb_problem *problem, const TestData *data, uint64_t index,
                               uint64_t random) {
  if (data->pattern == PATTERN_RANDOM) return term_element(problem, data, index, random);
  const uint64_t shared = random_bits(~data->seed, index);
  const bool holds_term = (int)below(2, shared) == data->operand;
  return (holds_term ? term_element(problem, data, index, random) : one_bits(problem->dtype)) ^
         random_sign(problem->dtype, shared);
}

/* The a of a recurrence never forget, so that every carry matters to the end of the row. In the
 * timed data each undoes the scaling of the one before, and no run's product leaves [1/2, 2]. */
CB_INLINE uint64_t factor_element(const cb_problem *problem, const TestData *data, uint64_t index,
                                  uint64_t random) {
  double size = 1;
  if (data->pattern == PATTERN_RANDOM) {
    const LinePlace place = place_of(problem, &data->rows, index);
    const uint64_t line_random = random_bits(~data->seed, place.line);
    size = (random_bits(line_random, place.position + 1) % 2 ? 2 : 1) *
           (random_bits(line_random, place.position) % 2 ? 0.5 : 1);
  }
  return encode_float(size, problem->dtype) | random_sign(problem->dtype, random);
}

/* The mean is 10,000 times the deviation. With 16 bits, that leaves most elements at the mean, and
 * a short row gets a few that are not. */
CB_INLINE double narrow_spread_value(cb_dtype dtype, uint64_t length, uint64_t random) {
  if (cb_dtype_size(dtype) > 2) return 10000 + (sqrt(3.0) * ((2 * fraction(random)) - 1));
  const double mean = dtype == CB_F16 ? 1501 : 201;
  const bool differs = fraction(random) < fmax(1e-8 * mean * mean, 8 / (double)length);
  return mean + (!differs ? 0 : random % 2 ? -1 : 1);
}

/* The ramp rises by more than a double's exp can, so no one shift suits a whole row. */
CB_INLINE double masked_value(const cb_problem *problem, const TestData *data, uint64_t index,
                              uint64_t random) {
  const LinePlace place = place_of(problem, &data->rows, index);
  const Row row = row_holding(problem, &data->rows, place);
  const double along = (double)(place.position - row.begin + 1) / (double)row.length;
  const bool is_masked = along < 0.75 * fraction(random_bits(~data->seed, row.number));
  if (is_masked || row.number % 4 == 1 || random % 16 == 0) return -HUGE_VAL;
  return (3000 * (along - 1)) - (8 * fraction(random));
}

/* Equal exponentials add up exactly, and these give a logsumexp near 0, where it is finest. */
CB_INLINE uint64_t sparse_element(const cb_problem *problem, const TestData *data, uint64_t index,
                                  uint64_t random) {
  const cb_dtype dtype = problem->dtype;
  if (below(data->hands, random_bits(0, index)) != data->hand) return neutral_bits(problem, data);
  if (problem->op == CB_LOGSUMEXP)
    return encode_float(-log(1 + ((double)data->rows.longest / (double)data->hands)), dtype);
  if (is_factor(data, data->operand)) return encode_float(-1, dtype);
  return encode_float(1 + data->operand, dtype) | random_sign(dtype, random);
}

CB_INLINE uint64_t inexact_element(const cb_problem *problem, const TestData *data, uint64_t index,
                                   uint64_t random) {
  const cb_dtype dtype = problem->dtype;
  const Pattern pattern = data->pattern;
  if (!is_in_window(data, index)) return neutral_bits(problem, data);
  if (pattern == PATTERN_SPARSE) return sparse_element(problem, data, index, random);
  if (pattern < PATTERN_HIGH) return term_element(problem, data, index, random);
  if (problem->op == CB_VARIANCE)
    return encode_float(narrow_spread_value(dtype, data->rows.longest, random), dtype);
  const double value = pattern == PATTERN_MASKED
                           ? masked_value(problem, data, index, random)
                           : (pattern == PATTERN_HIGH ? 1992 : -2008) + (16 * fraction(random));
  return is_finite(value) ? encode_float(value, dtype) : neutral_bits(problem, data);
}

/* Long products of odd numbers, or of 1 and -1, never vanish. The least integer has no opposite. */
CB_INLINE uint64_t plugin_element(const cb_problem *problem, const TestData *data, uint64_t index,
                                  uint64_t random) {
  const cb_dtype dtype = problem->dtype;
  const bool multiplies = is_factor(data, data->operand);
  if (!cb_dtype_is_float(dtype)) {
    const uint64_t bits = random & all_bits(dtype);
    return bits | (multiplies || bits == sign_bit(dtype));
  }
  if (multiplies && data->pattern == PATTERN_RANDOM)
    return one_bits(dtype) | random_sign(dtype, random);
  return inexact_element(problem, data, index, random);
}

/* The bits of element `index` of the data's operand. */
CB_INLINE uint64_t test_element(const cb_problem *problem, const TestData *data, uint64_t index) {
  const uint64_t random = random_bits(data->seed + (uint64_t)data->operand, index);
  const Pattern pattern = data->pattern;
  if (IS_GENERAL_CODE && is_hard_sum(pattern)) return hard_sum_element(problem, data, index);
  if (is_compound(problem)) {
    if (pattern == PATTERN_ZEROS) return neutral_bits(problem, data);
    if (problem->op == CB_PLUGIN_OP) return plugin_element(problem, data, index, random);
    if (problem->op == CB_DOT) return dot_element(problem, data, index, random);
    if (problem->op != CB_RECURRENCE) return inexact_element(problem, data, index, random);
    if (data->operand == 0 && pattern != PATTERN_FRACTIONS)
      return factor_element(problem, data, index, random);
  } else if (cb_op_is_extreme(problem->op) && pattern > PATTERN_ZEROS) {
    return extreme_element(problem, data, index, random);
  }
  return term_element(problem, data, index, random);
}
