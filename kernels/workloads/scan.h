/* Scan: for each element, the reduction of its row up to it, with or without the element itself. */
#pragma once

#include "workloads/workload.h"

/* The threads of a warp walk different chunks, so at every element one of them would wait for the
 * memory. Elements that are loaded together share that wait. */
enum { LOADED_TOGETHER = 4 };

typedef struct {
  uint64_t input, output;
} ScanElement;

CB_INLINE void load_elements(const Task *task, cb_dtype dtype, uint64_t first, int left,
                             ScanElement *elements) {
  for (int i = 0; i < LOADED_TOGETHER; i++) {
    elements[i].input = i < left ? load_bits(task->inputs[0], first + i, dtype) : 0;
    elements[i].output = i < left ? load_bits(task->out, first + i, dtype) : 0;
  }
}

/* Moving the rest up keeps them in registers, which an index would not. */
CB_INLINE ScanElement take_first(ScanElement *elements) {
  const ScanElement first = elements[0];
  for (int i = 1; i < LOADED_TOGETHER; i++) elements[i - 1] = elements[i];
  return first;
}

/* Checks the outputs of one chunk of one row. */
CB_INLINE void scan_check(const Task *task, const cb_problem *problem, uint64_t item,
                          Findings *found) {
  const uint64_t row = item / task->tree.chunks_per_row;
  const uint64_t chunk = item % task->tree.chunks_per_row;
  const uint64_t length = task->data.row_length;
  const int count = (int)lesser(CHUNK, length - (chunk * CHUNK));
  Reference before = reference_before_chunk(task, problem, row, chunk);
  ScanElement loaded[LOADED_TOGETHER];
  KEEP_ROLLED
  for (int i = 0; i < count; i++) {
    const uint64_t position = (chunk * CHUNK) + i;
    const uint64_t index = (row * length) + position;
    if (i % LOADED_TOGETHER == 0) load_elements(task, problem->dtype, index, count - i, loaded);
    const ScanElement element = take_first(loaded);
    const Reference after = join(problem, before, reference_of(problem, element.input, position));
    /* An exclusive sum may be the inclusive one less the element, and then rounds as that does. */
    before.magnitude = after.magnitude;
    check_output(task, problem, index, element.output,
                 problem->algo == CB_INCLUSIVE_SCAN ? after : before, position + 1, 1, found);
    before = after;
  }
}

#ifndef __CUDACC__

#include "workloads/names.h"

static uint64_t scan_item_checking(const Task *task, uint64_t index) {
  const uint64_t length = task->data.row_length;
  return (index / length * task->tree.chunks_per_row) + (index % length / CHUNK);
}

static bool scan_is_valid(const cb_problem *problem, char reason[REASON_SIZE]) {
  if (cb_op_is_arg(problem->op))
    return cb_refuse(reason, "'%s' is an operator for reduce, not scans", op_names[problem->op]);
  if (problem->steps == 1) return true;
  return cb_refuse(reason, "'%u' steps need a sum reduction, not a scan", problem->steps);
}

static Arrays scan_arrays(const cb_problem *problem) {
  return (Arrays){.input_count = 1,
                  .inputs = {{problem->n, problem->dtype, problem->offset}},
                  .output = {problem->n, cb_output_dtype(problem), problem->offset},
                  .output_rows = problem->segments};
}

/* The outputs keep the input's type. In 16 bits, only sums of 1 and -1 stay small enough to show
 * one missing element. */
static TestPatterns scan_test_patterns(const cb_problem *problem) {
  const uint64_t largest = cb_dtype_size(problem->dtype) == 2 ? 1 : UINT64_MAX;
  if (problem->op == CB_SUM) return cb_sum_patterns(problem, largest);
  return (TestPatterns){
      .count = 3, .patterns = {PATTERN_RAMP, PATTERN_TIES, PATTERN_FIRST}, .probed = PATTERN_FIRST};
}

static const Job scan_job = {.name = "scan",
                             .capability = CB_CAN_SCAN,
                             .is_valid = scan_is_valid,
                             .arrays = scan_arrays,
                             .bytes_moved = cb_bytes_of_one_pass,
                             .test_patterns = scan_test_patterns,
                             .item_checking = scan_item_checking};

#endif
