/* What flags, files and messages call the parts of a problem. */
#pragma once

#include "strategy.h"

/* Static, so that libcoopbench claims none of these names in a user's program. */
static const char *const algo_names[CB_ALGO_COUNT] = {"reduce", "inclusive-scan", "exclusive-scan"};
static const char *const op_names[CB_OP_COUNT] = {"sum", "min", "max", "argmin", "argmax"};
static const char *const dtype_names[CB_DTYPE_COUNT] = {
    "f32", "f64", "f16", "bf16", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "bool"};
static const char *const nan_rule_names[CB_NAN_RULE_COUNT] = {"ignore", "propagate"};
