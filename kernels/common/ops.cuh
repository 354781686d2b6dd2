// The operators. Each turns Items into a wider Value (lift), joins Values (combine), and turns a
// Value back into a scan's Item (lower) or a reduction's Result (finish). `fold` does a whole
// vector at once, with packed instructions where the type is narrow.
#pragma once

#include "common/vector.cuh"

#include <cuda/std/limits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace coopbench {

template <class T>
using Widened = std::conditional_t<std::is_integral_v<T>,
                                   std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>,
                                   std::conditional_t<sizeof(T) == 8, double, float>>;

// Combines a vector's items pairwise, which is shorter and rounds less than a chain.
template <int FIRST, int COUNT, class Op>
__device__ typename Op::Value fold_pairwise(const Op &op, const Vector &vector) {
  if constexpr (COUNT == 1)
    return op.lift(item_of<typename Op::Item>(vector, FIRST));
  else
    return op.combine(fold_pairwise<FIRST, COUNT / 2>(op, vector),
                      fold_pairwise<FIRST + (COUNT / 2), COUNT / 2>(op, vector));
}

template <class T> struct Sum {
  using Item = T;
  using Value = Widened<T>;
  using Result = Value;

  __device__ Value identity() const { return 0; }
  __device__ Item padding() const { return lower(0); }
  __device__ Value lift(Item item) const { return static_cast<Value>(item); }
  __device__ Value combine(Value a, Value b) const { return a + b; }
  __device__ Item lower(Value value) const { return static_cast<Item>(value); }
  __device__ Result finish(Value value) const { return value; }

  __device__ Value fold(const Vector &vector) const {
#if __CUDA_ARCH__ >= 610
    if constexpr (std::is_integral_v<T> && sizeof(T) < 4) {
      // A dot product with ones adds a word's items in one instruction.
      using Word = std::conditional_t<std::is_signed_v<T>, int, unsigned>;
      const Word ones = 0x01010101;
      Word total = 0;
      for (const Word word : vector.word)
        total = sizeof(T) == 1 ? __dp4a(word, ones, total) : __dp2a_lo(word, ones, total);
      return total;
    }
#endif
    return fold_pairwise<0, VECTOR_ITEMS<T>>(*this, vector);
  }
};

// The sum of a reduction, whose items carry the weight of its step: see cb_step_weight.
template <class T> struct WeightedSum : Sum<T> {
  using typename Sum<T>::Value;
  Value weight = 1;

  __device__ void follow(Value previous, uint32_t step) {
    weight = static_cast<Value>(cb_step_weight(bit_cast<Bits<Value>>(previous), step));
  }
  __device__ Value lift(T item) const { return weight * Sum<T>::lift(item); }
  __device__ Value fold(const Vector &vector) const { return weight * Sum<T>::fold(vector); }
};

// Min over unsigned integers and floats. It also serves max and signed integers, because flipping
// some bits of each item reverses or shifts their order: max(x) = -min(-x) = ~min(~x).
template <class T> struct Min {
  using Item = T;
  using Value = Widened<T>;
  using Result = T;

  uint64_t flips; // the bits to flip, repeated for every item in eight bytes

  __device__ Value identity() const {
    if constexpr (std::is_integral_v<T>)
      return cuda::std::numeric_limits<T>::max();
    else
      return cuda::std::numeric_limits<Value>::infinity();
  }
  __device__ Item padding() const { return lower(identity()); }
  __device__ Value lift(Item item) const { return static_cast<Value>(flip(item)); }
  // Drops a NaN. fmin is slow for f64, so there only `b` may be one: items always enter as `b`.
  __device__ Value combine(Value a, Value b) const {
    if constexpr (std::is_same_v<T, double>) return b < a ? b : a;
    return ::min(a, b);
  }
  __device__ Item lower(Value value) const { return flip(static_cast<Item>(value)); }
  __device__ Result finish(Value value) const { return lower(value); }

  __device__ Value fold(const Vector &vector) const {
    if constexpr (std::is_same_v<T, double>) {
      return combine(combine(identity(), lift(item_of<T>(vector, 0))), lift(item_of<T>(vector, 1)));
    } else if constexpr (sizeof(T) >= 4) {
      return fold_pairwise<0, VECTOR_ITEMS<T>>(*this, vector);
    } else {
      uint32_t pair[4];
      for (int i = 0; i < 4; i++) {
        pair[i] = vector.word[i] ^ static_cast<uint32_t>(flips);
        // Bytes have no packed min, but the lesser of two 16-bit lanes has the lesser high byte.
        if constexpr (sizeof(T) == 1) pair[i] = min_pairs(pair[i], pair[i] << 8);
      }
      const uint32_t two = min_pairs(min_pairs(pair[0], pair[1]), min_pairs(pair[2], pair[3]));
      const uint32_t one = min_pairs(two, two << 16);
      return static_cast<Value>(bit_cast<T>(static_cast<Bits<T>>(one >> (32 - (8 * sizeof(T))))));
    }
  }

private:
  __device__ Item flip(Item item) const {
    return bit_cast<T>(static_cast<Bits<T>>(bit_cast<Bits<T>>(item) ^ flips));
  }

  static __device__ uint32_t min_pairs(uint32_t a, uint32_t b) {
    if constexpr (std::is_integral_v<T>) {
      return __vminu2(a, b);
    } else {
      using Pair = std::conditional_t<std::is_same_v<T, __half>, __half2, __nv_bfloat162>;
      return bit_cast<uint32_t>(__hmin2(bit_cast<Pair>(a), bit_cast<Pair>(b)));
    }
  }
};

// Where the minimum first occurs. If nothing beats the identity, that is index 0.
template <class T> struct ArgMin {
  using Item = T;
  using Key = typename Min<T>::Value;
  using Result = int64_t;

  // The index is split so that a 32-bit key leaves no padding to shuffle.
  struct Value {
    Key key;
    uint32_t index_low, index_high;
    __device__ uint64_t index() const { return index_low | uint64_t{index_high} << 32; }
  };

  Min<T> keys;

  __device__ Value at(Key key, uint64_t index) const {
    return {key, static_cast<uint32_t>(index), static_cast<uint32_t>(index >> 32)};
  }
  __device__ Value identity() const { return at(keys.identity(), 0); }
  __device__ Item padding() const { return keys.padding(); }
  __device__ Value combine(Value a, Value b) const {
    return b.key < a.key || (b.key == a.key && b.index() < a.index()) ? b : a;
  }
  __device__ Result finish(Value value) const { return static_cast<Result>(value.index()); }
};

template <class Op> using ValueOf = typename Op::Value;
template <class Op> using ItemOf = typename Op::Item;
template <class Op> constexpr bool IS_WEIGHTED = std::is_same_v<Op, WeightedSum<ItemOf<Op>>>;
template <class Op> constexpr bool IS_MIN = std::is_same_v<Op, Min<ItemOf<Op>>>;
template <class Op> constexpr bool IS_ARG = std::is_same_v<Op, ArgMin<ItemOf<Op>>>;

} // namespace coopbench
