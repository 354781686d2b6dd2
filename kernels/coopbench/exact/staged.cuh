// A tile's items in shared memory, where each thread takes a run of neighbouring vectors.
#pragma once

#include "coopbench/exact/format.cuh"
#include "coopbench/iterator.cuh"

#include <cuda_pipeline_primitives.h>

namespace coopbench::exact {

// An odd number has no bank conflicts. The long sums of f64 leave less room.
template <class T> constexpr unsigned RUN_VECTORS = sizeof(T) == 8 ? 7 : 9;
template <class T> constexpr unsigned TILE_VECTORS = RUN_VECTORS<T> * BLOCK;

// Vectors lie as they do in the input, so a place counts from the start of the first item's.
template <class T> class StagedItems {
  static constexpr unsigned ITEMS = Vector<T>::ITEMS;

public:
  static constexpr unsigned RUN = RUN_VECTORS<T> * ITEMS;

  __device__ StagedItems(Vector<T> *vectors, const T *in, unsigned count)
      : vectors(vectors), in(in), count(count) {}

  __device__ T *begin() const { return places() + lead_of(in); }
  __device__ unsigned size() const { return count; }
  // Of this thread's run among the items. The first thread's may be negative.
  __device__ int run_start() const { return (threadIdx.x * RUN) - lead_of(in); }

  // The whole block calls it. Zeros fill up the first and the last run.
  __device__ void load() const {
    const T *origin = in - lead_of(in);
    const Range whole = whole_vectors();
    for_each_vector(whole, [&](unsigned i) {
      __pipeline_memcpy_async(vectors + i, vectors_on(origin, i), VECTOR_BYTES);
    });
    __pipeline_commit();
    for_each_outside(whole, {0, (end() + RUN - 1) / RUN * RUN}, [&](unsigned i) {
      places()[i] = i - lead_of(in) < count ? origin[i] : Format<T>::from_bits(0);
    });
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  __device__ void store(T *out) const {
    T *origin = out - lead_of(in);
    const Range whole = lead_of(out) == lead_of(in) ? whole_vectors() : Range{};
    for_each_vector(whole,
                    [&](unsigned i) { Vector<T>::load(vectors + i).store(origin + (i * ITEMS)); });
    for_each_outside(whole, {lead_of(in), end()}, [&](unsigned i) { origin[i] = places()[i]; });
  }

  // Calls visit(item) along this thread's run. What that returns, if anything, replaces the item.
  template <class Visit> __device__ void walk_run(Visit visit) const {
    if (threadIdx.x * RUN >= end()) return;
    Vector<T> *run = vectors + (threadIdx.x * RUN_VECTORS<T>);
#pragma unroll 1
    for (unsigned k = 0; k < RUN_VECTORS<T>; k++) {
      const auto vector = Vector<T>::load(run + k);
      if constexpr (std::is_void_v<decltype(visit(T{}))>) {
#pragma unroll
        for (int i = 0; i < ITEMS; i++) visit(vector.item(i));
      } else {
        Vector<T> results{};
#pragma unroll
        for (int i = 0; i < ITEMS; i++) results.set_item(i, visit(vector.item(i)));
        results.store(run + k);
      }
    }
  }

private:
  struct Range {
    unsigned first, end;
  };

  static __device__ unsigned lead_of(const T *address) {
    return reinterpret_cast<uintptr_t>(address) % VECTOR_BYTES / sizeof(T);
  }
  __device__ T *places() const { return reinterpret_cast<T *>(vectors); }
  __device__ unsigned end() const { return lead_of(in) + count; }
  __device__ Range whole_vectors() const {
    const unsigned first = lead_of(in) > 0;
    return {first, max(end() / ITEMS, first)};
  }

  template <class Visit> static __device__ void for_each_vector(Range range, Visit visit) {
#pragma unroll
    for (unsigned k = 0; k < RUN_VECTORS<T>; k++) {
      const unsigned i = threadIdx.x + (k * BLOCK);
      if ((k > 0 || i >= range.first) && i < range.end) visit(i);
    }
  }

  // The block visits those of the `wanted` places that the `whole` vectors leave out.
  template <class Visit>
  static __device__ void for_each_outside(Range whole, Range wanted, Visit visit) {
#pragma unroll 1
    for (unsigned i = wanted.first + threadIdx.x;; i += BLOCK) {
      const unsigned place = i < whole.first * ITEMS ? i : i + ((whole.end - whole.first) * ITEMS);
      if (place >= wanted.end) return;
      visit(place);
    }
  }

  Vector<T> *vectors;
  const T *in;
  unsigned count;
};

} // namespace coopbench::exact
