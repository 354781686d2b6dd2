/* Arithmetic on pairs of doubles, whose sum holds a number to about 100 bits. */
#pragma once

#include "harness/numbers.h"

typedef struct {
  double high, low;
} DoubleDouble;

CB_INLINE DoubleDouble pair_of(double value) {
  const DoubleDouble pair = {value, 0};
  return pair;
}

CB_INLINE double value_of(DoubleDouble pair) { return pair.high + pair.low; }

CB_INLINE DoubleDouble negated(DoubleDouble pair) {
  const DoubleDouble opposite = {-pair.high, -pair.low};
  return opposite;
}

/* Knuth's two-sum recovers exactly what the addition rounded away. */
CB_INLINE DoubleDouble add_pairs(DoubleDouble left, DoubleDouble right) {
  const double sum = left.high + right.high;
  const double taken = sum - left.high;
  const double lost = (left.high - (sum - taken)) + (right.high - taken);
  const DoubleDouble pair = {sum, is_finite(sum) ? left.low + (right.low + lost) : 0};
  return pair;
}

/* Moves all that it can into `high`, which sums that cancel leave too small. */
CB_INLINE DoubleDouble normalised(DoubleDouble pair) {
  return add_pairs(pair_of(pair.high), pair_of(pair.low));
}

CB_INLINE DoubleDouble multiply_pairs(DoubleDouble left, DoubleDouble right) {
#ifdef __CUDA_ARCH__
  /* nvcc would fuse a plain product with the next addition, and `lost` would then count twice. */
  const double product = __dmul_rn(left.high, right.high);
#else
  const double product = left.high * right.high;
#endif
  const double lost = fma(left.high, right.high, -product);
  const double rest = (left.high * right.low) + (left.low * value_of(right));
  const DoubleDouble pair = {product, is_finite(product) ? lost + rest : 0};
  return pair;
}

CB_INLINE DoubleDouble divide_pairs(DoubleDouble dividend, DoubleDouble divisor) {
  const double first = value_of(dividend) / value_of(divisor);
  const DoubleDouble rest = add_pairs(dividend, multiply_pairs(pair_of(-first), divisor));
  const DoubleDouble pair = {first, is_finite(first) ? value_of(rest) / value_of(divisor) : 0};
  return pair;
}
