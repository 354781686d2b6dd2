/* The right answer, worked out one element after another, and the rule for accepting an output. */
#ifndef COOPBENCH_HARNESS_REFERENCE_H
#define COOPBENCH_HARNESS_REFERENCE_H

#include "harness/numbers.h"

/* The fold of a run of elements. All zeros is the fold of none, whatever the operator. */
typedef struct {
  uint64_t whole;    /* an integer sum, or the winner's rank */
  uint64_t position; /* the winner's place in its row */
  double high, low;  /* a float sum, to about 100 bits */
  double magnitude;  /* the sum of the finite |x| */
} Fold;

CB_INLINE Fold empty_fold(void) {
  const Fold fold = {0, 0, 0, 0, 0};
  return fold;
}

CB_INLINE bool is_float_sum(const cb_problem *problem) {
  return problem->op == CB_SUM && cb_dtype_is_float(problem->dtype);
}

CB_INLINE Fold fold_of(const cb_problem *problem, uint64_t bits, uint64_t position) {
  Fold fold = empty_fold();
  if (is_float_sum(problem)) {
    fold.high = decode_float(bits, problem->dtype);
    fold.magnitude = is_finite(fold.high) ? fabs(fold.high) : 0;
  } else if (problem->op == CB_SUM) {
    fold.whole = extend(bits, problem->dtype);
  } else {
    fold.whole = rank_of(bits, problem->dtype, problem->op);
    fold.position = position;
  }
  return fold;
}

CB_INLINE Fold join(const cb_problem *problem, Fold left, Fold right) {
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
} Verdict;

/* In any order, adding `terms` values errs by at most terms * roundoff * sum |x|. `tolerance`
 * caps that factor, and 0 demands the exact sum, rounded once. */
CB_INLINE Verdict judge_float_sum(const cb_problem *problem, Fold fold, uint64_t terms,
                                  uint32_t weight, double tolerance, uint64_t bits) {
  const cb_dtype dtype = cb_output_dtype(problem);
  const double actual = decode_float(bits, dtype);
  const double sum = weight * (fold.high + fold.low);
  const double magnitude = weight * fold.magnitude;
  const double bound = (double)(int64_t)(terms + 3) * unit_roundoff(dtype);
  const double slack = (bound < tolerance ? bound : tolerance) * magnitude;
  Verdict verdict = {false, bits_of_double(round_to(sum, dtype)), 0, magnitude};

  if (is_finite(sum)) {
    verdict.right =
        round_to(sum - slack, dtype) <= actual && actual <= round_to(sum + slack, dtype);
    if (is_finite(actual))
      verdict.error = fabs((actual - (weight * fold.high)) - (weight * fold.low));
  } else {
    verdict.right = actual == sum || (is_nan_bits(bits, dtype) && isnan(sum));
  }
  /* Where some order of addition overflows the accumulator, no one answer is the right one. */
  const bool may_overflow = magnitude + slack > (dtype == CB_F64 ? DBL_MAX : FLT_MAX);
  if (may_overflow && (!is_finite(actual) || !is_finite(magnitude))) verdict.right = true;
  return verdict;
}

/* Whether `bits` is the output for the `terms` elements in `fold`, each multiplied by `weight`. */
CB_INLINE Verdict judge(const cb_problem *problem, Fold fold, uint64_t terms, uint32_t weight,
                        double tolerance, uint64_t bits) {
  if (is_float_sum(problem)) return judge_float_sum(problem, fold, terms, weight, tolerance, bits);
  const cb_dtype dtype = cb_output_dtype(problem);
  uint64_t expected = fold.position;
  if (problem->op == CB_SUM) {
    expected = (weight * fold.whole) & all_bits(dtype);
  } else if (!cb_op_is_arg(problem->op)) {
    expected = bits_of_rank(fold.whole, dtype, problem->op);
  }
  const bool both_zero = cb_dtype_is_float(dtype) && ((expected | bits) & ~sign_bit(dtype)) == 0;
  const Verdict verdict = {expected == bits || both_zero, widen(expected, dtype), 0, 0};
  return verdict;
}

#endif
