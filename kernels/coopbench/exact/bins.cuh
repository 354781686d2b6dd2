// A block's exact sum of many items, at a speed that does not depend on them.
//
// An item's exponent picks a bin in shared memory, and its significand is added there, in digits of
// 16 bits, by integer atomics. Each lane has a column of bins, so a warp never has a bank conflict.
#pragma once

#include "coopbench/exact/long_sum.cuh"
#include "coopbench/reduce.cuh"

namespace coopbench::exact {

// The most that a block may add. More could overflow a bin.
constexpr uint64_t MOST_BINNED_BYTES = 256 * KIB;

// It keeps subnormals under --use_fast_math too.
inline __device__ float fma_nearest(float a, float b, float c) { return __fmaf_ieee_rn(a, b, c); }

// It lives in shared memory.
template <class T> class Bins {
  static constexpr int WORDS = Limbs<T>::WORDS;
  static constexpr int BIN_BITS = sizeof(T) == 8 ? 16 : 8; // from one bin to the next
  static constexpr int LIMB_BINS = LIMB_BITS / BIN_BITS;

public:
  // The whole block calls it. Thread i gets word i of the sum, which is smaller than 2^32.
  __device__ int64_t sum(const T *items, unsigned count) {
    auto *vectors = reinterpret_cast<uint4 *>(bins);
    for (unsigned i = threadIdx.x; i < sizeof bins / VECTOR_BYTES; i += BLOCK) vectors[i] = {};
    __syncthreads();
    const unsigned marks = add(SplitArray(items, count, LINE_BYTES));
#pragma unroll
    for (int mark = 0; mark < MARKS; mark++)
      if (marks >> mark & 1) bins[(Limbs<T>::COUNT + mark) * LIMB_BINS][lane_id()] = 1;
    __syncthreads();
    fold();
    __syncthreads();
    const unsigned word = threadIdx.x;
    if (word >= WORDS) return 0;
    return remainder_of(folded[word]) + (word > 0 ? carry_of(folded[word - 1]) : 0);
  }

private:
  // Returns the marks of this thread's items.
  __device__ unsigned add(const SplitArray<const T *> &array) {
    const auto count = static_cast<unsigned>(array.vector_count);
    const T loose =
        threadIdx.x < array.loose ? array.items[array.loose_index(threadIdx.x)] : minus_zero<T>();
    Extremes<T> extremes;
#pragma unroll 1
    for (unsigned start = 0; start < count; start += THREAD_VECTORS * BLOCK) {
      // Doubles keep the warps so busy that they drift apart, and DRAM is slower at scattered
      // loads.
      if (sizeof(T) == 8) __syncthreads();
      const unsigned first = start + threadIdx.x;
      const T *at = vectors_on(array.vectors(), first);
      Batch<T> batch;
      if (count - start >= THREAD_VECTORS * BLOCK) {
        load_batch(batch, at, BLOCK);
      } else {
        if (first >= count) break;
#pragma unroll
        for (int k = 0; k < THREAD_VECTORS; k++)
          batch[k] = first + (k * BLOCK) < count ? load_whole(vectors_on(at, k * BLOCK))
                                                 : repeat(minus_zero<T>());
      }
#pragma unroll
      for (const Vector<T> &vector : batch)
#pragma unroll
        for (int i = 0; i < Vector<T>::ITEMS; i++) add(vector.item(i), extremes);
    }
    if (threadIdx.x < array.loose) add(loose, extremes);
    return extremes.marks();
  }

  // An item that is not finite adds nonsense, which its mark overrules.
  __device__ void add(T item, Extremes<T> &extremes) {
    extremes.add(item);
    if constexpr (sizeof(T) == 8)
      add_term(term_of(item));
    else
      add_float(widen(item));
  }

  __device__ void add_term(Term term) {
    int32_t *bin = &bins[term.position / BIN_BITS][lane_id()];
    const int shift = term.position % BIN_BITS;
    const uint64_t low = static_cast<uint64_t>(term.significand) << shift;
#pragma unroll
    for (int digit = 0; digit < 3; digit++)
      atomicAdd(bin + (digit * WARP_THREADS), static_cast<uint16_t>(low >> (16 * digit)));
    atomicAdd(bin + (3 * WARP_THREADS), static_cast<int32_t>(term.significand >> (48 - shift)));
  }

  // The item is scaled to below 2^8. Adding 1.5 times a power of two then leaves a signed digit in
  // the low bits of the sum, in a third of the instructions that integers would take.
  __device__ void add_float(float item) {
    const uint32_t bin_field = __float_as_uint(item) & 0x7C000000;
    const float scale = __uint_as_float(0x7F000000 - bin_field);
    auto *bin = reinterpret_cast<int32_t *>(reinterpret_cast<char *>(&bins[0][lane_id()]) +
                                            (bin_field / (0x4000000 / sizeof bins[0])));
    constexpr float SHIFTER = 1.5F * (1 << (sizeof(T) == 4 ? 16 : 24 - Format<T>::PRECISION));
    const float high = fma_nearest(item, scale, SHIFTER);
    const int32_t digit = __float_as_int(high) - __float_as_int(SHIFTER);
    if constexpr (sizeof(T) == 2) {
      atomicAdd(bin, digit);
    } else {
      const float low = fma_nearest(item, scale, __fsub_rn(SHIFTER + 1.5F, high));
      atomicAdd(bin + (16 / BIN_BITS * WARP_THREADS), digit);
      atomicAdd(bin, __float_as_int(low) - __float_as_int(1.5F));
    }
  }

  // A warp adds up the bins of each word.
  __device__ void fold() {
#pragma unroll 2
    for (unsigned word = warp_id(); word < WORDS; word += BLOCK / WARP_THREADS) {
      int64_t own = 0;
#pragma unroll
      for (int i = 0; i < LIMB_BINS; i++)
        own += bins[(word * LIMB_BINS) + i][lane_id()] * (int64_t{1} << (i * BIN_BITS));
      if (__any_sync(ALL_LANES, own != 0)) own = warp_reduce(Sum<uint64_t>{}, own);
      if (lane_id() == 0) folded[word] = own;
    }
  }

  alignas(VECTOR_BYTES) int32_t bins[WORDS * LIMB_BINS][WARP_THREADS];
  int64_t folded[WORDS];
};

} // namespace coopbench::exact
