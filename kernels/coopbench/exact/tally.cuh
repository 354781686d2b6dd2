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
  __device__ int64_t wait_for(unsigned addends) {
    uint64_t seen = 0;
    do seen = DeviceAtomic<unsigned long long>(word).load(cuda::memory_order_relaxed);
    while (static_cast<uint16_t>(seen) != addends);
    return static_cast<int64_t>(seen) >> COUNT_BITS;
  }

private:
  unsigned long long word = 0;
};

// The tallies of one sum fill whole sectors.
template <class T> struct alignas(32) Tallies {
  Tally word[Limbs<T>::WORDS];
};

// A Fenwick tree over the sums of a row's tiles. Node i holds the span(i) tiles before tile i, so a
// carry is a few nodes, and no carry waits for another. The whole block calls each function.
template <class T> struct CarryTree {
  Tallies<T> *nodes;
  unsigned tiles;

  // Thread i gives word i of the tile's sum.
  __device__ void add(unsigned tile, int64_t word) const {
    if (threadIdx.x >= Limbs<T>::WORDS) return;
    for (unsigned i = tile + 1; i < tiles; i += span(i)) {
      nodes[i].word[threadIdx.x].add(word);
      if (span(i) == Tally::MOST_ADDENDS) break;
    }
  }

  // Adds the sum before a tile to `words`. The warps take the nodes in turn, so their waits
  // overlap.
  __device__ void fetch_carry(unsigned tile, int64_t *words) const {
    for (unsigned turn = 0; tile > 0; tile -= span(tile), turn++) {
      if (turn % (BLOCK / WARP_THREADS) != warp_id()) continue;
#pragma unroll 1
      for (unsigned i = lane_id(); i < Limbs<T>::WORDS; i += WARP_THREADS)
        if (const int64_t word = nodes[tile].word[i].wait_for(span(tile)))
          atomicAdd(reinterpret_cast<unsigned long long *>(words + i), word);
    }
  }

  static __device__ unsigned span(unsigned i) { return min(i & -i, Tally::MOST_ADDENDS); }
};

} // namespace coopbench::exact
