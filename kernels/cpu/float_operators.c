/* Dot, variance, logsumexp and recurrence. They work in double whatever the type, on a buffer that
 * stays in the cache, so a loop may go over it twice although the input is read once. */
#include "loops.h"

#include <math.h>

static Partial identity(cb_op op) {
  switch (op) {
  case CB_VARIANCE: return (Partial){.moments = {.count = 0}};
  case CB_LOGSUMEXP: return (Partial){.exponentials = {.max = -INFINITY}};
  case CB_RECURRENCE: return (Partial){.map = {.factor = 1}};
  default: return (Partial){.real = 0};
  }
}

static double dot(const double *a, const double *b, size_t count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

static Moments moments_of(const double *a, size_t count) {
  const double origin = a[0];
  double sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; i++) sum += a[i] - origin;
  const double mean = sum / (double)count;
#pragma omp simd reduction(+ : squares)
  for (size_t i = 0; i < count; i++) squares += (a[i] - origin - mean) * (a[i] - origin - mean);
  return (Moments){(double)count, origin, mean, squares};
}

/* Chan, Golub and LeVeque's update. */
static Moments combine_moments(Moments earlier, Moments later) {
  if (earlier.count == 0) return later;
  if (later.count == 0) return earlier;
  const double count = earlier.count + later.count, share = later.count / count;
  const double gap = (later.origin - earlier.origin) + (later.mean - earlier.mean);
  const double between = gap * gap * earlier.count * share;
  return (Moments){count, earlier.origin, earlier.mean + (gap * share),
                   earlier.squared_deviations + later.squared_deviations + between};
}

/* Equal infinities have no difference. A NaN is never the max, and lives on in the sum. */
static double exp_below(double max, double value) { return value == max ? 1 : exp(value - max); }

static Exponentials exponentials_of(const double *a, size_t count) {
  Exponentials found = {-INFINITY, 0};
  for (size_t i = 0; i < count; i++) found.max = a[i] > found.max ? a[i] : found.max;
  for (size_t i = 0; i < count; i++) found.sum += exp_below(found.max, a[i]);
  return found;
}

static Exponentials combine_exponentials(Exponentials earlier, Exponentials later) {
  const double max = fmax(earlier.max, later.max);
  return (Exponentials){max, (earlier.sum * exp_below(max, earlier.max)) +
                                 (later.sum * exp_below(max, later.max))};
}

static double logsumexp_of(Exponentials found) { return found.max + log(found.sum); }

/* The buffer's own sum stays apart from the carry's, whose rounding would swallow small terms. */
static Exponentials scan_logsumexp(const double *a, double *out, size_t count, Exponentials carry,
                                   bool inclusive) {
  double own = 0, before = logsumexp_of(carry);
  for (size_t i = 0; i < count; i++) {
    if (a[i] > carry.max) {
      const double shrink = exp(carry.max - a[i]);
      carry = (Exponentials){a[i], carry.sum * shrink};
      own *= shrink;
    }
    own += exp_below(carry.max, a[i]);
    const double after = logsumexp_of((Exponentials){carry.max, carry.sum + own});
    out[i] = inclusive ? after : before;
    before = after;
  }
  return (Exponentials){carry.max, carry.sum + own};
}

/* Moves a factor that is far from 1 into the exponent, before it overflows or turns subnormal. */
static AffineMap rescaled(AffineMap map) {
  const double size = fabs(map.factor);
  if ((size > 0x1p-64 && size < 0x1p64) || size == 0 || !isfinite(size)) return map;
  int exponent;
  const double factor = frexp(map.factor, &exponent);
  return (AffineMap){factor, map.term, map.exponent + exponent};
}

static AffineMap map_of(const double *a, const double *b, size_t count) {
  AffineMap map = {.factor = 1};
  for (size_t i = 0; i < count; i++)
    map = rescaled((AffineMap){a[i] * map.factor, (a[i] * map.term) + b[i], map.exponent});
  return map;
}

static AffineMap compose(AffineMap earlier, AffineMap later) {
  return rescaled((AffineMap){later.factor * earlier.factor,
                              scalbln(later.factor * earlier.term, later.exponent) + later.term,
                              later.exponent + earlier.exponent});
}

/* A carry starts with its row, where y is 0, so only its term matters. */
static AffineMap scan_recurrence(const double *a, const double *b, double *out, size_t count,
                                 AffineMap carry, bool inclusive) {
  for (size_t i = 0; i < count; i++) {
    const double before = carry.term;
    carry.term = (a[i] * before) + b[i];
    out[i] = inclusive ? carry.term : before;
  }
  return carry;
}

static Partial combine(cb_op op, Partial earlier, Partial later) {
  switch (op) {
  case CB_VARIANCE: return (Partial){.moments = combine_moments(earlier.moments, later.moments)};
  case CB_LOGSUMEXP:
    return (Partial){.exponentials =
                         combine_exponentials(earlier.exponentials, later.exponentials)};
  case CB_RECURRENCE: return (Partial){.map = compose(earlier.map, later.map)};
  default: return (Partial){.real = earlier.real + later.real};
  }
}

static Partial reduce(const cb_problem *problem, const void *in, size_t count, uint64_t position,
                      uint32_t weight) {
  (void)position, (void)weight;
  const double *a = in, *b = a + count;
  switch (problem->op) {
  case CB_VARIANCE: return (Partial){.moments = moments_of(a, count)};
  case CB_LOGSUMEXP: return (Partial){.exponentials = exponentials_of(a, count)};
  case CB_RECURRENCE: return (Partial){.map = map_of(a, b, count)};
  default: return (Partial){.real = dot(a, b, count)};
  }
}

static void scan(const cb_problem *problem, const void *in, void *out, size_t count,
                 Partial *carry) {
  const double *a = in, *b = a + count;
  const bool inclusive = problem->algo == CB_INCLUSIVE_SCAN;
  if (problem->op == CB_RECURRENCE)
    carry->map = scan_recurrence(a, b, out, count, carry->map, inclusive);
  else
    carry->exponentials = scan_logsumexp(a, out, count, carry->exponentials, inclusive);
}

static double result_of(cb_op op, Partial row) {
  switch (op) {
  case CB_VARIANCE:
    return row.moments.count ? row.moments.squared_deviations / row.moments.count : NAN;
  case CB_LOGSUMEXP: return logsumexp_of(row.exponentials);
  default: return row.real;
  }
}

static void store(const cb_problem *problem, const Partial *row, void *out) {
  const cb_value result = {.real = result_of(problem->op, *row)};
  cpu_loops(cb_output_dtype(problem))->write(&result, 1, out, 1);
}

const Loops float_operator_loops = {identity, combine, reduce, scan, store};
