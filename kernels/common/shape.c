#include "common/shape.h"

/* One block finishes this much sooner than several blocks can meet. */
enum { ONE_BLOCK_BYTES = 64 * KIB };

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }
static uint64_t clamp(uint64_t value, uint64_t low, uint64_t high) {
  return value < low ? low : least(value, high);
}

static uint64_t lead_bytes(const cb_problem *problem) {
  return problem->offset * cb_dtype_size(problem->dtype) % LINE_BYTES;
}

static uint64_t row_bytes(const cb_problem *problem) {
  return problem->n / problem->segments * cb_dtype_size(problem->dtype);
}

uint64_t frame_bytes(const cb_problem *problem) {
  return lead_bytes(problem) + (problem->n * cb_dtype_size(problem->dtype));
}

uint64_t row_frame_bytes(const cb_problem *problem) {
  return lead_bytes(problem) + row_bytes(problem);
}

int block_for(const cb_problem *problem, uint64_t bytes) {
  if (problem->block) return problem->block;
  if (bytes <= ONE_BLOCK_BYTES) return (int)round_up(divide_up(bytes, THREAD_BYTES), WARP_THREADS);
  return bytes <= (uint64_t)2 * MIB ? 256 : 512;
}

int reduce_grid_for(const cb_problem *problem, int block, unsigned most_blocks) {
  const uint64_t rows = problem->segments;
  if (problem->grid) return (int)(rows * clamp(problem->grid / rows, 1, INT32_MAX));
  const uint64_t tiles = divide_up(row_frame_bytes(problem), tile_bytes(block));
  return (int)(rows * clamp(most_blocks / rows, 1, tiles));
}

GridLimit streaming_reduce_shape(const cb_problem *problem, const cb_device *device) {
  const uint64_t bytes = row_frame_bytes(problem);
  GridLimit shape = {block_for(problem, bytes), 4U * device->sm_count};
  /* An argmin's registers leave room for only one block of 1,024 on an SM, which then idles. */
  if (bytes > (uint64_t)256 * MIB && !problem->block && !cb_op_is_arg(problem->op))
    shape.block = MAX_BLOCK_THREADS;
  /* Short-lived blocks sweep memory in order, which some cards' DRAM rewards by 2%. Long-lived
   * ones drift apart, but leave fewer partials. */
  if (frame_bytes(problem) > (uint64_t)512 * MIB)
    shape.most_blocks = (unsigned)least(frame_bytes(problem) / ((uint64_t)128 * KIB), 65536);
  return shape;
}

unsigned streaming_scan_blocks(const cb_device *device) { return 32U * device->sm_count; }

GridLimit steps_shape(const cb_problem *problem, const cb_device *device) {
  /* A meeting costs more than one SM takes to read its shared memory, and grows with the grid. */
  const uint64_t bytes = frame_bytes(problem);
  GridLimit shape = {512, (bytes <= (uint64_t)32 * MIB ? 1U : 2U) * device->sm_count};
  if (bytes <= (uint64_t)4 * MIB)
    shape = (GridLimit){128, least(divide_up(bytes, (uint64_t)16 * KIB), shape.most_blocks)};
  if (bytes <= (uint64_t)192 * KIB) shape = (GridLimit){256, 1};
  if (problem->block) shape.block = problem->block;
  return shape;
}

ChunkShape chunk_shape(const cb_problem *problem, int block, unsigned most_blocks) {
  const uint64_t tiles = divide_up(frame_bytes(problem), tile_bytes(block));
  const uint64_t each = divide_up(tiles, problem->grid ? (unsigned)problem->grid : most_blocks);
  return (ChunkShape){problem->grid ? problem->grid : (int)divide_up(tiles, each), each};
}

bool rows_are_independent(const cb_problem *problem, const cb_device *device) {
  return problem->segments > 1 &&
         (problem->segments >= (uint64_t)device->sm_count || row_bytes(problem) <= ONE_BLOCK_BYTES);
}

RowShape row_shape(const cb_problem *problem) {
  const uint64_t threads = divide_up(row_bytes(problem), THREAD_BYTES);
  RowShape shape = {.block = problem->block};
  if (threads <= WARP_THREADS) {
    /* Two lanes side by side read a whole 32-byte sector. */
    shape.lanes = row_bytes(problem) > VECTOR_BYTES ? 2 : 1;
    while (shape.lanes < threads) shape.lanes *= 2;
    if (!shape.block) shape.block = 256;
  } else {
    if (!shape.block) shape.block = (int)least(round_up(threads, WARP_THREADS), 512);
    shape.lanes = (unsigned)shape.block;
  }
  shape.grid = (int)divide_up(problem->segments, (unsigned)shape.block / shape.lanes);
  return shape;
}

int cluster_block_for(const cb_problem *problem, uint64_t bytes) {
  if (problem->block) return problem->block;
  /* Spread the data over 16 SMs, one tile each if that is enough. */
  const uint64_t threads = round_up(divide_up(bytes, (uint64_t)16 * THREAD_BYTES), WARP_THREADS);
  if (problem->algo == CB_REDUCE && threads > MAX_BLOCK_THREADS) return block_for(problem, bytes);
  return (int)clamp(threads, 128, MAX_BLOCK_THREADS);
}
