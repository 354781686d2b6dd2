// A span is what one warp holds in registers: four vectors a lane, 2 KiB in all. A block's spans,
// side by side, are a tile.
#pragma once

#include "common/warp.cuh"

namespace coopbench {

template <class T> constexpr unsigned SPAN_ITEMS = SPAN_BYTES / sizeof(T);

// An array seen from the cache line in which it starts. Positions count items from that line, so
// every span is aligned and only the first and the last are ragged.
template <class T> struct Frame {
  const T *origin;
  uint64_t begin, end;

  Frame(const void *items, uint64_t count)
      : origin(static_cast<const T *>(items)),
        begin(reinterpret_cast<uintptr_t>(items) % LINE_BYTES / sizeof(T)), end(begin + count) {
    origin -= begin;
  }
  __device__ bool holds(uint64_t start, uint64_t count = 1) const {
    return start >= begin && start + count <= end;
  }
  __device__ bool touches(uint64_t start, uint64_t count) const {
    return start + count > begin && start < end;
  }
};

// Vector k of lane l is vector 32k + l of the span, so that each load is contiguous.
struct Span {
  Vector vector[THREAD_VECTORS];

  template <class T> static __device__ unsigned offset_of(int k) {
    return ((k * WARP_THREADS) + lane_id()) * VECTOR_ITEMS<T>;
  }
  static __device__ Span read(const void *address) {
    Span span;
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      span.vector[k] = load_vector(static_cast<const char *>(address) + offset_of<char>(k));
    return span;
  }
  __device__ void write(void *address) const {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      store_vector(static_cast<char *>(address) + offset_of<char>(k), vector[k]);
  }
};

// Loads the span at `start`, with `padding` wherever it passes the array's ends.
template <class T> __device__ Span load_span(const Frame<T> &frame, uint64_t start, T padding) {
  constexpr int ITEMS = VECTOR_ITEMS<T>;
  if (frame.holds(start, SPAN_ITEMS<T>)) return Span::read(frame.origin + start);

  Span span;
#pragma unroll
  for (int k = 0; k < THREAD_VECTORS; k++) {
    const uint64_t at = start + Span::offset_of<T>(k);
    span.vector[k] = frame.holds(at, ITEMS) ? load_vector(frame.origin + at) : repeat(padding);
  }
  // A lane has at most two ragged vectors, where the array begins and where it ends.
#pragma unroll 1
  for (int side = 0; side < 2; side++) {
    const uint64_t edge = side == 0 ? frame.begin : frame.end;
    const uint64_t at = edge - (edge % ITEMS);
    const uint64_t index = (at - start) / ITEMS;
    if (edge == at || index >= SPAN_VECTORS || index % WARP_THREADS != lane_id()) continue;
    Vector ragged{};
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
      set_item(ragged, i, frame.holds(at + i) ? frame.origin[at + i] : padding);
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      if (k == index / WARP_THREADS) span.vector[k] = ragged;
  }
  return span;
}

// Stores the part of a span that lies inside the frame, at the same positions from `origin`.
template <class T>
__device__ void store_span(const Frame<T> &frame, T *origin, uint64_t start, const Span &span) {
  constexpr int ITEMS = VECTOR_ITEMS<T>;
  const bool aligned = reinterpret_cast<uintptr_t>(origin) % VECTOR_BYTES == 0;
  if (aligned && frame.holds(start, SPAN_ITEMS<T>)) return span.write(origin + start);

#pragma unroll
  for (int k = 0; k < THREAD_VECTORS; k++) {
    const uint64_t at = start + Span::offset_of<T>(k);
    if (aligned && frame.holds(at, ITEMS)) {
      store_vector(origin + at, span.vector[k]);
    } else if (frame.touches(at, ITEMS)) {
      Vector rest = span.vector[k];
#pragma unroll 1
      for (int i = ITEMS - 1; i >= 0; i--) {
        const T last = item_of<T>(rest, ITEMS - 1);
        if (frame.holds(at + i)) origin[at + i] = last;
        rest = shift_in(rest, last);
      }
    }
  }
}

// This lane's share of the total of a span's items, leaving out the first `skipped`.
template <class Op>
__device__ ValueOf<Op> fold_span_share(const Op &op, const Span &span, unsigned skipped = 0) {
  using Item = ItemOf<Op>;
  ValueOf<Op> total = op.identity();
  if (skipped == 0) {
    for (const Vector &vector : span.vector) total = op.combine(total, op.fold(vector));
    return total;
  }
  // Padding over the skipped bytes, a word at a time, keeps the packed fold.
  const Vector padding = repeat(op.padding());
#pragma unroll
  for (int k = 0; k < THREAD_VECTORS; k++) {
    const int skipped_bits =
        8 * static_cast<int>(skipped * sizeof(Item) - Span::offset_of<char>(k));
    Vector kept = span.vector[k];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const uint32_t keep = __funnelshift_lc(0, UINT32_MAX, max(skipped_bits - (32 * i), 0));
      kept.word[i] = (kept.word[i] & keep) | (padding.word[i] & ~keep);
    }
    total = op.combine(total, op.fold(kept));
  }
  return total;
}

} // namespace coopbench
