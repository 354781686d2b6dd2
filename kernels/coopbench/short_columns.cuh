// Columns of a few items, such as the channels of an image. Each thread walks down several at once,
// and shares none.
#pragma once

#include "coopbench/columns.cuh"
#include "coopbench/scan.cuh"

namespace coopbench {

inline int plan_short_columns(Planning &planning, KernelAddress kernel) {
  constexpr unsigned BLOCK_COLUMNS = SMALL_BLOCK * THREAD_COLUMNS;
  CB_TRY(plan_columns(
      planning, {1, 1, SMALL_BLOCK, 0, 1, 1, divide_up(planning.problem.rows, BLOCK_COLUMNS)}));
  return load_kernels({kernel});
}

class ShortColumns {
public:
  ShortColumns(const ProblemShape &problem, bool reverse)
      : slabs(problem.stride, 0), count(problem.rows), length(row_length(problem)),
        start(reverse ? (length - 1) * problem.stride : 0),
        step(static_cast<int64_t>(reverse ? -problem.stride : problem.stride)) {}

  // This thread's column k among all, and whether there is one.
  __device__ uint64_t number(int k) const {
    return (uint64_t{blockIdx.x} * SMALL_BLOCK * THREAD_COLUMNS) + (k * SMALL_BLOCK) + threadIdx.x;
  }
  __device__ bool has(int k) const { return number(k) < count; }

  // Calls use(k, position, index, items[index]) down each of this thread's columns.
  template <class In, class Use> __device__ void walk(const In &items, Use use) const {
    constexpr unsigned DEPTH = ITEMS_IN_FLIGHT<ValueOf<In>> / THREAD_COLUMNS;
    uint64_t index[THREAD_COLUMNS];
#pragma unroll
    for (int k = 0; k < THREAD_COLUMNS; k++) {
      const uint64_t column = slabs.column(number(k));
      index[k] = ((number(k) - column) * length) + column + start;
    }
#pragma unroll 1
    for (unsigned first = 0; first < length; first += DEPTH) {
      Loaded<In> batch[DEPTH][THREAD_COLUMNS];
      const auto for_each_item = [&](auto visit) {
#pragma unroll
        for (unsigned i = 0; i < DEPTH; i++)
#pragma unroll
          for (int k = 0; k < THREAD_COLUMNS; k++)
            if (first + i < length && has(k)) visit(i, k, index[k] + (i * step));
      };
      for_each_item([&](unsigned i, int k, uint64_t at) { batch[i][k].load(items + at); });
      for_each_item(
          [&](unsigned i, int k, uint64_t at) { use(k, first + i, at, batch[i][k].item()); });
#pragma unroll
      for (uint64_t &next : index) next += DEPTH * step;
    }
  }

private:
  EqualRows slabs; // of the columns' numbers
  uint64_t count;
  unsigned length;
  uint64_t start;
  int64_t step;
};

} // namespace coopbench
