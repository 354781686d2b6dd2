/* Scan: for each element, the reduction of its row up to it, with or without the element itself. */
#pragma once

#include "workloads/workload.h"

/* The threads of a warp walk different chunks, so at every element one of them would wait for the
 * memory. Elements that are loaded together share that wait. */
enum { LOADED_TOGETHER = 3 };

typedef struct {
  Operands input;
  uint64_t output;
} ScanElement;

CB_INLINE void load_elements(const Task *task, const cb_problem *problem, Line line, uint64_t first,
                             int left, ScanElement *elements) {
  /* Unlike cb_output_dtype, this is a constant wherever the dtype is. */
  const cb_dtype output = cb_widens(problem) ? cb_output_dtype(problem) : problem->dtype;
  for (int i = 0; i < LOADED_TOGETHER; i++) {
    const uint64_t index = index_in(line, first + i);
    const Operands none = {0, 0};
    elements[i].input = i < left ? load_operands(task, problem, index) : none;
    elements[i].output = i < left ? load_bits(task->out, index, output) : 0;
  }
}

/* Moving the rest up keeps them in registers, which an index would not. */
CB_INLINE ScanElement take_first(ScanElement *elements) {
  const ScanElement first = elements[0];
  for (int i = 1; i < LOADED_TOGETHER; i++) elements[i - 1] = elements[i];
  return first;
}

/* Checks the outputs of one chunk of one line. */
CB_INLINE void scan_check(const Task *task, const cb_problem *problem, uint64_t item,
                          Findings *found) {
  const Rows *rows = &task->data.rows;
  LinePlace start = node_of_item(problem, rows, task->tree.chunks_per_line, item);
  start.position *= CHUNK;
  const Line line = line_at(problem, rows, start.line);
  const int count = (int)lesser(CHUNK, rows->line_length - start.position);
  const bool inclusive = problem->algo == CB_INCLUSIVE_SCAN;
  Row row = row_holding(problem, rows, start);
  Reference before = reference_between(task, problem, start.line, row.begin, start.position);
  ScanElement loaded[LOADED_TOGETHER];
  KEEP_ROLLED
  for (int i = 0; i < count; i++) {
    const uint64_t position = start.position + i;
    if (problem->offset_bytes && position == row.begin + row.length) {
      row = row_after(problem, rows, row);
      before = empty_reference(problem);
    }
    if (i % LOADED_TOGETHER == 0) load_elements(task, problem, line, position, count - i, loaded);
    const ScanElement element = take_first(loaded);
    const Reference after = join(problem, before, reference_of(problem, element.input, position));
    /* An exclusive sum may be the inclusive one less the element, and then rounds as that does. */
    if (!is_compound(problem)) before.magnitude = after.magnitude;
    const uint64_t terms = position - row.begin + (inclusive || problem->op == CB_SUM);
    check_output(task, problem, index_in(line, position), element.output,
                 inclusive ? after : before, terms, 1, found);
    before = after;
  }
}

#ifndef __CUDACC__

#include "workloads/names.h"

static uint64_t scan_item_checking(const Task *task, uint64_t index) {
  return item_of_element(task, &task->tree, CHUNK, index);
}

static bool scan_is_valid(const cb_problem *problem, char reason[REASON_SIZE]) {
  if (cb_op_is_arg(problem->op) || problem->op == CB_DOT || problem->op == CB_VARIANCE)
    return cb_refuse(reason, "'%s' is an operator for reduce, not scans", op_names[problem->op]);
  if (problem->steps == 1) return true;
  return cb_refuse(reason, "'%u' steps need a sum reduction, not a scan", problem->steps);
}

static Arrays scan_arrays(const cb_problem *problem) {
  const ArrayShape output = {problem->n, cb_output_dtype(problem), problem->offset};
  return cb_arrays_with_output(problem, output, rows_of(problem).lines);
}

/* In an output of 16 bits, only sums of 1 and -1 stay small enough to show one missing element. */
static TestPatterns scan_test_patterns(const cb_problem *problem) {
  uint64_t largest = cb_dtype_size(problem->dtype) == 2 ? 1 << 15 : UINT64_MAX;
  if (cb_dtype_size(cb_output_dtype(problem)) == 2) largest = 1;
  if (!cb_op_is_extreme(problem->op)) return cb_sum_patterns(problem, largest);
  return cb_extreme_patterns(
      problem, (TestPatterns){.count = 3, .patterns = {PATTERN_RAMP, PATTERN_TIES, PATTERN_FIRST}});
}

static const Job scan_job = {.name = "scan",
                             .capability = CB_CAN_SCAN,
                             .is_valid = scan_is_valid,
                             .arrays = scan_arrays,
                             .bytes_moved = cb_bytes_of_one_pass,
                             .test_patterns = scan_test_patterns,
                             .item_checking = scan_item_checking};

#endif
