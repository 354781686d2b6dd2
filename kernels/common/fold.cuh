// The loop that reads memory for every reduction: 16-byte loads, four in flight per thread.
#pragma once

#include "common/ops.cuh"

namespace coopbench {

using Batch = Vector[THREAD_VECTORS];

// One thread's running total. Its vectors come in batches, in ascending order.
template <class Op> struct Accumulator {
  const Op &op;
  ValueOf<Op> total = op.identity();

  __device__ void add(const Batch &batch) {
    for (const Vector &vector : batch) total = op.combine(total, op.fold(vector));
  }
  template <class StartOf> __device__ ValueOf<Op> result(StartOf) const { return total; }
};

// Tracking an index for each item would cost more than the loads do. This keeps the best vector
// instead, which few batches change, and looks inside it once.
template <class T> struct Accumulator<ArgMin<T>> {
  using Op = ArgMin<T>;
  const Op &op;
  typename Op::Key best = op.keys.identity();
  Vector best_vector = repeat(op.padding());
  unsigned best_number = 0, seen = 0; // counted in this thread's vectors

  __device__ void add(const Batch &batch) {
    typename Op::Key keys[THREAD_VECTORS];
    auto least = best;
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++) {
      keys[k] = op.keys.fold(batch[k]);
      least = op.keys.combine(least, keys[k]);
    }
    if (least < best) {
      best = least;
#pragma unroll
      for (int k = THREAD_VECTORS - 1; k >= 0; k--) {
        if (keys[k] != best) continue;
        best_vector = batch[k];
        best_number = seen + k;
      }
    }
    seen += THREAD_VECTORS;
  }

  // start_of(number) is the index of the first item in the thread's vector of that number.
  template <class StartOf> __device__ ValueOf<Op> result(StartOf start_of) const {
    unsigned place = 0;
#pragma unroll
    for (int i = VECTOR_ITEMS<T> - 1; i >= 0; i--)
      if (op.keys.lift(item_of<T>(best_vector, i)) == best) place = i;
    return op.at(best, best == op.keys.identity() ? 0 : start_of(best_number) + place);
  }
};

template <class Op> __device__ ValueOf<Op> lift_at(const Op &op, ItemOf<Op> item, uint64_t index) {
  if constexpr (IS_ARG<Op>)
    return op.at(op.keys.lift(item), index);
  else
    return op.lift(item);
}

// The threads that fold an array together: `parts` teams of `size` take tiles in turn.
struct Team {
  unsigned rank, size;
  unsigned part = 0, parts = 1;
};

// Loads a thread's vectors of one tile, `step` apart, with padding in place of those past the
// `left` that remain. The branch also keeps the loads apart from their uses. Without it, ptxas
// saves registers by waiting for each load before it issues the next.
inline __device__ void load_batch(Batch &batch, const Vector *first, unsigned step, uint64_t left,
                                  const Vector &padding) {
  if (left > (THREAD_VECTORS - 1) * step) {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++) batch[k] = load_vector(first + (k * step));
  } else {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++) {
      const bool inside = k + 1 < THREAD_VECTORS && k * step < static_cast<unsigned>(left);
      batch[k] = inside ? load_vector(first + (k * step)) : padding;
    }
  }
}

// One thread's share of the total of `count` whole vectors. The first is item `start` of its row.
template <class Op>
__device__ ValueOf<Op> fold_vectors(const Op &op, const Vector *vectors, uint64_t count,
                                    unsigned start, const Team &team) {
  Accumulator<Op> accumulator{op};
  const unsigned tile = team.size * THREAD_VECTORS;
  const uint64_t origin = (uint64_t{team.part} * tile) + team.rank;
  const uint64_t stride = uint64_t{team.parts} * tile;

#pragma unroll 1
  for (uint64_t first = origin; first < count; first += stride) {
    asm("" : "+l"(first)); // or the compiler keeps a 64-bit counter for each expression in it
    Batch batch;
    load_batch(batch, vectors + first, team.size, count - first, repeat(op.padding()));
    accumulator.add(batch);
  }
  return accumulator.result([&](unsigned number) {
    const uint64_t vector =
        origin + (number / THREAD_VECTORS * stride) + (number % THREAD_VECTORS * team.size);
    return start + (vector * VECTOR_ITEMS<ItemOf<Op>>);
  });
}

// An array at any alignment: whole vectors, and loose items before and after them.
template <class T> struct Split {
  const T *items;
  uint64_t vectors;
  unsigned head, loose; // the loose items before the vectors, and all of them

  __host__ __device__ Split(const T *items, uint64_t count, unsigned alignment = VECTOR_BYTES)
      : items(items) {
    const unsigned unaligned = (-reinterpret_cast<uintptr_t>(items) & (alignment - 1)) / sizeof(T);
    head = count < unaligned ? count : unaligned;
    vectors = (count - head) / VECTOR_ITEMS<T>;
    loose = count - (vectors * VECTOR_ITEMS<T>);
  }
  __device__ uint64_t loose_index(unsigned i) const {
    return i < head ? i : i + (vectors * VECTOR_ITEMS<T>);
  }
};

// One thread's share of an array's total.
template <class Op>
__device__ ValueOf<Op> fold_share(const Op &op, const Split<ItemOf<Op>> &array, const Team &team) {
  // Load one loose item now and use it last, so that a small array costs a single trip to memory.
  const unsigned loose = team.part == 0 ? array.loose : 0;
  const auto item = team.rank < loose ? array.items[array.loose_index(team.rank)] : op.padding();

  const auto *vectors = reinterpret_cast<const Vector *>(array.items + array.head);
  auto total = fold_vectors(op, vectors, array.vectors, array.head, team);
  total = op.combine(total, lift_at(op, item, array.loose_index(team.rank)));
#pragma unroll 1
  for (unsigned i = team.rank + team.size; i < loose; i += team.size)
    total = op.combine(total, lift_at(op, array.items[array.loose_index(i)], array.loose_index(i)));
  return total;
}

} // namespace coopbench
