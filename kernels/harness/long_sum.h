/* The true sum of floats, as one long fixed-point integer, and its one rounding.
 *
 * The integer is in two's complement, and counts the least subnormal of the output type. It has
 * room for 2^64 terms of any size. */
#pragma once

#include "harness/rows.h"

enum { F64_WORDS = 34, NARROW_WORDS = 6 };

enum {
  SEEN_NAN = 1,
  SEEN_INFINITY = 2,
  SEEN_MINUS_INFINITY = 4,
  SEEN_MINUS_ZERO = 8,
  SEEN_OTHER = 16
};

typedef struct {
  uint64_t seen;             /* the kinds of term */
  uint64_t words[F64_WORDS]; /* the lowest first */
} LongSum;

CB_INLINE int words_for(cb_dtype output) { return output == CB_F64 ? F64_WORDS : NARROW_WORDS; }

/* What an output type uses of a LongSum. A stored one has no more. */
CB_INLINE size_t long_sum_bytes(cb_dtype output) {
  return offsetof(LongSum, words) + (words_for(output) * sizeof(uint64_t));
}

CB_INLINE int mantissa_bits(cb_dtype dtype) {
  return dtype == CB_F64 ? 52 : dtype == CB_F32 ? 23 : dtype == CB_F16 ? 10 : 7;
}

/* The least subnormal is 2 to this power. */
CB_INLINE int least_exponent(cb_dtype dtype) {
  return dtype == CB_F64 ? -1074 : dtype == CB_F32 ? -149 : dtype == CB_F16 ? -24 : -133;
}

/* Of a word that is not 0. */
CB_INLINE int highest_bit(uint64_t word) {
#ifdef __CUDA_ARCH__
  return 63 - __clzll((long long)word);
#else
  return 63 - __builtin_clzll(word);
#endif
}

CB_INLINE void clear_sum(LongSum *sum, cb_dtype output) {
  sum->seen = 0;
  KEEP_ROLLED
  for (int i = 0; i < words_for(output); i++) sum->words[i] = 0;
}

/* Adds or subtracts at one word, and carries or borrows from there up. */
CB_INLINE void add_word(LongSum *sum, cb_dtype output, unsigned at, uint64_t value,
                        bool subtracts) {
  KEEP_ROLLED
  for (; value != 0 && at < (unsigned)words_for(output); at++) {
    const uint64_t old = sum->words[at];
    sum->words[at] = subtracts ? old - value : old + value;
    value = (subtracts ? old : ~old) < value;
  }
}

CB_INLINE void add_term(LongSum *sum, cb_dtype output, uint64_t bits, cb_dtype dtype) {
  const bool negative = (bits & sign_bit(dtype)) != 0;
  const uint64_t size = bits & ~sign_bit(dtype);
  if (size >= infinity_bits(dtype)) {
    sum->seen |= is_nan_bits(bits, dtype) ? SEEN_NAN
                 : negative               ? SEEN_MINUS_INFINITY
                                          : SEEN_INFINITY;
    return;
  }
  sum->seen |= negative && size == 0 ? SEEN_MINUS_ZERO : SEEN_OTHER;
  const int field = (int)(size >> mantissa_bits(dtype));
  const uint64_t significand =
      (size & mantissa_mask(dtype)) + (field ? mantissa_mask(dtype) + 1 : 0);
  const unsigned place = (field ? field - 1 : 0) + least_exponent(dtype) - least_exponent(output);
  const unsigned word = place / 64, shift = place % 64;
  add_word(sum, output, word, significand << shift, negative);
  if (shift) add_word(sum, output, word + 1, significand >> (64 - shift), negative);
}

CB_INLINE void add_sum(LongSum *sum, cb_dtype output, const LongSum *other) {
  sum->seen |= other->seen;
  KEEP_ROLLED
  for (int i = 0; i < words_for(output); i++) add_word(sum, output, i, other->words[i], false);
}

/* A word of the sum's absolute value. `lowest` is the first word that is not 0. */
CB_INLINE uint64_t absolute_word(const LongSum *sum, bool negative, int lowest, int at) {
  const uint64_t word = sum->words[at];
  return !negative ? word : at <= lowest ? 0 - word : ~word;
}

/* The 64 bits of the absolute value from bit `place` up. */
CB_INLINE uint64_t absolute_bits(const LongSum *sum, bool negative, int lowest, int place) {
  const int word = place / 64, shift = place % 64;
  const uint64_t low = absolute_word(sum, negative, lowest, word) >> shift;
  return shift ? low | (absolute_word(sum, negative, lowest, word + 1) << (64 - shift)) : low;
}

/* The bits of the nearest value of the output type, ties to even. */
CB_INLINE uint64_t round_sum(const LongSum *sum, cb_dtype output) {
  const uint64_t infinity = infinity_bits(output), minus = sign_bit(output);
  const uint64_t specials = sum->seen & (SEEN_NAN | SEEN_INFINITY | SEEN_MINUS_INFINITY);
  if (specials == SEEN_INFINITY) return infinity;
  if (specials == SEEN_MINUS_INFINITY) return minus | infinity;
  if (specials) return quiet_nan_bits(output, 0);

  int lowest = 0, highest = words_for(output) - 1;
  const bool negative = sum->words[highest] >> 63;
  KEEP_ROLLED
  while (lowest <= highest && sum->words[lowest] == 0) lowest++;
  if (lowest > highest) return sum->seen == SEEN_MINUS_ZERO ? minus : 0;
  KEEP_ROLLED
  while (absolute_word(sum, negative, lowest, highest) == 0) highest--;
  const int top = (64 * highest) + highest_bit(absolute_word(sum, negative, lowest, highest));
  const int bottom = (64 * lowest) + highest_bit(sum->words[lowest] & (0 - sum->words[lowest]));

  const int dropped = top > mantissa_bits(output) ? top - mantissa_bits(output) : 0;
  if ((uint64_t)dropped >= infinity >> mantissa_bits(output))
    return (negative ? minus : 0) | infinity;
  const uint64_t kept = absolute_bits(sum, negative, lowest, dropped);
  const bool reaches_half = dropped > 0 && absolute_bits(sum, negative, lowest, dropped - 1) % 2;
  const bool rounds_up = reaches_half && (bottom < dropped - 1 || kept % 2);
  /* The leading bit of a normal significand adds the last 1 to the exponent, as a carry does. */
  const uint64_t size = ((uint64_t)dropped << mantissa_bits(output)) + kept + rounds_up;
  return (negative ? minus : 0) | lesser(size, infinity);
}

#define INFINITE_ULPS UINT64_MAX

/* The steps from one float to another, with none between the zeros or between NaNs. */
CB_INLINE uint64_t ulps_between(uint64_t a, uint64_t b, cb_dtype dtype) {
  if (a == b || (is_nan_bits(a, dtype) && is_nan_bits(b, dtype))) return 0;
  const uint64_t infinity = infinity_bits(dtype);
  if ((a & infinity) == infinity || (b & infinity) == infinity) return INFINITE_ULPS;
  const uint64_t from = rank_of(a, dtype, CB_MAX), to = rank_of(b, dtype, CB_MAX);
  return from > to ? from - to : to - from;
}
