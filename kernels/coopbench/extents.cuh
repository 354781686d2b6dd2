// What a call of coopbench.cuh takes in the place of CUB's num_items: a count, or one of these.
// Each kind has a type of its own, so that a program compiles only the kernels that it uses.
#pragma once

#include "coopbench/ragged.cuh"

#include <algorithm>

namespace coopbench {

enum class Layout { FLAT, ROWS, COLUMNS, RAGGED };

template <Layout KIND, bool BACKWARDS = false> struct Extents {
  static constexpr Layout LAYOUT = KIND;
  static constexpr bool REVERSED = BACKWARDS;

  uint64_t n, rows, stride = 1;
  RowOffsets offsets{};
};

// More items or rows than this are an invalid value. So is a negative count, which wraps.
constexpr uint64_t MOST_ITEMS = uint64_t{1} << 44, MOST_ROWS = uint64_t{1} << 33;

// Too large a product stays too large.
inline uint64_t count_product(uint64_t a, uint64_t b) {
  return std::max(a, b) > MOST_ITEMS || (a > 0 && b > MOST_ITEMS / a) ? UINT64_MAX : a * b;
}

// The last axis of a C-ordered array of `count` by `length`.
inline Extents<Layout::ROWS> rows(uint64_t count, uint64_t length) {
  return {count_product(count, length), count};
}

// The middle axis of a C-ordered array of `slabs` by `length` by `width`. A reduction gives `slabs`
// by `width` results.
inline Extents<Layout::COLUMNS> columns(uint64_t slabs, uint64_t length, uint64_t width) {
  const uint64_t count = count_product(slabs, width);
  return {count_product(count, length), count, width};
}

// `offsets` is in device memory: count + 1 integers that start at 0, never fall and end at n.
template <class Offset>
Extents<Layout::RAGGED> ragged(const Offset *offsets, uint64_t count, uint64_t n) {
  return {n, count, 1, offsets};
}

template <class T> constexpr bool IS_EXTENTS = std::is_integral_v<T>;
template <Layout KIND, bool BACKWARDS> constexpr bool IS_EXTENTS<Extents<KIND, BACKWARDS>> = true;

template <class Shape> auto extents_of(const Shape &shape) {
  if constexpr (std::is_integral_v<Shape>)
    return Extents<Layout::FLAT>{static_cast<uint64_t>(shape), 1};
  else
    return shape;
}

// For a scan that starts from the end of each row. `combine` still gets what it met earlier first.
template <class Shape> auto reversed(const Shape &shape) {
  const auto given = extents_of(shape);
  return Extents<given.LAYOUT, !given.REVERSED>{given.n, given.rows, given.stride, given.offsets};
}

} // namespace coopbench
