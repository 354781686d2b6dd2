// The loop that reads memory for every reduction: 16-byte loads, four in flight per thread.
#pragma once

#include "common/ops.cuh"

namespace coopbench {

// One thread's running total. Vectors must come in ascending order.
template <class Op> struct Accumulator {
  const Op &op;
  ValueOf<Op> total = op.identity();

  __device__ void add(const Vector &vector, uint64_t) { total = op.combine(total, op.fold(vector)); }
  __device__ ValueOf<Op> result() const { return total; }
};

// Tracking an index per item would cost more than the loads do. This keeps the best vector
// instead, and looks inside it once.
template <class T> struct Accumulator<ArgMin<T>> {
  using Op = ArgMin<T>;
  const Op &op;
  typename Op::Key best = op.keys.identity();
  Vector best_vector = repeat(op.padding());
  uint64_t best_start = 0;

  __device__ void add(const Vector &vector, uint64_t start) {
    const auto key = op.keys.fold(vector);
    if (key < best) {
      best = key;
      best_vector = vector;
      best_start = start;
    }
  }
  __device__ ValueOf<Op> result() const {
    unsigned place = 0;
#pragma unroll
    for (int i = VECTOR_ITEMS<T> - 1; i >= 0; i--)
      if (op.keys.lift(item_of<T>(best_vector, i)) == best) place = i;
    return op.at(best, best_start + place);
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

// One thread's share of the total of `count` whole vectors. The first is item `start` of its row.
template <class Op>
__device__ ValueOf<Op> fold_vectors(const Op &op, const Vector *vectors, uint64_t count,
                                    unsigned start, const Team &team) {
  Accumulator<Op> accumulator{op};
  const unsigned tile = team.size * THREAD_VECTORS;
  uint64_t first = (uint64_t{team.part} * tile) + team.rank;
  const auto add = [&](const Vector &vector, int k) {
    accumulator.add(vector, start + ((first + (k * team.size)) * VECTOR_ITEMS<ItemOf<Op>>));
  };

  Vector loaded[THREAD_VECTORS];
#pragma unroll 1
  for (; first + (tile - team.size) < count; first += uint64_t{team.parts} * tile) {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++) loaded[k] = load_vector(vectors + first + (k * team.size));
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++) add(loaded[k], k);
  }
  if (first < count) {
    // A ragged tile. Its spare loads repeat the first, as guarded ones would be issued one by one.
    const unsigned left = count - first;
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS - 1; k++)
      loaded[k] = load_vector(vectors + first + (k * team.size < left ? k * team.size : 0));
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS - 1; k++)
      add(choose(k * team.size < left, loaded[k], repeat(op.padding())), k);
  }
  return accumulator.result();
}

// One thread's share of the total of items[0, count), at any alignment.
template <class Op>
__device__ ValueOf<Op> fold_share(const Op &op, const ItemOf<Op> *items, uint64_t count,
                                  const Team &team) {
  using Item = ItemOf<Op>;
  // The vectors of a long array start on a cache line, so that a warp's load touches only four.
  const unsigned alignment = team.parts > 1 ? LINE_BYTES : VECTOR_BYTES;
  const unsigned unaligned = (-reinterpret_cast<uintptr_t>(items) & (alignment - 1)) / sizeof(Item);
  const unsigned head = count < unaligned ? count : unaligned;
  const uint64_t vectors = (count - head) / VECTOR_ITEMS<Item>;
  const uint64_t packed = vectors * VECTOR_ITEMS<Item>;

  // Loose items lie before the first vector or after the last. Load one now and use it last, so
  // that a small array costs a single trip to memory.
  const unsigned loose = team.part == 0 ? count - packed : 0;
  const auto loose_index = [&](unsigned i) { return i < head ? i : i + packed; };
  const Item loose_item = team.rank < loose ? items[loose_index(team.rank)] : op.padding();

  auto total = fold_vectors(op, reinterpret_cast<const Vector *>(items + head), vectors, head, team);
  total = op.combine(total, lift_at(op, loose_item, loose_index(team.rank)));
#pragma unroll 1
  for (unsigned i = team.rank + team.size; i < loose; i += team.size)
    total = op.combine(total, lift_at(op, items[loose_index(i)], loose_index(i)));
  return total;
}

} // namespace coopbench
