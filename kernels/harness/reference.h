/* The right answer, worked out one element after another, and the rule for accepting an output. */
#pragma once

#include "harness/numbers.h"

/* The reduction of a run of elements, in more precision than any strategy has. All zeros stands for
 * no elements, whatever the operator. */
typedef struct {
  uint64_t whole;    /* an integer sum, or the winner's rank */
  uint64_t position; /* the winner's place in its line */
  double high, low;  /* a float sum, to about 100 bits */
  double magnitude;  /* the sum of the finite |x| */
} Reference;

CB_INLINE Reference empty_reference(void) {
  const Reference reference = {0, 0, 0, 0, 0};
  return reference;
}

CB_INLINE bool is_float_sum(const cb_problem *problem) {
  return problem->op == CB_SUM && cb_dtype_is_float(problem->dtype);
}

CB_INLINE uint64_t nan_rank(cb_dtype dtype) { return top_rank(dtype) + 1; }

CB_INLINE Reference reference_of(const cb_problem *problem, uint64_t bits, uint64_t position) {
  Reference reference = empty_reference();
  if (is_float_sum(problem)) {
    reference.high = decode_float(bits, problem->dtype);
    reference.magnitude = is_finite(reference.high) ? fabs(reference.high) : 0;
  } else if (problem->op == CB_SUM) {
    reference.whole = extend(bits, problem->dtype);
  } else {
    reference.whole = rank_of(bits, problem->dtype, problem->op);
    if (cb_propagates_nan(problem) && is_nan_bits(bits, problem->dtype))
      reference.whole = nan_rank(problem->dtype);
    reference.position = position;
  }
  return reference;
}

CB_INLINE Reference join(const cb_problem *problem, Reference left, Reference right) {
  if (is_float_sum(problem)) {
    /* Knuth's two-sum recovers exactly what the addition rounded away. */
    const double sum = left.high + right.high;
    const double taken = sum - left.high;
    const double lost = (left.high - (sum - taken)) + (right.high - taken);
    left.low = is_finite(sum) ? left.low + (right.low + lost) : 0;
    left.high = sum;
    left.magnitude += right.magnitude;
  } else if (problem->op == CB_SUM) {
    left.whole += right.whole;
  } else if (right.whole > left.whole) {
    return right;
  }
  return left;
}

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

/* In any order, adding `terms` values errs by at most terms * roundoff * sum |x|. `tolerance`
 * caps that factor, and 0 demands the exact sum, rounded once. */
CB_INLINE Judgement judge_float_sum(const cb_problem *problem, Reference reference, uint64_t terms,
                                    uint32_t weight, double tolerance, uint64_t bits) {
  const cb_dtype dtype = cb_output_dtype(problem);
  const double actual = decode_float(bits, dtype);
  const double sum = weight * (reference.high + reference.low);
  const double magnitude = weight * reference.magnitude;
  const double bound = (double)(int64_t)(terms + 3) * unit_roundoff(dtype);
  const double slack = (bound < tolerance ? bound : tolerance) * magnitude;
  Judgement judgement = {false, bits_of_double(round_to(sum, dtype)), 0, magnitude};

  if (is_finite(sum)) {
    judgement.right =
        round_to(sum - slack, dtype) <= actual && actual <= round_to(sum + slack, dtype);
    if (is_finite(actual))
      judgement.error = fabs((actual - (weight * reference.high)) - (weight * reference.low));
  } else {
    judgement.right = actual == sum || (is_nan_bits(bits, dtype) && isnan(sum));
  }
  /* Where some order of addition overflows the accumulator, no one answer is the right one. */
  const bool may_overflow = magnitude + slack > (dtype == CB_F64 ? DBL_MAX : FLT_MAX);
  if (may_overflow && (!is_finite(actual) || !is_finite(magnitude))) judgement.right = true;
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
  if (is_float_sum(problem))
    return judge_float_sum(problem, reference, terms, weight, tolerance, bits);
  const cb_dtype dtype = cb_output_dtype(problem);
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
