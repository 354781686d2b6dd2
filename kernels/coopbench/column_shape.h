// How blocks divide the columns of columns.cuh. Like shape.h, it needs no GPU.
#pragma once

#include "coopbench/shape.h"

namespace coopbench {

// A block's threads are slabs by lanes by width, and each takes at most `each` items of one column.
// The grid is groups of slabs by parts of a column by strips of columns.
struct ColumnShape {
  unsigned slabs, lanes, width, each;
  uint64_t groups, parts, strips;
  unsigned lookahead = 0; // a scan's block prefetches the tile this much later than its own

  unsigned threads() const { return slabs * lanes * width; }
  int block() const { return static_cast<int>(round_up(threads(), WARP_THREADS)); }
  uint64_t blocks() const { return groups * parts * strips; }

  // Cuts the columns evenly, into at most this many parts.
  void cut(const ProblemShape &problem, uint64_t most) {
    each = divide_up(row_length(problem), most * lanes);
    parts = divide_up(row_length(problem), uint64_t{each} * lanes);
  }
};

// For blocks of at most `threads`, which take at most `each` items. Columns that one block cannot
// span are cut into strips of at most `strip`. That and their width are multiples of `unit`.
inline ColumnShape column_shape(const ProblemShape &problem, uint64_t threads, uint64_t each,
                                uint64_t strip, uint64_t unit = 1) {
  constexpr uint64_t SECTOR_BYTES = 32;
  const uint64_t length = row_length(problem);
  const uint64_t spanning_lanes = divide_up(length, each);
  const uint64_t widest = std::max(strip, threads / spanning_lanes / WARP_THREADS * WARP_THREADS);
  const uint64_t even = divide_up(problem.stride, divide_up(problem.stride, widest));
  // Strips start on cache lines if the array's lines all do.
  const bool aligns = problem.stride % WARP_THREADS == 0 && widest % WARP_THREADS == 0;
  const uint64_t width = std::min(round_up(even, aligns ? WARP_THREADS : unit), problem.stride);
  const uint64_t sector_lanes =
      std::min(divide_up(SECTOR_BYTES, width * problem.item_bytes), length);
  const uint64_t lanes = std::min(threads / width, std::max(spanning_lanes, sector_lanes));
  const uint64_t parts = divide_up(length, lanes * each);
  const uint64_t all_slabs = problem.rows / problem.stride;
  const uint64_t slabs = parts > 1 ? 1 : std::min(all_slabs, threads / (width * lanes));
  ColumnShape shape{static_cast<unsigned>(slabs),    static_cast<unsigned>(lanes),
                    static_cast<unsigned>(width),    0,
                    divide_up(all_slabs, slabs),     0,
                    divide_up(problem.stride, width)};
  shape.cut(problem, parts);
  return shape;
}

// A short column would give a thread too few loads, so it takes this many: see short_columns.cuh.
constexpr int THREAD_COLUMNS = 4;

// Such a scan stores parts of sectors, which costs more than few loads do from 9 items on.
inline bool scans_short_columns(const ProblemShape &problem) { return row_length(problem) <= 8; }
inline bool reduces_short_columns(const ProblemShape &problem) {
  return row_length(problem) <= (problem.stride < WARP_THREADS ? 8 : 32);
}

// Long parts, in whole waves of blocks.
inline ColumnShape column_reduce_shape(const ProblemShape &problem, const GpuLimits &gpu) {
  constexpr uint64_t USUAL_EACH = 256, FEWEST_EACH = 16, MOST_EACH = 1 << 20, MOST_WAVES = 8;
  const uint64_t wave = uint64_t{2} * gpu.sm_count;
  const uint64_t blocks =
      wave * std::min(divide_up(problem.n, wave * LARGE_BLOCK * USUAL_EACH), MOST_WAVES);
  const uint64_t each =
      std::clamp(divide_up(problem.n, blocks * LARGE_BLOCK), FEWEST_EACH, MOST_EACH);
  ColumnShape shape = column_shape(problem, LARGE_BLOCK, each, 128);
  const uint64_t parts = std::max<uint64_t>(blocks / (shape.groups * shape.strips), 1);
  if (parts < shape.parts) shape.cut(problem, parts);
  return shape;
}

inline ColumnShape column_partials_shape(const ProblemShape &problem) {
  ColumnShape shape = column_shape(problem, LARGE_BLOCK, 16, 8);
  shape.cut(problem, 1);
  return shape;
}

constexpr int COLUMN_SCAN_BLOCK = 384, COLUMN_SCAN_BLOCKS_PER_SM = 3;
// Larger tiles would leave L1 too small for the loads in flight.
constexpr uint64_t COLUMN_TILE_BYTES = 56 * KIB;

// For tiles of at most `fitting` items, which is at least one for each thread.
inline ColumnShape column_scan_shape(const ProblemShape &problem, const GpuLimits &gpu,
                                     uint64_t fitting) {
  constexpr uint64_t FEWEST_EACH = 15;
  const uint64_t items =
      std::min(fitting, std::max(problem.n / (2 * gpu.sm_count), FEWEST_EACH * COLUMN_SCAN_BLOCK));
  // Runs of an odd length start in different banks.
  const auto odd_share = [&](uint64_t threads) { return ((items / threads) - 1) | 1; };
  // Narrow strips have fewer statuses, but an edge that splits cache lines costs more than they do.
  // With strips of whole sectors, it costs less where every line or every other starts on one.
  constexpr uint64_t SECTOR_WORDS = 8;
  const uint64_t uncut = problem.stride % (SECTOR_WORDS / 2) == 0 ? 192 : 288;
  const uint64_t unaligned_strip = problem.stride <= uncut ? uncut
                                   : problem.stride <= 800 ? 96
                                                           : 128;
  const uint64_t strip = problem.stride % WARP_THREADS == 0 ? 64 : unaligned_strip;
  ColumnShape shape =
      column_shape(problem, COLUMN_SCAN_BLOCK, odd_share(COLUMN_SCAN_BLOCK), strip, SECTOR_WORDS);
  shape.cut(problem, divide_up(row_length(problem), odd_share(shape.threads()) * shape.lanes));
  shape.each |= 1;
  // Strips gain nothing by it.
  if (shape.strips == 1) shape.lookahead = gpu.sm_count;
  return shape;
}

} // namespace coopbench
