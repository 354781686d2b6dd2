// How the kernels see their input and output: as a pointer, or as a Cursor that moves like one.
//
// Arrays are read 16 bytes at a time where their addresses allow it, and can be copied to shared
// memory unseen. Anything else is read and written an item at a time.
#pragma once

#include "coopbench/vector.cuh"

#include <cuda/std/utility>

namespace coopbench {

// A place in anything that has an operator[], which is only ever given indices inside the problem.
template <class Source> struct Cursor {
  Source source;
  int64_t index = 0;

  __device__ auto operator[](int64_t i) const -> decltype(source[i]) { return source[index + i]; }
  __host__ __device__ Cursor operator+(int64_t count) const { return {source, index + count}; }
  __host__ __device__ Cursor operator-(int64_t count) const { return {source, index - count}; }
  __host__ __device__ void operator+=(int64_t count) { index += count; }
};

template <class First, class Second> struct Zip {
  using value_type = Zipped<First, Second>;
  const First *first;
  const Second *second;

  __device__ value_type operator[](int64_t i) const { return {first[i], second[i]}; }
};

// Two arrays as one input, whose items are Zipped. It is fastest if their items have one size, and
// they start equally far past a 16-byte boundary.
template <class First, class Second>
Zip<First, Second> zip(const First *first, const Second *second) {
  return {first, second};
}

template <class In> struct InputValue {
  using Type = std::remove_cv_t<std::remove_pointer_t<In>>;
};
template <class Source> struct InputValue<Cursor<Source>> {
  using Type = typename Source::value_type;
};
template <class In> using ValueOf = typename InputValue<In>::Type;

// How many arrays lie behind an input that can be read by vectors.
template <class In> constexpr int ARRAYS = std::is_pointer_v<In>;
template <class A, class B>
constexpr int ARRAYS<Cursor<Zip<A, B>>> = IS_PLANAR<Zipped<A, B>> ? 2 : 0;

// Calls use(i, the address in array i) for each of them.
template <class In, class Use> __device__ void for_each_array(const In &at, Use use) {
  if constexpr (ARRAYS<In> == 1) use(0, at);
  if constexpr (ARRAYS<In> == 2) {
    use(0, at.source.first + at.index);
    use(1, at.source.second + at.index);
  }
}

// The address that vectors are aligned by, or 0 if the input is read as it lies.
template <class In> __host__ __device__ uintptr_t aligning_address(const In &at) {
  if constexpr (ARRAYS<In> == 2)
    return reinterpret_cast<uintptr_t>(at.source.first + at.index);
  else if constexpr (ARRAYS<In> == 1 && IS_ALIGNABLE<ValueOf<In>>)
    return reinterpret_cast<uintptr_t>(at);
  else
    return 0;
}

// How far into its cache line an input starts.
template <class In> unsigned lead_bytes(const In &in) { return aligning_address(in) % LINE_BYTES; }

// Whether a vector lies at each place whose aligning_address is a multiple of 16.
template <class In> __device__ bool has_vectors(const In &in) {
  using T = ValueOf<In>;
  if constexpr (ARRAYS<In> == 2) {
    const auto apart = reinterpret_cast<uintptr_t>(in.source.first) -
                       reinterpret_cast<uintptr_t>(in.source.second);
    return apart % VECTOR_BYTES == 0 && has_vectors(in.source.first);
  } else {
    return ARRAYS<In> == 1 && (alignof(T) == sizeof(T) || aligning_address(in) % sizeof(T) == 0);
  }
}

// Whether whole warp tiles can be copied to shared memory without being looked at.
template <class In> __device__ bool is_copyable(const In &in) {
  return alignof(Vector<ValueOf<In>>) == VECTOR_BYTES && has_vectors(in);
}

template <class In> __device__ Vector<ValueOf<In>> load_singly(const In &at) {
  Vector<ValueOf<In>> vector{};
#pragma unroll
  for (int i = 0; i < vector.ITEMS; i++) vector.set_item(i, at[i]);
  return vector;
}

// For an input that has_vectors.
template <class In> __device__ Vector<ValueOf<In>> load_whole(const In &at) {
  using V = Vector<ValueOf<In>>;
  if constexpr (ARRAYS<In> == 2)
    return {V::First::load(at.source.first + at.index),
            V::Second::load(at.source.second + at.index)};
  else if constexpr (ARRAYS<In> == 1)
    return V::load(at);
  else
    return load_singly(at);
}

template <class In> __device__ Vector<ValueOf<In>> load_vector(const In &at) {
  return has_vectors(at) ? load_whole(at) : load_singly(at);
}

// The place that is `count` vectors further on.
template <class In> __device__ In vectors_on(const In &at, uint64_t count) {
  using T = ValueOf<In>;
  if constexpr (ARRAYS<In> == 1)
    return reinterpret_cast<In>(reinterpret_cast<const Vector<T> *>(at) + count);
  else
    return at + (count * Vector<T>::ITEMS);
}

// Loads vectors that lie `step` vectors apart, with no branch between them.
template <class In>
__device__ void load_batch(Batch<ValueOf<In>> &batch, const In &first, unsigned step) {
  if (has_vectors(first)) {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++) batch[k] = load_whole(vectors_on(first, k * step));
  } else {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++) batch[k] = load_singly(vectors_on(first, k * step));
  }
}

// A pointer must be aligned for the vector.
template <class Out, class V> __device__ void store_vector(const Out &at, const V &vector) {
  if constexpr (std::is_pointer_v<Out>) {
    vector.store(at);
  } else {
#pragma unroll
    for (int i = 0; i < V::ITEMS; i++) at[i] = vector.item(i);
  }
}

} // namespace coopbench
