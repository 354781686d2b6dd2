/* f16 and bf16 in software, as bit patterns. Narrowing rounds to nearest, ties to even. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef union {
  float value;
  uint32_t bits;
} FloatBits;

/* Moved into place, an f16 reads as a float that is too small by the difference of the biases. */
static inline float f16_to_float(uint16_t half) {
  const uint32_t magnitude = half & 0x7FFFU;
  FloatBits wide = {.bits = magnitude << 13};
  wide.value *= 0x1p112F;
  wide.bits |= (magnitude >= 0x7C00U ? 0x7F800000U : 0) | ((half & 0x8000U) << 16);
  return wide.value;
}

static inline uint16_t float_to_f16(float value) {
  const uint32_t sign = ((FloatBits){value}.bits >> 16) & 0x8000U;
  const FloatBits magnitude = {fabsf(value)};
  if (isnan(value)) return sign | 0x7E00U;
  if (magnitude.value >= 65520.0F) return sign | 0x7C00U;
  /* Next to 0.5, floats are as far apart as subnormal f16s, so the addition rounds for us. */
  if (magnitude.value < 0x1p-14F) return sign | ((FloatBits){magnitude.value + 0.5F}.bits & 0x7FFU);
  const uint32_t rebiased = magnitude.bits - (112U << 23);
  return sign | ((rebiased + 0xFFFU + ((rebiased >> 13) & 1)) >> 13);
}

static inline float bf16_to_float(uint16_t half) {
  return (FloatBits){.bits = (uint32_t)half << 16}.value;
}

static inline uint16_t float_to_bf16(float value) {
  const uint32_t bits = (FloatBits){value}.bits;
  if (isnan(value)) return (bits >> 16) | 0x40U;
  return (bits + 0x7FFFU + ((bits >> 16) & 1)) >> 16;
}
