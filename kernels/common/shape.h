/* Tile sizes and launch shapes: plain arithmetic that needs no GPU. A block or grid that the
 * problem asks for always wins over the defaults, which are tuned on H100 and H200. */
#ifndef COOPBENCH_COMMON_SHAPE_H
#define COOPBENCH_COMMON_SHAPE_H

#include "strategy.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  WARP_THREADS = 32,
  MAX_BLOCK_THREADS = 1024,
  VECTOR_BYTES = 16,
  LINE_BYTES = 128,
  THREAD_VECTORS = 4, /* loads in flight for each thread */
  THREAD_BYTES = THREAD_VECTORS * VECTOR_BYTES,
  SPAN_VECTORS = THREAD_VECTORS * WARP_THREADS,
  SPAN_BYTES = SPAN_VECTORS * VECTOR_BYTES,
  KIB = 1024,
  MIB = KIB * KIB
};

CB_INLINE uint64_t divide_up(uint64_t value, uint64_t by) { return (value + by - 1) / by; }
CB_INLINE uint64_t round_up(uint64_t value, uint64_t to) { return divide_up(value, to) * to; }
CB_INLINE uint64_t tile_bytes(int block) { return (uint64_t)block * THREAD_BYTES; }

/* From the cache line in which the input starts to the end of the input, or of its first row. */
uint64_t frame_bytes(const cb_problem *problem);
uint64_t row_frame_bytes(const cb_problem *problem);

/* The block size for a kernel that takes `bytes` in tiles. */
int block_for(const cb_problem *problem, uint64_t bytes);
int cluster_block_for(const cb_problem *problem, uint64_t bytes);

/* The grid of a reduction: the same number of blocks for each row, at most `most_blocks` in all. */
int reduce_grid_for(const cb_problem *problem, int block, unsigned most_blocks);

typedef struct {
  int block;
  unsigned most_blocks;
} GridLimit;

/* For kernels whose blocks need not be co-resident. */
GridLimit streaming_reduce_shape(const cb_problem *problem, const cb_device *device);
unsigned streaming_scan_blocks(const cb_device *device);

/* For a kernel whose blocks meet after every dependent step. */
GridLimit steps_shape(const cb_problem *problem, const cb_device *device);

typedef struct {
  int grid;
  uint64_t tiles; /* in each block's chunk */
} ChunkShape;

ChunkShape chunk_shape(const cb_problem *problem, int block, unsigned most_blocks);

typedef struct {
  int block, grid;
  unsigned lanes; /* for each row: a power of two up to a warp, or the whole block */
} RowShape;

/* Whether a reduction's rows are so short, or so many, that none should span blocks. */
bool rows_are_independent(const cb_problem *problem, const cb_device *device);
RowShape row_shape(const cb_problem *problem);

#ifdef __cplusplus
}
#endif
#endif
