// A vector is the items that a thread loads at once: 16 bytes of them, or one item of a type that
// does not pack into 16 bytes.
#pragma once

#include "coopbench/shape.h"

#include <cstring>
#include <type_traits>

namespace coopbench {

template <class T>
using Bits =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

// Takes its argument by value, because a memcpy straight from memory compiles to byte loads.
template <class To, class From> __host__ __device__ To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void *>(&to), static_cast<const void *>(&from), sizeof to);
  return to;
}

// Hides where a value came from.
inline __device__ uint32_t opaque(uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

// Blackwell's compiler would otherwise move a warp tile to local memory, by merging stores at
// constant indices or by keeping items that are cheap to unpack again.
inline __device__ uint32_t opaque_on_blackwell(uint32_t value) {
#if __CUDA_ARCH__ >= 1000
  value = opaque(value);
#endif
  return value;
}

// A value of any size as 32-bit words, which is what shuffles and messages carry.
template <class T> struct Words {
  static constexpr int COUNT = (sizeof(T) + 3) / 4;
  uint32_t word[COUNT];

  static __device__ Words of(T value) {
    Words words{};
    memcpy(words.word, static_cast<const void *>(&value), sizeof value);
    return words;
  }
  __device__ T value() const {
    const Words copy = *this; // see bit_cast
    T value;
    memcpy(static_cast<void *>(&value), copy.word, sizeof value);
    return value;
  }
};

// Whether an array of T can be read 16 bytes at a time once a few leading items are skipped.
template <class T>
constexpr bool IS_ALIGNABLE = sizeof(T) <= VECTOR_BYTES && alignof(T) == sizeof(T);
template <class T> constexpr bool IS_PACKED = IS_ALIGNABLE<T> && sizeof(T) < VECTOR_BYTES;

// Several items, held as words, since an array of bytes would take one register for each. An
// `index` must be known at compile time, or the vector leaves the registers.
template <class T, bool = IS_PACKED<T>> struct alignas(VECTOR_BYTES) Vector {
  static constexpr int ITEMS = VECTOR_BYTES / sizeof(T);
  uint32_t word[4];

  static __device__ Vector load(const void *address) {
    const uint4 words = *static_cast<const uint4 *>(address);
    return {{words.x, words.y, words.z, words.w}};
  }
  __device__ void store(void *address) const {
    *static_cast<uint4 *>(address) = {word[0], word[1], word[2], word[3]};
  }

  __device__ T item(int index) const {
    const int bit = index * WIDTH;
    if constexpr (sizeof(T) == 8)
      return bit_cast<T>(word[bit / 32] | uint64_t{word[(bit / 32) + 1]} << 32);
    else
      return bit_cast<T>(static_cast<Bits<T>>(word[bit / 32] >> bit % 32));
  }

  // The same items, to be unpacked afresh.
  __device__ Vector repacked() const {
    return {{opaque_on_blackwell(word[0]), opaque_on_blackwell(word[1]),
             opaque_on_blackwell(word[2]), opaque_on_blackwell(word[3])}};
  }

  // Items must be set in ascending order.
  __device__ void set_item(int index, T item) {
    const int bit = index * WIDTH;
    const auto bits = bit_cast<Bits<T>>(item);
    uint32_t &target = word[bit / 32];
    target = (bit % 32 ? target : 0) | static_cast<uint32_t>(bits) << bit % 32;
    if constexpr (sizeof(T) == 8) word[(bit / 32) + 1] = bits >> 32;
  }

  // Every item moved up one place, without the last and with `first` in front.
  __device__ Vector shifted(T first) const {
    const auto bits = bit_cast<Bits<T>>(first);
    if constexpr (sizeof(T) == 8)
      return {{static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32), word[0], word[1]}};
    else if constexpr (sizeof(T) == 4)
      return {{bits, word[0], word[1], word[2]}};
    else
      return {{word[0] << WIDTH | bits, __funnelshift_l(word[0], word[1], WIDTH),
               __funnelshift_l(word[1], word[2], WIDTH), __funnelshift_l(word[2], word[3], WIDTH)}};
  }

  __device__ Vector reversed() const {
    if constexpr (sizeof(T) == 8) return {{word[2], word[3], word[0], word[1]}};
    constexpr unsigned ORDER = sizeof(T) == 1 ? 0x0123 : sizeof(T) == 2 ? 0x1032 : 0x3210;
    return {{__byte_perm(word[3], 0, ORDER), __byte_perm(word[2], 0, ORDER),
             __byte_perm(word[1], 0, ORDER), __byte_perm(word[0], 0, ORDER)}};
  }

private:
  static constexpr int WIDTH = 8 * sizeof(T);
};

// One item, behind the same functions.
template <class T> struct Vector<T, false> {
  static constexpr int ITEMS = 1;
  T only;

  static __device__ Vector load(const void *address) { return {*static_cast<const T *>(address)}; }
  __device__ void store(void *address) const { *static_cast<T *>(address) = only; }
  __device__ T item(int) const { return only; }
  __device__ Vector repacked() const { return *this; }
  __device__ void set_item(int, T item) { only = item; }
  __device__ Vector shifted(T first) const { return {first}; }
  __device__ Vector reversed() const { return *this; }
};

template <class T> __device__ Vector<T> repeat(T item) {
  Vector<T> vector{};
#pragma unroll
  for (int i = 0; i < Vector<T>::ITEMS; i++) vector.set_item(i, item);
  return vector;
}

// The vectors that a thread has in flight together.
template <class T> using Batch = Vector<T>[THREAD_VECTORS];

// How far into its cache line an array starts. An array that cannot be aligned is read as it lies.
template <class T> unsigned lead_bytes(const T *items) {
  return IS_ALIGNABLE<T> ? reinterpret_cast<uintptr_t>(items) % LINE_BYTES : 0;
}

} // namespace coopbench
