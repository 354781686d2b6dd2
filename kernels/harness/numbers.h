/* Elements of any dtype as raw bits. Like the rest of the harness, this is C that also compiles
 * for the GPU, and it shares nothing with the strategies that it checks. */
#pragma once

#include "strategy.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The SplitMix64 generator's output at `index`. */
CB_INLINE uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + ((index + 1) * 0x9E3779B97F4A7C15ULL);
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31);
}

CB_INLINE uint64_t lesser(uint64_t a, uint64_t b) { return a < b ? a : b; }
CB_INLINE uint64_t groups_of(uint64_t size, uint64_t count) { return (count + size - 1) / size; }

CB_INLINE uint64_t load_bits(const void *array, uint64_t index, cb_dtype dtype) {
  switch (cb_dtype_size(dtype)) {
  case 1: return ((const uint8_t *)array)[index];
  case 2: return ((const uint16_t *)array)[index];
  case 4: return ((const uint32_t *)array)[index];
  default: return ((const uint64_t *)array)[index];
  }
}

CB_INLINE void store_bits(void *array, uint64_t index, cb_dtype dtype, uint64_t bits) {
  switch (cb_dtype_size(dtype)) {
  case 1: ((uint8_t *)array)[index] = (uint8_t)bits; break;
  case 2: ((uint16_t *)array)[index] = (uint16_t)bits; break;
  case 4: ((uint32_t *)array)[index] = (uint32_t)bits; break;
  default: ((uint64_t *)array)[index] = bits;
  }
}

CB_INLINE uint64_t sign_bit(cb_dtype dtype) { return 1ULL << ((8 * cb_dtype_size(dtype)) - 1); }
CB_INLINE uint64_t all_bits(cb_dtype dtype) {
  return dtype == CB_BOOL ? 1 : (2 * sign_bit(dtype)) - 1;
}

CB_INLINE bool is_signed_integer(cb_dtype dtype) {
  return dtype == CB_I8 || dtype == CB_I16 || dtype == CB_I32 || dtype == CB_I64;
}

/* An integer, extended to 64 bits. */
CB_INLINE uint64_t extend(uint64_t bits, cb_dtype dtype) {
  return is_signed_integer(dtype) ? (bits ^ sign_bit(dtype)) - sign_bit(dtype) : bits;
}

CB_INLINE uint64_t infinity_bits(cb_dtype dtype) {
  switch (dtype) {
  case CB_F16: return 0x7C00;
  case CB_BF16: return 0x7F80;
  case CB_F32: return 0x7F800000;
  default: return 0x7FF0000000000000;
  }
}

CB_INLINE uint64_t mantissa_mask(cb_dtype dtype) {
  return sign_bit(dtype) - 1 - infinity_bits(dtype);
}

CB_INLINE bool is_nan_bits(uint64_t bits, cb_dtype dtype) {
  return cb_dtype_is_float(dtype) && (bits & ~sign_bit(dtype)) > infinity_bits(dtype);
}

/* Of either sign. */
CB_INLINE uint64_t quiet_nan_bits(cb_dtype dtype, uint64_t random) {
  return infinity_bits(dtype) | (infinity_bits(dtype) >> 1) | (random & sign_bit(dtype));
}

CB_INLINE bool is_finite(double value) { return fabs(value) <= DBL_MAX; }

CB_INLINE double double_from_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

CB_INLINE uint64_t bits_of_double(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

CB_INLINE float float_from_bits(uint64_t bits) {
  const uint32_t word = (uint32_t)bits;
  float value;
  memcpy(&value, &word, sizeof value);
  return value;
}

CB_INLINE uint32_t bits_of_float(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/* An f16 is an f32 with 13 fewer mantissa bits and an exponent bias that is smaller by 112. */
CB_INLINE double decode_float(uint64_t bits, cb_dtype dtype) {
  if (dtype == CB_F32) return float_from_bits(bits);
  if (dtype == CB_F64) return double_from_bits(bits);
  if (dtype == CB_BF16) return float_from_bits(bits << 16);
  const uint64_t moved = ((bits & 0x8000) << 16) | ((bits & 0x7FFF) << 13);
  if ((bits & 0x7C00) == 0x7C00) return float_from_bits(moved | 0x7F800000);
  return float_from_bits(moved) * 0x1p112;
}

/* For values within the dtype's range. The 16-bit types truncate. */
CB_INLINE uint64_t encode_float(double value, cb_dtype dtype) {
  if (dtype == CB_F32) return bits_of_float((float)value);
  if (dtype == CB_F64) return bits_of_double(value);
  if (dtype == CB_BF16) return bits_of_float((float)value) >> 16;
  const uint32_t moved = bits_of_float((float)(value * 0x1p-112));
  return ((moved >> 16) & 0x8000) | ((moved >> 13) & 0x7FFF);
}

/* The nearest value of a float dtype, ties to even. */
CB_INLINE double round_to(double value, cb_dtype dtype) {
  if (dtype == CB_F32) return (float)value;
  if (dtype == CB_F64 || !is_finite(value)) return value;
  const bool f16 = dtype == CB_F16;
  const double binade = double_from_bits(bits_of_double(value) & infinity_bits(CB_F64));
  const double normal = fmin(fmax(binade, f16 ? 0x1p-14 : 0x1p-126), 0x1p128);
  /* Adding a number whose last place is the dtype's makes the hardware round there. */
  const double shifter = normal * (f16 ? 0x1.8p42 : 0x1.8p45);
  const double rounded = (value + shifter) - shifter;
  return fabs(rounded) >= (f16 ? 0x1p16 : 0x1p128) ? copysign(HUGE_VAL, value) : rounded;
}

/* Ranks put every dtype in one order for min and max alike: 0 is the identity, which a NaN also
 * gets, and the higher rank wins. The two zeros share a rank. */
CB_INLINE uint64_t top_rank(cb_dtype dtype) {
  return cb_dtype_is_float(dtype) ? 2 * infinity_bits(dtype) : all_bits(dtype);
}

CB_INLINE bool seeks_least(cb_op op) { return op == CB_MIN || op == CB_ARGMIN; }

CB_INLINE uint64_t rank_of(uint64_t bits, cb_dtype dtype, cb_op op) {
  const uint64_t sign = sign_bit(dtype);
  uint64_t order = is_signed_integer(dtype) ? bits ^ sign : bits;
  if (cb_dtype_is_float(dtype)) {
    if (is_nan_bits(bits, dtype)) return 0;
    order = bits & sign ? infinity_bits(dtype) - (bits ^ sign) : infinity_bits(dtype) + bits;
  }
  return seeks_least(op) ? top_rank(dtype) - order : order;
}

CB_INLINE uint64_t bits_of_rank(uint64_t rank, cb_dtype dtype, cb_op op) {
  const uint64_t order = seeks_least(op) ? top_rank(dtype) - rank : rank;
  if (!cb_dtype_is_float(dtype)) return is_signed_integer(dtype) ? order ^ sign_bit(dtype) : order;
  const uint64_t zero = infinity_bits(dtype);
  return order >= zero ? order - zero : (zero - order) | sign_bit(dtype);
}
