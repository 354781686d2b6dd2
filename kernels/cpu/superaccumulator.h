/* The true sum of as many floats as memory can hold, as one long fixed-point integer. It uses no
 * floating-point instruction, so no rounding mode or flush to zero can change a result. */
#pragma once

#include "strategy.h"

enum { LIMB_BITS = 56, LIMB_COUNT = 41 }; /* a double's range, 64 bits above, a limb at each end */

/* All zero is the sum of no terms. */
typedef struct {
  int64_t limbs[LIMB_COUNT]; /* signed digits, the least first */
  uint64_t in_use;           /* a bit for each limb that is not zero */
  unsigned seen;             /* what the limbs cannot hold: infinities, NaN and a zero's sign */
} Superaccumulator;

void add_terms(Superaccumulator *sum, cb_dtype dtype, const void *terms, uint64_t count);

void add_sum(Superaccumulator *sum, const Superaccumulator *other);

/* Writes one element: the sum, rounded to nearest even. `dtype` must hold each of its terms. */
void store_rounded(const Superaccumulator *sum, cb_dtype dtype, void *out);

/* Adds the terms, and writes the rounded sum after or before each. `out` may be `terms`. */
void scan_terms(Superaccumulator *sum, cb_dtype dtype, bool inclusive, const void *terms, void *out,
                uint64_t count);
