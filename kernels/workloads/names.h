/* What flags, files and messages call the parts of a problem. */
#pragma once

#include "strategy.h"

/* Static, so that libcoopbench claims none of these names in a user's program. */
static const char *const algo_names[CB_ALGO_COUNT] = {"reduce", "inclusive-scan", "exclusive-scan",
                                                      "cg"};
static const char *const op_names[CB_OP_COUNT] = {
    "sum", "min", "max", "argmin", "argmax", "dot", "variance", "logsumexp", "recurrence"};
static const char *const dtype_names[CB_DTYPE_COUNT] = {
    "f32", "f64", "f16", "bf16", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "bool"};
static const char *const nan_rule_names[CB_NAN_RULE_COUNT] = {"ignore", "propagate"};

static inline const char *op_name_of(const cb_problem *problem) {
  return problem->op == CB_PLUGIN_OP ? problem->plugin_op->name : op_names[problem->op];
}
