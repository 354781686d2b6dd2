#include "builtin.h"

extern const cb_strategy cpu_multi_launch, cpu_grid_sync, cpu_block_draining, cpu_auto, cpu_exact;

const cb_strategy *const cb_cpu_strategies[] = {
    &cpu_multi_launch, &cpu_grid_sync, &cpu_block_draining, &cpu_auto, &cpu_exact, NULL};
