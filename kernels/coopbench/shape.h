// Tile sizes and launch shapes: plain C++ arithmetic that needs no GPU. A block or grid that the
// problem asks for always wins over the defaults, which are tuned on H100 and H200.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace coopbench {

constexpr int WARP_THREADS = 32;
constexpr int MAX_BLOCK_THREADS = 1024;
constexpr int SMALL_BLOCK = 256;
constexpr int LARGE_BLOCK = 512; // whole blocks of it fill any GPU's SM
constexpr int VECTOR_BYTES = 16; // the widest load that a thread can make
constexpr int LINE_BYTES = 128;
constexpr int THREAD_VECTORS = 4; // loads in flight for each thread
constexpr int THREAD_BYTES = THREAD_VECTORS * VECTOR_BYTES;
constexpr int WARP_TILE_VECTORS = THREAD_VECTORS * WARP_THREADS;
constexpr int WARP_TILE_BYTES = WARP_TILE_VECTORS * VECTOR_BYTES;
constexpr uint64_t KIB = 1024, MIB = KIB * KIB;

// One block finishes this much sooner than several blocks can synchronise.
constexpr uint64_t ONE_BLOCK_BYTES = 64 * KIB;

// The sizes of a reduction or scan. problem_shape(), in launch.cuh, makes one for an array.
struct ProblemShape {
  uint64_t n;          // items in all, at least 1
  uint64_t rows;       // independent rows of n / rows items; divides n
  unsigned item_bytes; // an item that has a vector to itself counts as VECTOR_BYTES
  unsigned lead_bytes; // how far into its cache line the input starts
  unsigned steps = 1;  // dependent reductions of one row; above 1 only if the operator HAS_STEPS
  int block = 0, grid = 0; // the launch shape asked for; 0 leaves the choice to the algorithm
  // Only the algorithms for such rows read these two.
  uint64_t stride = 1; // from one item of a row to the next: see columns.cuh
  bool ragged = false; // offsets give the rows, whose number need not divide n: see ragged.cuh
};

struct GpuLimits {
  int cc; // compute capability, 90 for 9.0
  int sm_count;
  size_t l2_bytes;
  int sm_threads = 2048; // the most that one SM holds
};

inline uint64_t divide_up(uint64_t value, uint64_t by) { return (value + by - 1) / by; }
inline uint64_t round_up(uint64_t value, uint64_t to) { return divide_up(value, to) * to; }
inline uint64_t tile_bytes(int block) { return uint64_t{THREAD_BYTES} * block; }

inline uint64_t row_length(const ProblemShape &problem) { return problem.n / problem.rows; }
inline uint64_t row_bytes(const ProblemShape &problem) {
  return row_length(problem) * problem.item_bytes;
}

// From the cache line in which the input starts to the end of the input, or of its first row.
inline uint64_t view_bytes(const ProblemShape &problem) {
  return problem.lead_bytes + (problem.n * problem.item_bytes);
}
inline uint64_t row_view_bytes(const ProblemShape &problem) {
  return problem.lead_bytes + row_bytes(problem);
}

// The block size for a kernel that takes `bytes` in tiles.
inline int block_for(const ProblemShape &problem, uint64_t bytes) {
  if (problem.block) return problem.block;
  if (bytes <= ONE_BLOCK_BYTES) return round_up(divide_up(bytes, THREAD_BYTES), WARP_THREADS);
  return bytes <= 2 * MIB ? SMALL_BLOCK : LARGE_BLOCK;
}

// Spreads the data over a cluster's 16 SMs, one tile each if that is enough.
inline int cluster_block_for(const ProblemShape &problem, uint64_t bytes) {
  if (problem.block) return problem.block;
  const uint64_t threads = round_up(divide_up(bytes, 16 * THREAD_BYTES), WARP_THREADS);
  return std::clamp<uint64_t>(threads, 128, MAX_BLOCK_THREADS);
}

// A reduction that outgrows one cluster's tiles uses many clusters of ordinary blocks.
inline int cluster_reduce_block_for(const ProblemShape &problem, uint64_t bytes) {
  return bytes <= 16 * tile_bytes(MAX_BLOCK_THREADS) ? cluster_block_for(problem, bytes)
                                                     : block_for(problem, bytes);
}

// The grid of a reduction: the same number of blocks for each row, at most `most_blocks` in all.
inline int reduce_grid_for(const ProblemShape &problem, int block, unsigned most_blocks) {
  const uint64_t rows = problem.rows;
  if (problem.grid) return rows * std::max<uint64_t>(problem.grid / rows, 1);
  const uint64_t tiles = divide_up(row_view_bytes(problem), tile_bytes(block));
  return rows * std::clamp<uint64_t>(most_blocks / rows, 1, tiles);
}

struct GridLimit {
  int block;
  unsigned most_blocks;
};

// For a reduction whose blocks need not be co-resident.
inline GridLimit streaming_reduce_shape(const ProblemShape &problem, const GpuLimits &gpu,
                                        bool fits_32_registers) {
  const uint64_t bytes = row_view_bytes(problem);
  const int threads = gpu.cc > 90 ? std::min(gpu.sm_threads, 1536) : gpu.sm_threads;
  const unsigned full_wave = threads / LARGE_BLOCK * gpu.sm_count;
  GridLimit shape{block_for(problem, bytes), full_wave};
  // An SM that holds only one block idles while that block finishes.
  const bool holds_two = fits_32_registers && gpu.cc >= 80 && threads >= 2 * MAX_BLOCK_THREADS;
  if (bytes > 256 * MIB && !problem.block && holds_two) shape.block = MAX_BLOCK_THREADS;
  // Short-lived blocks sweep memory in order, which some cards' DRAM rewards by 2%. Long-lived
  // ones drift apart, but leave fewer partials.
  if (view_bytes(problem) > 512 * MIB)
    shape.most_blocks = std::min<uint64_t>(view_bytes(problem) / (128 * KIB), 65536);
  return shape;
}

// For a reduction whose blocks end cheaply, and of whose partials each thread of one block polls
// `in_flight` in a trip.
inline GridLimit ticket_reduce_shape(const ProblemShape &problem, const GpuLimits &gpu,
                                     unsigned in_flight) {
  const uint64_t bytes = view_bytes(problem);
  const uint64_t sms = gpu.sm_count;
  const bool small = bytes <= 128 * KIB * sms;
  const int block = problem.block ? problem.block : small ? SMALL_BLOCK : LARGE_BLOCK;
  const uint64_t tiles = divide_up(row_view_bytes(problem), tile_bytes(block));
  // Many short blocks even out over whichever SMs are free. But on few SMs, starting a block takes
  // time from its loads, and it takes a gibibyte to make up for another trip.
  const uint64_t trips = 1 + (bytes >> 30);
  uint64_t most =
      std::min({divide_up(bytes, 128 * KIB), sms * sms, trips * in_flight * block * problem.rows});
  most = small ? std::min<uint64_t>(2 * sms, SMALL_BLOCK) : std::max(most, 2 * sms);
  const uint64_t each = divide_up(tiles, std::max<uint64_t>(most / problem.rows, 1));
  return {block, static_cast<unsigned>(divide_up(tiles, each) * problem.rows)};
}

// If all tiles were loaded at once, the first could arrive last and hold up every store. So only
// the first few are, and each later one starts some cycles after the one before.
struct Stagger {
  unsigned at_once, cycles;
};

// One block stores its tile while the other's arrives.
constexpr unsigned WAVE_BLOCKS_PER_SM = 2;
constexpr int WAVE_DATA_WARPS = 8; // at most, beside the one that exchanges
constexpr int LARGEST_WAVE_BLOCK = (1 + WAVE_DATA_WARPS) * WARP_THREADS;

struct WaveShape {
  int block, grid;
  unsigned warp_tiles; // in each block's tile
  uint64_t waves;
  Stagger stagger;
};

// For a scan whose blocks each hold one tile, of at most `fitting` warp tiles.
inline WaveShape wave_shape(const ProblemShape &problem, const GpuLimits &gpu, uint64_t fitting) {
  constexpr uint64_t AT_ONCE_BYTES = 8 * KIB, BYTES_PER_CYCLE = 32; // for each SM
  const uint64_t all = divide_up(view_bytes(problem), WARP_TILE_BYTES);
  const uint64_t blocks = uint64_t{WAVE_BLOCKS_PER_SM} * gpu.sm_count;
  const uint64_t largest = std::min<uint64_t>(fitting, WARP_THREADS);
  const uint64_t waves = divide_up(all, blocks * largest);
  const uint64_t in_wave = divide_up(all, waves);
  // A warp for each of the SM's four schedulers costs no more time than one.
  const uint64_t each = std::max(divide_up(in_wave, blocks), std::min({all, largest, uint64_t{4}}));
  const uint64_t warps = divide_up(each, divide_up(each, WAVE_DATA_WARPS));
  const uint64_t tile = each * WARP_TILE_BYTES;
  return {static_cast<int>((1 + warps) * WARP_THREADS),
          static_cast<int>(divide_up(in_wave, each)),
          static_cast<unsigned>(each),
          waves,
          {static_cast<unsigned>(AT_ONCE_BYTES * gpu.sm_count / tile),
           static_cast<unsigned>(tile / (BYTES_PER_CYCLE * gpu.sm_count))}};
}

// For a scan whose blocks need not be co-resident.
inline unsigned streaming_scan_blocks(const GpuLimits &gpu) { return 32U * gpu.sm_count; }

// For a kernel whose blocks synchronise after every step. That costs more than one SM takes to read
// its shared memory, and grows with the grid, so small inputs get few blocks.
inline GridLimit steps_shape(const ProblemShape &problem, const GpuLimits &gpu) {
  const uint64_t bytes = view_bytes(problem);
  GridLimit shape{512, (bytes <= 32 * MIB ? 1U : 2U) * gpu.sm_count};
  if (bytes <= 4 * MIB)
    shape = {128, std::min<unsigned>(divide_up(bytes, 16 * KIB), shape.most_blocks)};
  if (bytes <= 192 * KIB) shape = {256, 1};
  if (problem.block) shape.block = problem.block;
  return shape;
}

struct ChunkShape {
  int grid;
  uint64_t tiles; // in each block's chunk
};

inline ChunkShape chunk_shape(const ProblemShape &problem, int block, unsigned most_blocks) {
  const uint64_t tiles = divide_up(view_bytes(problem), tile_bytes(block));
  const uint64_t each = divide_up(tiles, problem.grid ? problem.grid : most_blocks);
  return {problem.grid ? problem.grid : static_cast<int>(divide_up(tiles, each)), each};
}

// Whether a reduction's rows are so short, or so many, that none should span blocks. Such rows are
// for IndependentRowsReduce; the other algorithms give every row at least a block.
inline bool rows_are_independent(const ProblemShape &problem, const GpuLimits &gpu) {
  return problem.rows > 1 && (problem.rows >= static_cast<uint64_t>(gpu.sm_count) ||
                              row_bytes(problem) <= ONE_BLOCK_BYTES);
}

// One block finishes these sooner than two can synchronise.
inline bool is_tiny_reduction(const ProblemShape &problem) {
  return problem.rows == 1 && row_bytes(problem) <= 32 * KIB;
}
inline bool is_tiny_scan(const ProblemShape &problem) {
  return problem.n * problem.item_bytes <= 16 * KIB;
}

// Rows so short that a thread takes each, from a tile in shared memory.
inline bool rows_are_tiny(const ProblemShape &problem) {
  return !problem.block && row_length(problem) <= 40;
}

// The tiny rows in a tile. A multiple of 16 keeps every tile as aligned as the first.
inline unsigned tiny_rows_in_tile(const ProblemShape &problem) {
  const uint64_t room = tile_bytes(SMALL_BLOCK) - (problem.lead_bytes ? VECTOR_BYTES : 0);
  return room / row_bytes(problem) / 16 * 16;
}

struct RowShape {
  int block, grid;
  unsigned lanes; // for each row: a power of two up to a warp, or the whole block
};

inline RowShape row_shape(const ProblemShape &problem) {
  const uint64_t threads = divide_up(row_bytes(problem), THREAD_BYTES);
  RowShape shape{problem.block, 0, 0};
  if (threads <= WARP_THREADS) {
    // Two lanes side by side read a whole 32-byte sector.
    shape.lanes = row_bytes(problem) > VECTOR_BYTES ? 2 : 1;
    while (shape.lanes < threads) shape.lanes *= 2;
    if (!shape.block) shape.block = 256;
  } else {
    if (!shape.block) shape.block = std::min<uint64_t>(round_up(threads, WARP_THREADS), 512);
    shape.lanes = shape.block;
  }
  shape.grid = divide_up(problem.rows, shape.block / shape.lanes);
  return shape;
}

} // namespace coopbench
