/* The rules for accepting an output. */
#pragma once

#include "harness/reference.h"

/* The most that one rounding in the accumulator can cost, relative to its result. */
CB_INLINE double unit_roundoff(cb_dtype dtype) { return dtype == CB_F64 ? 0x1p-53 : 0x1p-24; }

/* A value of any dtype in 64 bits: a double's for floats, else the extended integer. */
CB_INLINE uint64_t widen(uint64_t bits, cb_dtype dtype) {
  return cb_dtype_is_float(dtype) ? bits_of_double(decode_float(bits, dtype)) : extend(bits, dtype);
}

typedef struct {
  bool right;
  uint64_t expected; /* widened */
  double error, magnitude;
} Judgement;

CB_INLINE double largest_accumulated(cb_dtype dtype) { return dtype == CB_F64 ? DBL_MAX : FLT_MAX; }

/* What a product can lose by underflow. */
CB_INLINE double least_normal(cb_dtype dtype) { return dtype == CB_F64 ? DBL_MIN : FLT_MIN; }

/* `tolerance`, unless no order could err that much in this many roundings. */
CB_INLINE double capped(double tolerance, uint64_t roundings, cb_dtype dtype) {
  const double bound = (double)(int64_t)roundings * unit_roundoff(dtype);
  return bound < tolerance ? bound : tolerance;
}

/* The most roundings that count against a result whose terms do not cancel. */
CB_INLINE uint64_t roundings_in(uint64_t terms) { return (2 * terms) + 32; }

/* A float output is right if some number within `slack` of the answer rounds to it. */
CB_INLINE Judgement judge_float(DoubleDouble answer, double slack, double magnitude, double actual,
                                cb_dtype dtype) {
  const double value = value_of(answer);
  Judgement judgement = {false, bits_of_double(round_to(value, dtype)), 0, magnitude};
  if (is_finite(value)) {
    judgement.right =
        round_to(value - slack, dtype) <= actual && actual <= round_to(value + slack, dtype);
    if (is_finite(actual)) judgement.error = fabs((actual - answer.high) - answer.low);
  } else {
    judgement.right = actual == value || (isnan(actual) && isnan(value));
  }
  return judgement;
}

/* In any order, adding `terms` values errs by at most terms * roundoff * sum |x|. `tolerance`
 * caps that factor, and 0 demands the exact sum, rounded once. */
CB_INLINE Judgement judge_float_sum(const cb_problem *problem, Reference reference, uint64_t terms,
                                    uint32_t weight, double tolerance, double actual) {
  const cb_dtype dtype = cb_output_dtype(problem);
  const DoubleDouble sum = {weight * reference.sum.high, weight * reference.sum.low};
  const double magnitude = weight * reference.magnitude;
  double slack = capped(tolerance, terms + 3, dtype) * magnitude;
  if (has_compound_op(problem, CB_DOT)) slack += (double)(int64_t)terms * least_normal(dtype);
  Judgement judgement = judge_float(sum, slack, magnitude, actual, dtype);
  /* Where some order of addition overflows the accumulator, no one answer is the right one. */
  const bool may_overflow = magnitude + slack > largest_accumulated(dtype);
  if (may_overflow && (!is_finite(actual) || !is_finite(magnitude))) judgement.right = true;
  return judgement;
}

/* A stable method still rounds its means, which costs some roundoffs of mean * deviation. The sum
 * of squares costs some of mean * mean. */
CB_INLINE Judgement judge_variance(Reference reference, uint64_t terms, double tolerance,
                                   double actual, cb_dtype dtype) {
  const double variance = variance_of(reference, terms), squares = reference.squares.high;
  const double mean = fabs(value_of(reference.sum)) / (double)(int64_t)terms;
  const double share = capped(tolerance, roundings_in(terms), dtype);
  const double from_means = mean * (sqrt(variance) + (unit_roundoff(dtype) * mean));
  const double slack =
      (share * variance) + (capped(share, 512, dtype) * from_means) + least_normal(dtype);
  Judgement judgement = judge_float(pair_of(variance), slack, variance, actual, dtype);
  const bool reference_overflowed = squares == HUGE_VAL && is_finite(reference.sum.high);
  if (4 * squares > largest_accumulated(dtype) && (!is_finite(actual) || reference_overflowed))
    judgement.right = true;
  return judgement;
}

/* The sum's relative error is the result's absolute one. A fast exp and log add theirs. */
CB_INLINE Judgement judge_logsumexp(Reference reference, uint64_t terms, double tolerance,
                                    double actual, cb_dtype dtype) {
  const double answer = logsumexp_of(reference), size = finite_size(answer);
  const double share = capped(tolerance, roundings_in(terms), dtype);
  const double slack = share + (capped(share, 32, dtype) * (3 + size));
  return judge_float(pair_of(answer), slack, 1 + size, actual, dtype);
}

/* A scan multiplies runs of a, which may overflow or underflow where y itself does not. */
CB_INLINE Judgement judge_recurrence(Reference reference, uint64_t terms, double tolerance,
                                     double actual, cb_dtype dtype) {
  const double reach = (double)(int64_t)terms * (1.0 + reference.largest_b);
  const double slack = (capped(tolerance, roundings_in(terms), dtype) * reference.magnitude) +
                       (reach * least_normal(dtype));
  Judgement judgement = judge_float(reference.sum, slack, reference.magnitude, actual, dtype);
  const bool may_overflow = !(reach * reference.growth <= FLT_MAX);
  if (!is_finite(actual) && (may_overflow || !is_finite(reference.sum.high)))
    judgement.right = true;
  if (reference.growth > FLT_MAX && !is_finite(reference.magnitude)) judgement.right = true;
  return judgement;
}

/* The min or max, widened. That of no elements is the identity of the output's own type. */
CB_INLINE uint64_t expected_extreme(const cb_problem *problem, Reference reference,
                                    uint64_t terms) {
  const cb_dtype dtype = terms > 0 ? problem->dtype : cb_output_dtype(problem);
  if (cb_propagates_nan(problem) && reference.whole == nan_rank(dtype)) return bits_of_double(NAN);
  return widen(bits_of_rank(reference.whole, dtype, problem->op), dtype);
}

/* Whether `bits` is the output for the `terms` elements in `reference`, each multiplied by
 * `weight`. */
CB_INLINE Judgement judge(const cb_problem *problem, Reference reference, uint64_t terms,
                          uint32_t weight, double tolerance, uint64_t bits) {
  const cb_dtype dtype = cb_output_dtype(problem);
  if (is_float_sum(problem) || is_compound(problem)) {
    const double actual = decode_float(bits, dtype);
    if (has_compound_op(problem, CB_VARIANCE))
      return judge_variance(reference, terms, tolerance, actual, dtype);
    if (has_compound_op(problem, CB_LOGSUMEXP))
      return judge_logsumexp(reference, terms, tolerance, actual, dtype);
    if (has_compound_op(problem, CB_RECURRENCE))
      return judge_recurrence(reference, terms, tolerance, actual, dtype);
    return judge_float_sum(problem, reference, terms, weight, tolerance, actual);
  }
  uint64_t expected = reference.position;
  if (problem->op == CB_SUM) {
    expected = extend((weight * reference.whole) & all_bits(dtype), dtype);
  } else if (!cb_op_is_arg(problem->op)) {
    expected = expected_extreme(problem, reference, terms);
  }
  /* The two zeros are equal, and any NaN will do. */
  const double real = double_from_bits(expected);
  const bool right = !cb_dtype_is_float(dtype) ? extend(bits, dtype) == expected
                     : isnan(real)             ? is_nan_bits(bits, dtype)
                                               : decode_float(bits, dtype) == real;
  const Judgement judgement = {right, expected, 0, 0};
  return judgement;
}
