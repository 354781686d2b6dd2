// An exact sum that one thread keeps in shared memory. It adds an item or rounds itself in a few
// steps, whatever the data.
//
// Its limbs are signed and smaller than 3/4 of their radix. So the highest one that is not zero
// gives the sign, and a change of sign borrows nothing. A limb that carries falls to 1/2 of the
// radix or less, so it cannot carry again soon.
#pragma once

#include "coopbench/exact/format.cuh"

namespace coopbench::exact {

// What is left of a limb once it has carried, and the carry.
inline __device__ int64_t remainder_of(int64_t limb) { return static_cast<int32_t>(limb); }
inline __device__ int64_t carry_of(int64_t limb) {
  return (limb - remainder_of(limb)) >> LIMB_BITS;
}

// Thread i gets word i of a sum, once all its limbs have carried at the same time. Limbs below 2^61
// then fit a LongSum.
template <class T> __device__ int64_t carried_word(const int64_t *words) {
  const unsigned i = threadIdx.x;
  return i < Limbs<T>::WORDS ? remainder_of(words[i]) + (i > 0 ? carry_of(words[i - 1]) : 0) : 0;
}

// An item as the limb where it starts, what it adds to that one, and what to those above.
struct PlacedTerm {
  int limb;
  int64_t low, rest;

  __device__ explicit PlacedTerm(Term term)
      : limb(term.position / LIMB_BITS),
        low(static_cast<uint32_t>(term.significand) << term.position % LIMB_BITS),
        rest(term.significand >> (LIMB_BITS - (term.position % LIMB_BITS))) {}
};

template <class T> __device__ unsigned marks_of(T item) {
  Extremes<T> extremes;
  extremes.add(item);
  return extremes.marks();
}

// The words of a sum whose limbs have not carried. They lie STRIDE apart.
template <class T, int STRIDE = 1> struct LooseSum {
  static constexpr int LIMBS = Limbs<T>::COUNT;
  int64_t *words;

  __device__ int64_t &operator[](int i) const { return words[i * STRIDE]; }

  __device__ void clear_limbs() const {
#pragma unroll
    for (int i = 0; i < LIMBS; i++) (*this)[i] = 0;
  }

  // Sets it to the sum of fewer than 2^30 items.
  __device__ void assign(const T *items, unsigned count) const {
    clear_limbs();
    Extremes<T> extremes;
    for (unsigned i = 0; i < count; i++) {
      const T item = items[i];
      extremes.add(item);
      const PlacedTerm term(term_of(item));
      (*this)[term.limb] += term.low;
      (*this)[term.limb + 1] += remainder_of(term.rest);
      if (sizeof(T) == 8) (*this)[term.limb + 2] += carry_of(term.rest);
    }
    for (int mark = 0; mark < MARKS; mark++) (*this)[LIMBS + mark] = extremes.marks() >> mark & 1;
  }
};

template <class T, int STRIDE = 1> class LongSum {
  static constexpr int LIMBS = Limbs<T>::COUNT, ORIGIN = Limbs<T>::ORIGIN;
  using Mask = std::conditional_t<LIMBS <= 32, uint32_t, uint64_t>;
  // The lowest limbs of an f64 do not fit the mask, and are searched.
  static constexpr int UNMASKED = LIMBS <= 64 ? 0 : LIMBS - 64;

public:
  __device__ explicit LongSum(LooseSum<T, STRIDE> loose) : LongSum(loose, 0) {
    int64_t carry = 0;
#pragma unroll(sizeof(T) == 8 ? 4 : LIMBS)
    for (int i = 0; i < LIMBS; i++)
      if (sizeof(T) < 8 || limbs[i] || carry) carry = add_to_limb(i, carry);
  }

  // From limbs that have carried. A whole warp calls it, and each lane gets the same sum.
  static __device__ LongSum of_carried(LooseSum<T, STRIDE> carried) {
    Mask nonzero = 0;
#pragma unroll
    for (int first = UNMASKED; first < LIMBS; first += WARP_THREADS) {
      const int i = first + static_cast<int>(lane_id());
      nonzero |= Mask{__ballot_sync(ALL_LANES, i < LIMBS && carried[i] != 0)} << (first - UNMASKED);
    }
    return {carried, nonzero};
  }

  __device__ void clear() {
    limbs.clear_limbs();
    nonzero = 0;
    marks = 0;
  }

  __device__ void add(T item) {
    marks |= marks_of(item);
    const PlacedTerm term(term_of(item));
    int64_t rest = add_to_limb(term.limb + 1, term.rest + add_to_limb(term.limb, term.low));
#pragma unroll 1
    for (int i = term.limb + 2; rest != 0; i++) rest = add_to_limb(i, rest);
  }

  __device__ bool is_finite() const { return !(marks & NOT_FINITE); }
  __device__ bool is_minus_zero() const { return marks == 0 && highest() < 0; }

  // The sum is smaller than 2 to this power.
  __device__ int exponent_above() const {
    const int top = highest();
    return top < 0 ? ORIGIN : ORIGIN + (top * LIMB_BITS) + 64 - __clzll(llabs(limbs[top]));
  }

  // In units of 2^exponent, which must be at least 2^ORIGIN and leave a number that fits.
  __device__ Bounds<Int128> in_units(int exponent) const {
    return above<sizeof(T) == 8 ? 5 : 3>((exponent - ORIGIN) / LIMB_BITS,
                                         (exponent - ORIGIN) % LIMB_BITS);
  }

  template <class Result> __device__ Result round() const {
    using F = Format<Result>;
    if ((marks & NOT_FINITE) == NOT_FINITE) return F::from_bits(F::QUIET_NAN);
    if (!is_finite()) return F::from_bits(F::INFINITE | (marks & MINUS_INFINITY ? F::SIGN : 0));
    const int top = highest();
    if (top < 0) return F::from_bits(marks & NOT_MINUS_ZERO ? 0 : F::SIGN);
    const int first = max(top - 2, 0); // three limbs hold at least 62 bits
    const auto [floor, slack] = above<3>(first, 0);
    return round_to<Result>((2 * floor) + slack, ORIGIN + (first * LIMB_BITS) - 1);
  }

private:
  __device__ LongSum(LooseSum<T, STRIDE> words, Mask nonzero) : limbs(words), nonzero(nonzero) {
    for (int mark = 0; mark < MARKS; mark++) marks |= unsigned{words[LIMBS + mark] > 0} << mark;
  }

  // Returns the carry.
  __device__ int64_t add_to_limb(int i, int64_t addend) {
    constexpr int64_t LIMIT = int64_t{3} << (LIMB_BITS - 2);
    const int64_t sum = limbs[i] + addend;
    const bool carries = static_cast<uint64_t>(sum + LIMIT) > 2 * LIMIT;
    limbs[i] = carries ? remainder_of(sum) : sum;
    const Mask bit = i < UNMASKED ? 0 : Mask{1} << (i - UNMASKED);
    nonzero = static_cast<uint32_t>(sum) ? nonzero | bit : nonzero & ~bit;
    return carries ? carry_of(sum) : 0;
  }

  // The highest limb before `end` that is not zero, or -1. `masked` has no bit from `end` on.
  __device__ int highest_of(Mask masked, int end) const {
    if (masked) return UNMASKED + (sizeof masked == 4 ? 31 - __clz(masked) : 63 - __clzll(masked));
    int i = min(end, UNMASKED) - 1;
#pragma unroll 1
    while (UNMASKED && i >= 0 && limbs[i] == 0) i--;
    return i;
  }
  __device__ int highest() const { return highest_of(nonzero, LIMBS); }

  // In units of bit `shift` of limb `first`, if the sum ends within COUNT limbs of there. The slack
  // is 1 if it has a fraction, and otherwise 0.
  template <int COUNT> __device__ Bounds<Int128> above(int first, int shift) const {
    constexpr Int128 RADIX = Int128{1} << LIMB_BITS;
    Int128 floor = 0;
#pragma unroll
    for (int i = COUNT - 1; i > 0; i--)
      floor = (floor * RADIX) + (first + i < LIMBS ? limbs[first + i] : 0);
    const int64_t last = limbs[first];
    floor = (floor * (RADIX >> shift)) + (last >> shift);
    if (last & ((int64_t{1} << shift) - 1)) return {floor, 1};
    const int next = highest_of(nonzero & ((Mask{1} << max(first - UNMASKED, 0)) - 1), first);
    return {floor - (next >= 0 && limbs[next] < 0), next >= 0};
  }

  LooseSum<T, STRIDE> limbs;
  Mask nonzero;
  unsigned marks = 0;
};

} // namespace coopbench::exact
