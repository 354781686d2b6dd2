/* The GPU strategies. table.c lists them for the command line. */
#pragma once

#include "strategy.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const cb_strategy cb_multi_launch, cb_grid_sync, cb_block_draining, cb_cub, cb_pipeline,
    cb_look_back, cb_dependent_launch, cb_atomic, cb_cluster, cb_mailbox, cb_single_block, cb_auto,
    cb_cub_reproducible, cb_ticket, cb_fallback, cb_cub_atomic, cb_exact;

/* Not in the table: every strategy hands it the reductions whose rows need no grid-wide barrier. */
extern const cb_strategy cb_independent_rows;

/* Nor are these parts of `auto`, which take the problems with cb_special_needs. */
extern const cb_strategy cb_merge_path, cb_column_reduce, cb_special_reduce, cb_widened_extremum,
    cb_row_scan, cb_column_scan;

/* The parts of `auto` and `cub` that take one operator each. They have a plan's state to
 * themselves. */
extern const cb_strategy cb_auto_dot, cb_auto_variance, cb_auto_logsumexp, cb_auto_recurrence,
    cb_cub_dot, cb_cub_variance, cb_cub_logsumexp, cb_cub_recurrence;

/* A plan depends on where in a cache line of this size the input starts. */
enum { CB_LINE_BYTES = 128 };

/* What the strategies that share all their load, warp and block code can do. */
#define CB_CAN_DO_ALL (CB_CAN_REDUCE | CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_CAN_STEPS | CB_CAN_SHAPE)

#ifdef __cplusplus
}
#endif
