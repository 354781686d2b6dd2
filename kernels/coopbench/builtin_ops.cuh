// Sum, Min and ArgMin for the number types, with every fast path that operator.cuh offers.
#pragma once

#include "coopbench/stored.cuh"
#include "coopbench/warp.cuh"

#include <cuda/std/limits>

namespace coopbench {

// Narrow types accumulate in 32 bits. Integers accumulate unsigned, so that sums wrap.
template <class T>
using Widened = std::conditional_t<std::is_integral_v<T>,
                                   std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>,
                                   std::conditional_t<sizeof(T) == 8, double, float>>;

// The integer that the atomic intrinsics take. <cuda/atomic> would add seconds to every compile.
template <class T>
using AtomicBits = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

inline __device__ void add_keeping_subnormals(float &target, float value) {
  if (value == 0) return;
  auto *word = reinterpret_cast<unsigned *>(&target);
  unsigned seen = 0;
  unsigned assumed;
  do {
    assumed = seen;
    seen = atomicCAS(word, assumed, __float_as_uint(__uint_as_float(assumed) + value));
  } while (seen != assumed);
}

// The accumulator may be the 64-bit one instead, and is also the type of a reduction's result.
template <class T, class AccumType = Widened<T>> struct Sum : Operator<T, AccumType> {
  using Accum = AccumType;
  static constexpr bool COMMUTATIVE = true;
  static constexpr bool HAS_PADDING = true;
  static constexpr bool HAS_VECTOR_REDUCE = std::is_integral_v<T> && sizeof(T) < 4;
  static constexpr bool HAS_WARP_REDUCE = std::is_same_v<Accum, uint32_t>;
  static constexpr bool HAS_ATOMIC = true;
  static constexpr bool FITS_32_REGISTERS = std::is_same_v<Accum, Widened<T>>;

  __device__ Accum identity() const { return 0; }
  __device__ Accum combine(Accum a, Accum b) const { return a + b; }
  __device__ T padding() const { return convert<T>(Widened<T>{0}); }

  __device__ Accum reduce_vector(const Vector<T> &vector) const {
#if __CUDA_ARCH__ >= 610
    // A dot product with ones adds a word's items in one instruction.
    using Word = std::conditional_t<std::is_signed_v<T>, int, unsigned>;
    const Word ones = 0x01010101;
    Word sum = 0;
    for (const Word word : vector.word)
      sum = sizeof(T) == 1 ? __dp4a(word, ones, sum) : __dp2a_lo(word, ones, sum);
    return sum;
#else
    return reduce_pairwise(*this, vector);
#endif
  }

#if __CUDA_ARCH__ >= 800
  __device__ Accum reduce_warp(Accum value) const { return __reduce_add_sync(ALL_LANES, value); }
#endif

  __device__ void combine_atomically(Accum &target, Accum value) const {
    if constexpr (std::is_same_v<Accum, float>) {
      // A float atomicAdd flushes subnormals to zero. Beside a larger value that costs less than
      // rounding does.
      if (fabsf(value) < 0x1p-100F) return add_keeping_subnormals(target, value);
    }
    using Operand = std::conditional_t<std::is_integral_v<T>, AtomicBits<Accum>, Accum>;
    atomicAdd(reinterpret_cast<Operand *>(&target), value);
  }
};

// Whether a NaN loses to every number, or beats them all as it does in NumPy.
enum class Nan { IGNORE, PROPAGATE };

// Min over unsigned integers and floats. It also serves max and signed integers, because flipping
// some bits of each item reverses or shifts their order: max(x) = -min(-x) = ~min(~x).
template <class T, Nan RULE = Nan::IGNORE> struct Min : Operator<T, Widened<T>, T> {
  static_assert(!std::is_integral_v<T> || std::is_unsigned_v<T>,
                "Min takes signed integers as unsigned ones, with their sign bits in flips");
  using Accum = Widened<T>;
  static constexpr bool COMMUTATIVE = true;
  static constexpr bool HAS_PADDING = true;
  static constexpr bool HAS_VECTOR_REDUCE = sizeof(T) < 4 || std::is_same_v<T, double>;
  static constexpr bool HAS_WARP_REDUCE = std::is_same_v<Accum, uint32_t>;
  static constexpr bool HAS_ATOMIC = RULE == Nan::IGNORE;
  static constexpr bool FITS_32_REGISTERS = RULE == Nan::IGNORE || sizeof(T) < 8;

  uint64_t flips; // the bits to flip, repeated for every item in eight bytes

  explicit Min(uint64_t flips = 0) : flips(flips) {}

  __device__ Accum identity() const {
    if constexpr (std::is_integral_v<T>)
      return cuda::std::numeric_limits<T>::max();
    else
      return cuda::std::numeric_limits<Accum>::infinity();
  }
  static __device__ bool beats(Accum a, Accum b) {
    return RULE == Nan::IGNORE ? a < b : !(a >= b) && b == b;
  }
  static __device__ bool ties(Accum a, Accum b) {
    return a == b || (RULE == Nan::PROPAGATE && a != a && b != b);
  }
  // fmin is slow for f64, so there only `b` may be a NaN to ignore: items always enter as `b`.
  __device__ Accum combine(Accum a, Accum b) const {
    if constexpr (RULE == Nan::IGNORE && !std::is_same_v<T, double>) return ::min(a, b);
#if __CUDA_ARCH__ >= 800
    if constexpr (RULE == Nan::PROPAGATE && std::is_same_v<Accum, float>) {
      asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
      return a;
    }
#endif
    return beats(b, a) ? b : a;
  }
  __device__ Accum lift(T item) const { return convert<Accum>(flip(item)); }
  __device__ T lower(Accum value) const { return flip(convert<T>(value)); }
  __device__ T finish(Accum value) const { return lower(value); }
  __device__ T padding() const { return lower(identity()); }

  __device__ Accum reduce_vector(const Vector<T> &vector) const {
    if constexpr (std::is_same_v<T, double>) {
      return combine(combine(identity(), lift(vector.item(0))), lift(vector.item(1)));
    } else {
      uint32_t pair[4];
      for (int i = 0; i < 4; i++) {
        pair[i] = vector.word[i] ^ static_cast<uint32_t>(flips);
        // Bytes have no packed min, but the lesser of two 16-bit halves has the lesser high byte.
        if constexpr (sizeof(T) == 1) pair[i] = min_pairs(pair[i], pair[i] << 8);
      }
      const uint32_t two = min_pairs(min_pairs(pair[0], pair[1]), min_pairs(pair[2], pair[3]));
      const uint32_t one = min_pairs(two, two << 16);
      return convert<Accum>(bit_cast<T>(static_cast<Bits<T>>(one >> (32 - (8 * sizeof(T))))));
    }
  }

#if __CUDA_ARCH__ >= 800
  __device__ Accum reduce_warp(Accum value) const { return __reduce_min_sync(ALL_LANES, value); }
#endif

  // The hardware has no atomic min for floats. Read as integers, those with a clear sign bit are in
  // order, and those with it set are in reverse order.
  __device__ void combine_atomically(Accum &target, Accum value) const {
    using Unsigned = AtomicBits<Accum>;
    using Signed = std::make_signed_t<Unsigned>;
    if constexpr (std::is_integral_v<T>)
      atomicMin(reinterpret_cast<Unsigned *>(&target), value);
    else if (bit_cast<Signed>(value) >= 0)
      atomicMin(reinterpret_cast<Signed *>(&target), bit_cast<Signed>(value));
    else
      atomicMax(reinterpret_cast<Unsigned *>(&target), bit_cast<Unsigned>(value));
  }

private:
  __device__ T flip(T item) const {
    return bit_cast<T>(static_cast<Bits<T>>(bit_cast<Bits<T>>(item) ^ flips));
  }

  static __device__ uint32_t min_pairs(uint32_t a, uint32_t b) {
    if constexpr (std::is_integral_v<T>) {
      return __vminu2(a, b);
    } else {
      using Halves = std::conditional_t<std::is_same_v<T, __half>, __half2, __nv_bfloat162>;
      const auto x = bit_cast<Halves>(a);
      const auto y = bit_cast<Halves>(b);
      if constexpr (RULE == Nan::IGNORE) return bit_cast<uint32_t>(__hmin2(x, y));
#if __CUDA_ARCH__ >= 800
      return bit_cast<uint32_t>(__hmin2_nan(x, y));
#else
      const auto least = [](T p, T q) {
        return beats(convert<float>(q), convert<float>(p)) ? q : p;
      };
      return bit_cast<uint32_t>(Halves(least(x.x, y.x), least(x.y, y.y)));
#endif
    }
  }
};

// The index is split so that a 32-bit key makes three words to shuffle, not four.
template <class Key> struct KeyAndIndex {
  Key key;
  uint32_t index_low, index_high;

  static __device__ KeyAndIndex at(Key key, uint64_t index) {
    return {key, static_cast<uint32_t>(index), static_cast<uint32_t>(index >> 32)};
  }
  __device__ uint64_t index() const { return index_low | uint64_t{index_high} << 32; }
};

// Where the minimum first occurs. If nothing beats the identity, that is index 0.
template <class T, Nan RULE = Nan::IGNORE>
struct ArgMin : Operator<T, KeyAndIndex<Widened<T>>, int64_t> {
  using Key = Widened<T>;
  using Accum = KeyAndIndex<Key>;
  static constexpr bool COMMUTATIVE = true;
  static constexpr bool HAS_PADDING = true;
  static constexpr bool HAS_WARP_REDUCE = true;
  static constexpr bool HAS_REDUCER = true;

  Min<T, RULE> keys;

  explicit ArgMin(uint64_t flips = 0) : keys(flips) {}

  __device__ Accum identity() const { return Accum::at(keys.identity(), 0); }
  __device__ Accum combine(Accum a, Accum b) const {
    return keys.beats(b.key, a.key) || (keys.ties(b.key, a.key) && b.index() < a.index()) ? b : a;
  }
  __device__ int64_t finish(Accum value) const { return static_cast<int64_t>(value.index()); }
  __device__ T padding() const { return keys.padding(); }

#if __CUDA_ARCH__ >= 800
  // The least key, then the least index among the lanes that hold it, high word first.
  __device__ Accum reduce_warp(Accum value) const {
    const Key key = warp_reduce(keys, value.key);
    const bool holds = keys.ties(value.key, key);
    const uint32_t high = __reduce_min_sync(ALL_LANES, holds ? value.index_high : UINT32_MAX);
    const bool leads = holds && value.index_high == high;
    return {key, __reduce_min_sync(ALL_LANES, leads ? value.index_low : UINT32_MAX), high};
  }
#endif

  // Tracking an index for each item would cost more than the loads do. This keeps the best vector
  // instead, which few batches change, and looks inside it once.
  struct Reducer {
    const ArgMin &op;
    Key best = op.keys.identity();
    Vector<T> best_vector = repeat(op.padding());
    unsigned best_number = 0, seen = 0; // counted in this thread's vectors

    static __device__ Accum lift(const ArgMin &op, T item, uint64_t index) {
      return Accum::at(op.keys.lift(item), index);
    }

    static __device__ Accum renumber(const ArgMin &op, Accum value, int64_t by) {
      return Accum::at(value.key, value.key == op.keys.identity() ? 0 : value.index() + by);
    }

    template <class IsInside> __device__ void add(const Batch<T> &batch, IsInside) {
      Key keys[THREAD_VECTORS];
      Key least = best;
#pragma unroll
      for (int k = 0; k < THREAD_VECTORS; k++) {
        keys[k] = vector_reduce(op.keys, batch[k]);
        least = op.keys.combine(least, keys[k]);
      }
      if (op.keys.beats(least, best)) {
        best = least;
#pragma unroll
        for (int k = THREAD_VECTORS - 1; k >= 0; k--) {
          if (!op.keys.ties(keys[k], best)) continue;
          best_vector = batch[k];
          best_number = seen + k;
        }
      }
      seen += THREAD_VECTORS;
    }

    template <class StartOf> __device__ Accum result(StartOf start_of) const {
      unsigned place = 0;
#pragma unroll
      for (int i = Vector<T>::ITEMS - 1; i >= 0; i--)
        if (op.keys.ties(op.keys.lift(best_vector.item(i)), best)) place = i;
      return Accum::at(best, best == op.keys.identity() ? 0 : start_of(best_number) + place);
    }
  };
};

} // namespace coopbench
