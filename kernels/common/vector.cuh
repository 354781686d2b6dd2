// Sixteen bytes, the widest load a thread can make, and the items inside them.
#pragma once

#include "common/shape.h"

#include <cstring>
#include <type_traits>

namespace coopbench {

// Held as words, since an array of bytes would take one register for each.
struct alignas(VECTOR_BYTES) Vector {
  uint32_t word[4];
};

template <class T> constexpr int VECTOR_ITEMS = VECTOR_BYTES / sizeof(T);

template <class T>
using Bits =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

// By value: a memcpy straight from memory would be compiled to byte loads.
template <class To, class From> __host__ __device__ To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void *>(&to), static_cast<const void *>(&from), sizeof to);
  return to;
}

// A value of any type as words, for shuffles and messages.
template <class T> struct Words {
  static constexpr int COUNT = sizeof(T) / 4;
  uint32_t word[COUNT];
};

inline __device__ Vector load_vector(const void *address) {
  const uint4 words = *static_cast<const uint4 *>(address);
  return {{words.x, words.y, words.z, words.w}};
}

inline __device__ void store_vector(void *address, const Vector &vector) {
  *static_cast<uint4 *>(address) = {vector.word[0], vector.word[1], vector.word[2], vector.word[3]};
}

// In item_of and set_item, `index` must be known at compile time, or the vector leaves registers.
template <class T> __device__ T item_of(const Vector &vector, int index) {
  const int bit = index * 8 * int{sizeof(T)};
  if constexpr (sizeof(T) == 8)
    return bit_cast<T>(vector.word[bit / 32] | uint64_t{vector.word[(bit / 32) + 1]} << 32);
  else
    return bit_cast<T>(static_cast<Bits<T>>(vector.word[bit / 32] >> bit % 32));
}

// Items must be set in ascending order.
template <class T> __device__ void set_item(Vector &vector, int index, T item) {
  const int bit = index * 8 * int{sizeof(T)};
  const auto bits = bit_cast<Bits<T>>(item);
  uint32_t &word = vector.word[bit / 32];
  word = (bit % 32 ? word : 0) | static_cast<uint32_t>(bits) << bit % 32;
  if constexpr (sizeof(T) == 8) vector.word[(bit / 32) + 1] = bits >> 32;
}

template <class T> __device__ Vector repeat(T item) {
  Vector vector{};
#pragma unroll
  for (int i = 0; i < VECTOR_ITEMS<T>; i++) set_item(vector, i, item);
  return vector;
}

// Moves every item up one place, drops the last and puts `first` in front.
template <class T> __device__ Vector shift_in(const Vector &vector, T first) {
  const uint32_t *word = vector.word;
  const auto bits = bit_cast<Bits<T>>(first);
  if constexpr (sizeof(T) == 8) {
    return {{static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32), word[0], word[1]}};
  } else if constexpr (sizeof(T) == 4) {
    return {{bits, word[0], word[1], word[2]}};
  } else {
    constexpr int WIDTH = 8 * sizeof(T);
    return {{word[0] << WIDTH | bits, __funnelshift_l(word[0], word[1], WIDTH),
             __funnelshift_l(word[1], word[2], WIDTH), __funnelshift_l(word[2], word[3], WIDTH)}};
  }
}

// Starts a line on its way to L2, so that a later access does not wait for DRAM.
inline __device__ void prefetch(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

} // namespace coopbench
