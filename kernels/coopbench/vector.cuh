// A vector is the items that a thread loads at once: 16 bytes of them, 16 from each of two arrays,
// or one item of a type that does not pack into 16 bytes.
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

// Calls of a function with so common a name are qualified wherever they may pass a user's type,
// whose namespace could have one too.
//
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

// An item from each of two arrays: see zip().
template <class First, class Second> struct Zipped {
  First first;
  Second second;
};

// Whether the item is a pair whose vector is one vector from each array.
template <class T> constexpr bool IS_PLANAR = false;
template <class A, class B>
constexpr bool IS_PLANAR<Zipped<A, B>> =
    sizeof(A) == sizeof(B) && sizeof(A) < VECTOR_BYTES && VECTOR_BYTES % sizeof(A) == 0;

// Whether 16 bytes hold a whole number of T.
template <class T> constexpr bool IS_ALIGNABLE = VECTOR_BYTES % sizeof(T) == 0 && !IS_PLANAR<T>;
template <class T> constexpr bool IS_PACKED = IS_ALIGNABLE<T> && sizeof(T) < VECTOR_BYTES;
// Whether every T can be loaded as one integer.
template <class T> constexpr bool IS_SCALAR = IS_PACKED<T> && alignof(T) == sizeof(T);

// Several items, held as words, since an array of bytes would take one register for each. An
// `index` must be known at compile time, or the vector leaves the registers.
template <class T> struct alignas(VECTOR_BYTES) PackedVector {
  static constexpr int ITEMS = VECTOR_BYTES / sizeof(T);
  uint32_t word[4];

  static __device__ PackedVector load(const void *address) {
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
  __device__ PackedVector repacked() const {
    return {{opaque_on_blackwell(word[0]), opaque_on_blackwell(word[1]),
             opaque_on_blackwell(word[2]), opaque_on_blackwell(word[3])}};
  }

  // Items must be set in ascending order.
  __device__ void set_item(int index, T item) {
    const int bit = index * WIDTH;
    const auto bits = coopbench::bit_cast<Bits<T>>(item);
    uint32_t &target = word[bit / 32];
    target = (bit % 32 ? target : 0) | static_cast<uint32_t>(bits) << bit % 32;
    if constexpr (sizeof(T) == 8) word[(bit / 32) + 1] = bits >> 32;
  }

  // Every item moved up one place, without the last and with `first` in front.
  __device__ PackedVector shifted(T first) const {
    const auto bits = coopbench::bit_cast<Bits<T>>(first);
    if constexpr (sizeof(T) == 8)
      return {{static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32), word[0], word[1]}};
    else if constexpr (sizeof(T) == 4)
      return {{bits, word[0], word[1], word[2]}};
    else
      return {{word[0] << WIDTH | bits, __funnelshift_l(word[0], word[1], WIDTH),
               __funnelshift_l(word[1], word[2], WIDTH), __funnelshift_l(word[2], word[3], WIDTH)}};
  }

  __device__ PackedVector reversed() const {
    if constexpr (sizeof(T) == 8) return {{word[2], word[3], word[0], word[1]}};
    constexpr unsigned ORDER = sizeof(T) == 1 ? 0x0123 : sizeof(T) == 2 ? 0x1032 : 0x3210;
    return {{__byte_perm(word[3], 0, ORDER), __byte_perm(word[2], 0, ORDER),
             __byte_perm(word[1], 0, ORDER), __byte_perm(word[0], 0, ORDER)}};
  }

private:
  static constexpr int WIDTH = 8 * sizeof(T);
};

// Items of any type, behind the same functions.
template <class T, int COUNT, size_t ALIGNMENT> struct alignas(ALIGNMENT) PlainVector {
  static constexpr int ITEMS = COUNT;
  T items[COUNT];

  static __device__ PlainVector load(const void *address) {
    return *static_cast<const PlainVector *>(address);
  }
  __device__ void store(void *address) const { *static_cast<PlainVector *>(address) = *this; }
  __device__ T item(int index) const { return items[index]; }
  __device__ PlainVector repacked() const { return *this; }
  __device__ void set_item(int index, T item) { items[index] = item; }
  __device__ PlainVector shifted(T first) const {
    return arranged([&](int i) { return i == 0 ? first : items[i - 1]; });
  }
  __device__ PlainVector reversed() const {
    return arranged([&](int i) { return items[COUNT - 1 - i]; });
  }

private:
  template <class ItemAt> static __device__ PlainVector arranged(ItemAt item_at) {
    PlainVector vector;
#pragma unroll
    for (int i = 0; i < COUNT; i++) vector.items[i] = item_at(i);
    return vector;
  }
};

// A vector from each of two arrays. In shared memory, a warp tile of the second follows one of the
// first.
template <class T> struct PlanarVector {
  using First = PackedVector<decltype(T::first)>;
  using Second = PackedVector<decltype(T::second)>;
  static constexpr int ITEMS = First::ITEMS;
  First first;
  Second second;

  static __device__ PlanarVector load(const void *address) {
    return {First::load(address),
            Second::load(static_cast<const char *>(address) + WARP_TILE_BYTES)};
  }
  __device__ void store(void *address) const {
    first.store(address);
    second.store(static_cast<char *>(address) + WARP_TILE_BYTES);
  }
  __device__ T item(int index) const { return {first.item(index), second.item(index)}; }
  __device__ PlanarVector repacked() const { return {first.repacked(), second.repacked()}; }
  __device__ void set_item(int index, T item) {
    first.set_item(index, item.first);
    second.set_item(index, item.second);
  }
  __device__ PlanarVector shifted(T item) const {
    return {first.shifted(item.first), second.shifted(item.second)};
  }
  __device__ PlanarVector reversed() const { return {first.reversed(), second.reversed()}; }
};

template <class T>
using Vector = std::conditional_t<
    IS_PACKED<T>, PackedVector<T>,
    std::conditional_t<IS_PLANAR<T>, PlanarVector<T>,
                       PlainVector<T, 1, IS_ALIGNABLE<T> ? VECTOR_BYTES : alignof(T)>>>;

// A vector of exactly COUNT items, as they lie in an array. A scan's outputs may be of another size
// than its items.
template <class T, int COUNT, size_t BYTES = COUNT * sizeof(T)>
using VectorWith =
    std::conditional_t<IS_PACKED<T> && BYTES == VECTOR_BYTES, PackedVector<T>,
                       PlainVector<T, COUNT, std::min<size_t>(BYTES & -BYTES, VECTOR_BYTES)>>;

// What an item counts for in a ProblemShape.
template <class T> constexpr unsigned ITEM_BYTES = VECTOR_BYTES / Vector<T>::ITEMS;

template <class T> __device__ Vector<T> repeat(T item) {
  Vector<T> vector{};
#pragma unroll
  for (int i = 0; i < Vector<T>::ITEMS; i++) vector.set_item(i, item);
  return vector;
}

// The vectors that a thread has in flight together.
template <class T> using Batch = Vector<T>[THREAD_VECTORS];

} // namespace coopbench
