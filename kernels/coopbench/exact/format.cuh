// The four float types as exact sums see them: an item is an integer times a power of two, and a
// sum is one long integer. Nothing here or in this folder does arithmetic in doubles.
#pragma once

#include "coopbench/builtin_ops.cuh"

namespace coopbench::exact {

using Int128 = __int128_t;

// Every kernel has blocks of this size.
constexpr int BLOCK = SMALL_BLOCK;

// A long integer's limbs lie this many bits apart. Each is a signed 64-bit word, so sums add limb
// by limb, in any order, and carries can wait.
constexpr int LIMB_BITS = 32;

// What a sum must know of its terms beside their finite values. A NaN counts as both infinities.
// Negative terms need not set the last mark, since only a positive one can bring the sum to zero.
enum Mark : unsigned { PLUS_INFINITY = 1, MINUS_INFINITY = 2, NOT_MINUS_ZERO = 4 };
constexpr unsigned NOT_FINITE = PLUS_INFINITY | MINUS_INFINITY;
constexpr int MARKS = 3;

template <class T> struct Format {
  static constexpr int WIDTH = 8 * sizeof(T);
  static constexpr int PRECISION = WIDTH == 64                 ? 53
                                   : WIDTH == 32               ? 24
                                   : std::is_same_v<T, __half> ? 11
                                                               : 8;
  static constexpr int BIAS = (1 << (WIDTH - PRECISION - 1)) - 1;
  static constexpr uint64_t SIGN = uint64_t{1} << (WIDTH - 1);
  static constexpr uint64_t INFINITE = uint64_t{(2 * BIAS) + 1} << (PRECISION - 1);
  static constexpr uint64_t QUIET_NAN = INFINITE | uint64_t{1} << (PRECISION - 2);

  static __device__ T from_bits(uint64_t bits) { return bit_cast<T>(static_cast<Bits<T>>(bits)); }
};

// The long integer that holds any sum of T. Items of 16 bits are widened to f32 first.
template <class T> struct Limbs {
  static constexpr int BIAS = Format<Widened<T>>::BIAS;
  // The exponent of bit 0. An item's last place is then the bit that its biased exponent names.
  static constexpr int ORIGIN = 1 - BIAS - Format<T>::PRECISION;
  // With room for 2^64 of the largest item.
  static constexpr int COUNT = ((2 * BIAS) + Format<T>::PRECISION + 64 + LIMB_BITS) / LIMB_BITS;
  // In memory, a word for each mark follows the limbs. It is positive if any term had the mark.
  static constexpr int WORDS = COUNT + MARKS;
};

// With a shift in place of the intrinsic, rows of bf16 sum up to 2.5% faster on H100.
template <class T> __device__ Widened<T> widen(T item) {
  if constexpr (std::is_same_v<T, __nv_bfloat16>)
    return __uint_as_float(uint32_t{bit_cast<uint16_t>(item)} << 16);
  else
    return convert<Widened<T>>(item);
}

// -0 changes no sum, not even its sign.
template <class T> __device__ T minus_zero() { return Format<T>::from_bits(Format<T>::SIGN); }
template <class T> __device__ bool is_minus_zero(T item) {
  return bit_cast<Bits<T>>(item) == Format<T>::SIGN;
}

// A finite item is significand * 2^(ORIGIN + position).
struct Term {
  int64_t significand;
  int position;
};

template <class T> __device__ Term term_of(T item) {
  using Wide = Format<Widened<T>>;
  using Word = Bits<Widened<T>>;
  auto bits = bit_cast<Word>(widen(item));
#if __CUDA_ARCH__ >= 1000
  if constexpr (sizeof(T) == 8) asm("" : "+l"(bits)); // or the size becomes a double's abs
#endif
  const Word size = bits & (Wide::SIGN - 1);
  const int position = max(static_cast<int>(size >> (Wide::PRECISION - 1)), 1);
  const int64_t magnitude = (size - (static_cast<Word>(position - 1) << (Wide::PRECISION - 1))) >>
                            (Wide::PRECISION - Format<T>::PRECISION);
  return {bits == size ? magnitude : -magnitude, position};
}

// The last bit tells whether any later one is set, which keeps a NaN apart from an infinity.
template <class T> __device__ uint32_t leading_bits(T item) {
  const uint64_t bits = bit_cast<Bits<Widened<T>>>(widen(item));
  return sizeof(T) == 8 ? bits >> 32 | (static_cast<uint32_t>(bits) != 0) : bits;
}

// The largest positive and negative items so far, which give their marks.
template <class T> class Extremes {
  static constexpr int32_t INFINITE = Format<Widened<T>>::INFINITE >> (sizeof(T) == 8 ? 32 : 0);

public:
  __device__ void add(T item) {
    const uint32_t leading = leading_bits(item);
    positive = max(positive, static_cast<int32_t>(leading));
    negative = max(negative, leading);
  }

  __device__ unsigned marks() const {
    if (max(positive, negative_size()) > INFINITE) return NOT_FINITE;
    return (positive == INFINITE ? PLUS_INFINITY : 0) |
           (negative_size() == INFINITE ? MINUS_INFINITY : 0) |
           (positive >= 0 ? NOT_MINUS_ZERO : 0);
  }

private:
  __device__ int32_t negative_size() const { return static_cast<int32_t>(negative ^ 1U << 31); }

  int32_t positive = -1;
  uint32_t negative = 1U << 31;
};

// A number in some unit, which lies from `floor` to `floor + slack`.
template <class Integer> struct Bounds {
  Integer floor;
  uint32_t slack;

  __device__ Bounds operator+(const Bounds &other) const {
    return {floor + other.floor, slack + other.slack};
  }
};

// Rounds value * 2^exponent to nearest even. A subnormal result must be exact, as a sum's is.
template <class T> __device__ T round_to(Int128 value, int exponent) {
  using F = Format<T>;
  if (value == 0) return F::from_bits(0);
  __uint128_t size = value < 0 ? -value : value;
  const auto high = static_cast<int64_t>(size >> 64);
  const int zeros = high ? __clzll(high) : 64 + __clzll(static_cast<int64_t>(size));
  size <<= zeros;
  const int biased = exponent + 127 - zeros + F::BIAS;
  const uint64_t leading =
      (static_cast<uint64_t>(size >> 64) | (static_cast<uint64_t>(size) != 0)) >>
      min(max(1 - biased, 0), 63);
  const uint64_t kept = leading >> (64 - F::PRECISION);
  const bool rounds_up = (leading << F::PRECISION | (kept & 1)) > uint64_t{1} << 63;
  // The leading bit adds one to the exponent, and so does a carry out of the significand.
  const uint64_t bits = (uint64_t(max(biased - 1, 0)) << (F::PRECISION - 1)) + kept + rounds_up;
  return F::from_bits((biased > 2 * F::BIAS ? F::INFINITE : bits) | (value < 0 ? F::SIGN : 0));
}

} // namespace coopbench::exact
