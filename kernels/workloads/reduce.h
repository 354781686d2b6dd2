/* Reduce: one result for each row or, with --steps, for each of several dependent sums. */
#pragma once

#include "workloads/workload.h"

/* Checks output `index`. A step's weight comes from the output before it, which another item
 * checks. */
CB_INLINE void reduce_check(const Task *task, const cb_problem *problem, uint64_t index,
                            Findings *found) {
  const uint32_t step = (uint32_t)(index % problem->steps);
  const cb_dtype dtype = cb_output_dtype(problem);
  const uint32_t weight = step ? cb_step_weight(load_bits(task->out, index - 1, dtype), step) : 1;
  const Row row = row_at(problem, &task->data.rows, index / problem->steps);
  check_output(task, problem, index, load_bits(task->out, index, dtype),
               reference_of_row(task, problem, row), row.length, weight, found);
}

#ifndef __CUDACC__

static uint64_t reduce_item_checking(const Task *task, uint64_t index) {
  (void)task;
  return index;
}

static bool reduce_is_valid(const cb_problem *problem, char reason[REASON_SIZE]) {
  if (problem->reverse) return cb_refuse(reason, "the flag '--reverse' is for scans, not reduce");
  if (problem->op == CB_RECURRENCE)
    return cb_refuse(reason, "'recurrence' is an operator for scans, not reduce");
  if (problem->steps == 1) return true;
  if (problem->offset_bytes)
    return cb_refuse(reason, "'%u' steps cannot go with --ragged", problem->steps);
  if (problem->op != CB_SUM || problem->segments > 1)
    return cb_refuse(reason,
                     "'%u' steps need a sum reduction of one row: see --op, --segments and --shape",
                     problem->steps);
  if (!cb_widens(problem)) return true;
  return cb_refuse(reason, "'%u' steps take neither bool nor a wider --out-dtype", problem->steps);
}

static Arrays reduce_arrays(const cb_problem *problem) {
  return cb_arrays_with_output(
      problem, (ArrayShape){cb_output_count(problem), cb_output_dtype(problem), 0}, 1);
}

/* The sums of 16-bit floats are f32, so only an f16's range limits them. */
static TestPatterns reduce_test_patterns(const cb_problem *problem) {
  const uint64_t largest = cb_dtype_size(problem->dtype) == 2 ? 1 << 15 : UINT64_MAX;
  if (!cb_op_is_extreme(problem->op)) return cb_sum_patterns(problem, largest);
  return cb_extreme_patterns(
      problem, (TestPatterns){.count = 6,
                              .patterns = {PATTERN_LAST, PATTERN_FIRST, PATTERN_TILE_START,
                                           PATTERN_TILE_END, PATTERN_TIES, PATTERN_IDENTITY}});
}

static const Job reduce_job = {.name = "reduce",
                               .capability = CB_CAN_REDUCE,
                               .is_valid = reduce_is_valid,
                               .arrays = reduce_arrays,
                               .bytes_moved = cb_bytes_of_one_pass,
                               .test_patterns = reduce_test_patterns,
                               .item_checking = reduce_item_checking};

#endif
