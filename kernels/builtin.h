/* The strategies and ceilings that are built into coopbench. Every table ends with NULL. */
#pragma once

#include "strategy.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const cb_strategy *const cb_gpu_strategies[];
extern const cb_strategy *const cb_cpu_strategies[];

/* Plain reads (CB_CAN_REDUCE) and copies (CB_CAN_SCAN) of a problem's input. They compute
 * nothing and may overwrite its output. The fastest of them is the problem's ceiling. */
extern const cb_strategy *const cb_gpu_ceilings[];
extern const cb_strategy *const cb_cpu_ceilings[];

/* CUB_VERSION of the `cub` strategy: 300001 is 3.0.1. */
extern const int cb_cub_version;

#ifdef __cplusplus
}
#endif
