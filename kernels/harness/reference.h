/* The right answer, worked out one element after another. */
#pragma once

#include "harness/pairs.h"

/* The reduction of a run of elements, in more precision than any strategy has. */
typedef struct {
  union {
    struct {
      uint64_t whole;    /* an integer sum, or the winner's rank */
      uint64_t position; /* the winner's place in its line */
    };
    DoubleDouble squares; /* variance: their sum */
    DoubleDouble factor;  /* recurrence: the product of the a */
    double shift;         /* logsumexp: the sum is of exp(x - shift) */
  };
  DoubleDouble sum; /* of floats; for a recurrence, its y */
  double magnitude; /* that sum, were every term finite and positive */
  /* Recurrence: no product of some a is above `growth`, which is NaN if an a is not finite. */
  float growth, largest_b;
} Reference;

/* The elements at one index of the inputs, as bits. */
typedef struct {
  uint64_t a, b;
} Operands;

/* tasks.cu keeps its kernels small by leaving all but sums, minima and maxima to general_tasks.cu.
 */
#if defined(__CUDA_ARCH__) && defined(HARNESS_PLAIN_KERNELS)
#define IS_GENERAL_CODE false
#else
#define IS_GENERAL_CODE true
#endif

/* The operators from dot on, which are more than a sum or a choice of their elements. */
CB_INLINE bool is_compound(const cb_problem *problem) {
  return IS_GENERAL_CODE && problem->op >= CB_DOT;
}

CB_INLINE bool has_compound_op(const cb_problem *problem, cb_op op) {
  return is_compound(problem) && problem->op == op;
}

/* Whether the answers are worked out whole, as an AnswerKey, since no tree can hold them. */
CB_INLINE bool has_key(const cb_problem *problem) {
  return IS_GENERAL_CODE && (problem->op == CB_PLUGIN_OP || problem->algo == CB_CG);
}

CB_INLINE bool is_float_sum(const cb_problem *problem) {
  return problem->op == CB_SUM && cb_dtype_is_float(problem->dtype);
}

/* Whether exact.h can work out its true answers. */
CB_INLINE bool has_exact_reference(const cb_problem *problem) {
  return is_float_sum(problem) && problem->algo <= CB_EXCLUSIVE_SCAN && problem->steps == 1;
}

/* A GPU cannot call cb_operand_count, which may follow a pointer to the host. */
CB_INLINE bool multiplies_operands(const cb_problem *problem) {
  return has_compound_op(problem, CB_DOT) || has_compound_op(problem, CB_RECURRENCE);
}

/* Whether it adds up elements or their products, so that whole numbers make it exact. */
CB_INLINE bool is_sum_of_terms(const cb_problem *problem) {
  return (problem->op == CB_SUM && problem->algo != CB_CG) || multiplies_operands(problem);
}

CB_INLINE Reference empty_reference(const cb_problem *problem) {
  Reference reference = {{{0, 0}}, {0, 0}, 0, 0, 0};
  if (has_compound_op(problem, CB_RECURRENCE)) reference.factor.high = reference.growth = 1;
  return reference;
}

CB_INLINE uint64_t nan_rank(cb_dtype dtype) { return top_rank(dtype) + 1; }

CB_INLINE double finite_size(double value) { return is_finite(value) ? fabs(value) : 0; }

CB_INLINE Reference compound_reference_of(const cb_problem *problem, double a, double b) {
  Reference reference = empty_reference(problem);
  if (has_compound_op(problem, CB_DOT)) {
    reference.sum = multiply_pairs(pair_of(a), pair_of(b));
    reference.magnitude = finite_size(a) * finite_size(b);
  } else if (has_compound_op(problem, CB_VARIANCE)) {
    reference.sum = pair_of(a);
    reference.squares = multiply_pairs(pair_of(a), pair_of(a));
  } else if (has_compound_op(problem, CB_RECURRENCE)) {
    reference.factor = pair_of(a);
    reference.sum = pair_of(b);
    reference.magnitude = finite_size(b);
    reference.growth = is_finite(a) ? (float)(fabs(a) > 1 ? fabs(a) : 1) : NAN;
    reference.largest_b = (float)(reference.magnitude < FLT_MAX ? reference.magnitude : FLT_MAX);
  } else if (a != -HUGE_VAL) {
    /* Neighbours mostly share a multiple of 64, so their sum is seldom scaled and rounded. */
    reference.shift = 64 * rint(a / 64);
    reference.sum = pair_of(a == HUGE_VAL ? 1 : exp(a - reference.shift));
  }
  return reference;
}

CB_INLINE Reference reference_of(const cb_problem *problem, Operands operands, uint64_t position) {
  const cb_dtype dtype = problem->dtype;
  const uint64_t bits = operands.a;
  if (is_compound(problem))
    return compound_reference_of(problem, decode_float(bits, dtype),
                                 decode_float(operands.b, dtype));
  Reference reference = empty_reference(problem);
  if (is_float_sum(problem)) {
    reference.sum = pair_of(decode_float(bits, dtype));
    reference.magnitude = finite_size(reference.sum.high);
  } else if (problem->op == CB_SUM) {
    reference.whole = extend(bits, dtype);
  } else {
    reference.whole = rank_of(bits, dtype, problem->op);
    if (cb_propagates_nan(problem) && is_nan_bits(bits, dtype)) reference.whole = nan_rank(dtype);
    reference.position = position;
  }
  return reference;
}

CB_INLINE Reference join_exponentials(Reference left, Reference right) {
  if (right.sum.high == 0) return left;
  if (left.sum.high == 0) return right;
  if (left.shift != right.shift) {
    const bool rises = right.shift > left.shift;
    const DoubleDouble scale = pair_of(exp(-fabs(right.shift - left.shift)));
    const DoubleDouble lower = multiply_pairs(rises ? left.sum : right.sum, scale);
    if (rises) left = right;
    right.sum = lower;
  }
  left.sum = add_pairs(left.sum, right.sum);
  return left;
}

CB_INLINE Reference join_recurrences(Reference left, Reference right) {
  /* While y is 0 it stays so, even where the factor has overflowed. */
  if (left.magnitude != 0 || left.sum.high != 0) {
    right.sum = add_pairs(multiply_pairs(left.sum, right.factor), right.sum);
    right.magnitude += left.magnitude * fabs(right.factor.high);
  }
  right.factor = multiply_pairs(left.factor, right.factor);
  right.growth *= left.growth;
  if (left.largest_b > right.largest_b) right.largest_b = left.largest_b;
  return right;
}

CB_INLINE Reference join(const cb_problem *problem, Reference left, Reference right) {
  if (has_compound_op(problem, CB_LOGSUMEXP)) return join_exponentials(left, right);
  if (has_compound_op(problem, CB_RECURRENCE)) return join_recurrences(left, right);
  if (is_float_sum(problem) || is_compound(problem)) {
    left.sum = add_pairs(left.sum, right.sum);
    left.magnitude += right.magnitude;
    if (has_compound_op(problem, CB_VARIANCE))
      left.squares = add_pairs(left.squares, right.squares);
  } else if (problem->op == CB_SUM) {
    left.whole += right.whole;
  } else if (right.whole > left.whole) {
    left.whole = right.whole;
    left.position = right.position;
  }
  return left;
}

/* The mean of the squares less the square of the mean, which 100 bits can afford. */
CB_INLINE double variance_of(Reference reference, uint64_t terms) {
  const DoubleDouble count = pair_of((double)(int64_t)terms);
  const DoubleDouble mean = divide_pairs(reference.sum, count);
  const DoubleDouble spread =
      add_pairs(reference.squares, negated(multiply_pairs(reference.sum, mean)));
  const double variance = value_of(spread) / count.high;
  return variance < 0 ? 0 : variance;
}

CB_INLINE double logsumexp_of(Reference reference) {
  return reference.shift + log(value_of(reference.sum));
}
