/* Arithmetic on pairs of doubles, whose sum holds a number to about 100 bits. */
#pragma once

#include "harness/numbers.h"

typedef struct {
  double high, low;
} Pair;

CB_INLINE Pair pair_of(double value) {
  const Pair pair = {value, 0};
  return pair;
}

CB_INLINE double value_of(Pair pair) { return pair.high + pair.low; }

CB_INLINE Pair negated(Pair pair) {
  const Pair opposite = {-pair.high, -pair.low};
  return opposite;
}

/* Knuth's two-sum recovers exactly what the addition rounded away. */
CB_INLINE Pair add_pairs(Pair left, Pair right) {
  const double sum = left.high + right.high;
  const double taken = sum - left.high;
  const double lost = (left.high - (sum - taken)) + (right.high - taken);
  const Pair pair = {sum, is_finite(sum) ? left.low + (right.low + lost) : 0};
  return pair;
}

/* Moves all that it can into `high`, which sums that cancel leave too small. */
CB_INLINE Pair normalised(Pair pair) { return add_pairs(pair_of(pair.high), pair_of(pair.low)); }

CB_INLINE Pair multiply_pairs(Pair left, Pair right) {
#ifdef __CUDA_ARCH__
  /* nvcc would fuse a plain product with the next addition, and `lost` would then count twice. */
  const double product = __dmul_rn(left.high, right.high);
#else
  const double product = left.high * right.high;
#endif
  const double lost = fma(left.high, right.high, -product);
  const double rest = (left.high * right.low) + (left.low * value_of(right));
  const Pair pair = {product, is_finite(product) ? lost + rest : 0};
  return pair;
}

CB_INLINE Pair divide_pairs(Pair dividend, Pair divisor) {
  const double first = value_of(dividend) / value_of(divisor);
  const Pair rest = add_pairs(dividend, multiply_pairs(pair_of(-first), divisor));
  const Pair pair = {first, is_finite(first) ? value_of(rest) / value_of(divisor) : 0};
  return pair;
}
