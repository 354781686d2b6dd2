// How running blocks add up their exact sums in global memory.
#pragma once

#include "coopbench/exact/format.cuh"
#include "coopbench/grid.cuh"

namespace coopbench::exact {

// One word of a sum, and in its low bits the number of blocks that have added to it. A reader that
// sees the number it expects has the sum too, with no fence. It starts as zeros.
class Tally {
  static constexpr int COUNT_BITS = 16;

public:
  // Of addends below 2^32.
  static constexpr unsigned MOST_ADDENDS = 1 << 15;

  __device__ void add(int64_t addend) {
    atomicAdd(&word, (static_cast<uint64_t>(addend) << COUNT_BITS) + 1);
  }
  __device__ Tally poll() {
    Tally seen;
    seen.word = DeviceAtomic<unsigned long long>(word).load(cuda::memory_order_relaxed);
    return seen;
  }
  // `seen` is an earlier poll.
  __device__ int64_t wait_for(unsigned addends, Tally seen) {
    while (static_cast<uint16_t>(seen.word) != addends) seen = poll();
    return static_cast<int64_t>(seen.word) >> COUNT_BITS;
  }
  __device__ int64_t wait_for(unsigned addends) { return wait_for(addends, poll()); }

private:
  unsigned long long word = 0;
};

// The tallies of one sum fill whole sectors.
template <class T> struct alignas(32) Tallies {
  Tally word[Limbs<T>::WORDS];
};

// A Fenwick tree over a row's tiles, for one word of their sums. Node i holds the span(i) tiles
// before tile i, so a carry is a few nodes, and no carry waits for another.
template <class T> class CarryTree {
public:
  __device__ CarryTree(Tallies<T> *nodes, unsigned tiles, unsigned word)
      : nodes(nodes), tiles(tiles), word(word) {}

  __device__ void add(unsigned tile, int64_t addend) const {
    for (unsigned i = tile + 1; i < tiles; i += span(i)) {
      node(i).add(addend);
      if (span(i) == Tally::MOST_ADDENDS) break;
    }
  }

  __device__ int64_t carry_into(unsigned tile) const {
    constexpr int IN_FLIGHT = 8;
    int64_t carry = 0;
    while (tile > 0) {
      Tally seen[IN_FLIGHT];
      unsigned i = tile;
#pragma unroll
      for (Tally &polled : seen) {
        if (i > 0) polled = node(i).poll();
        i -= span(i);
      }
#pragma unroll
      for (const Tally &polled : seen) {
        carry += node(tile).wait_for(span(tile), polled);
        tile -= span(tile);
      }
    }
    return carry;
  }

private:
  static __device__ unsigned span(unsigned i) { return min(i & -i, Tally::MOST_ADDENDS); }
  __device__ Tally &node(unsigned i) const { return nodes[i].word[word]; }

  Tallies<T> *nodes;
  unsigned tiles, word;
};

} // namespace coopbench::exact
