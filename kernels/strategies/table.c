#include "builtin.h"
#include "strategies/strategies.h"

/* In the order of a race's rows. */
const cb_strategy *const cb_gpu_strategies[] = {
    &cb_multi_launch,
    &cb_grid_sync,
    &cb_block_draining,
    &cb_cub,
    &cb_pipeline,
    &cb_look_back,
    &cb_dependent_launch,
    &cb_atomic,
    &cb_cluster,
    &cb_mailbox,
    &cb_single_block,
    &cb_auto,
    &cb_cub_reproducible,
    &cb_ticket,
    &cb_fallback,
    &cb_cub_atomic,
    &cb_exact,
    NULL,
};
