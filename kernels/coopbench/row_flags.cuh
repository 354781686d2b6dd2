// A bit for each position of a scan, which is set where a ragged row begins. Each call sets them
// from the offsets, with the same work for every row, and its scan clears them as it goes.
#pragma once

#include "coopbench/grid.cuh"
#include "coopbench/ragged.cuh"

namespace coopbench {

constexpr unsigned FLAGGED_ROWS_PER_THREAD = 4;

struct BitwiseOr : Operator<uint32_t> {
  __device__ uint32_t identity() const { return 0; }
  __device__ uint32_t combine(uint32_t a, uint32_t b) const { return a | b; }
};

// A scan meets item i at position origin + i or, in reverse, origin - 1 - i. It is a template so
// that a header can define it.
template <class = void>
__global__ __launch_bounds__(SMALL_BLOCK) void flag_rows(RowOffsets offsets, uint64_t rows,
                                                         uint64_t origin, bool reverse,
                                                         uint32_t *flags) {
  wait_for_previous_kernel();
  const uint64_t first =
      (uint64_t{blockIdx.x} * SMALL_BLOCK * FLAGGED_ROWS_PER_THREAD) + threadIdx.x;
  uint64_t begins[FLAGGED_ROWS_PER_THREAD];
  uint64_t ends[FLAGGED_ROWS_PER_THREAD];
#pragma unroll
  for (unsigned k = 0; k < FLAGGED_ROWS_PER_THREAD; k++) {
    begins[k] = offsets[min(first + (k * SMALL_BLOCK), rows)];
    ends[k] = offsets[min(first + (k * SMALL_BLOCK) + 1, rows)];
  }
#pragma unroll
  for (unsigned k = 0; k < FLAGGED_ROWS_PER_THREAD; k++) {
    const uint64_t position = reverse ? origin - ends[k] : origin + begins[k];
    const uint64_t word = position / 32;
    // The last of the lanes that share a word sets all their bits, since atomics on it would queue.
    const bool is_first = shuffle_up(word, 1) != word;
    const bool is_last = shuffle(word, lane_id() + 1) != word || lane_id() == WARP_THREADS - 1;
    const uint32_t bit = begins[k] < ends[k] ? 1U << position % 32 : 0;
    const uint32_t bits = warp_scan(BitwiseOr{}, 0, bit, is_first);
    if (is_last && bits) atomicOr(flags + word, bits);
  }
}

} // namespace coopbench
