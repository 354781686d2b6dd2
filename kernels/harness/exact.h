/* The exact reference: compares each output of a float sum with the true sum, rounded once.
 *
 * It has a tree of its own, whose nodes are LongSums of EXACT_CHUNK elements or FAN_OUT children.
 * Each item works in `sum`, which no other item may use meanwhile. */
#pragma once

#include "harness/task.h"

CB_INLINE LongSum *exact_node(const Task *task, cb_dtype output, int level, uint64_t line,
                              uint64_t place) {
  const uint64_t number = node_number(&task->exact_tree, level, line, place);
  return (LongSum *)((char *)task->exact_tree.nodes + (number * long_sum_bytes(output)));
}

CB_INLINE uint64_t exact_span(int level) { return (uint64_t)EXACT_CHUNK << (FAN_OUT_BITS * level); }

/* Sums a stretch of a line, with the largest nodes of the first `levels` that lie within it. */
CB_INLINE void sum_between(const Task *task, const cb_problem *problem, int levels, uint64_t line,
                           uint64_t first, uint64_t end, LongSum *sum) {
  const cb_dtype output = cb_output_dtype(problem);
  const Line elements = line_at(problem, &task->data.rows, line);
  clear_sum(sum, output);
  KEEP_ROLLED
  while (first < end) {
    int level = -1;
    KEEP_ROLLED
    while (first % EXACT_CHUNK == 0 && level + 1 < levels && first % exact_span(level + 1) == 0 &&
           lesser(first + exact_span(level + 1), task->data.rows.line_length) <= end)
      level++;
    if (level < 0) {
      const uint64_t index = index_in(elements, first++);
      add_term(sum, output, load_bits(task->inputs[0], index, problem->dtype), problem->dtype);
    } else {
      add_sum(sum, output, exact_node(task, output, level, line, first / exact_span(level)));
      first += exact_span(level);
    }
  }
}

/* Works a node of the task's level out from the levels below it. */
CB_INLINE void update_exact_node(const Task *task, const cb_problem *problem, uint64_t item,
                                 LongSum *sum) {
  const cb_dtype output = cb_output_dtype(problem);
  const Rows *rows = &task->data.rows;
  const LinePlace place = node_of_item(problem, rows, task->exact_tree.width[task->level], item);
  const uint64_t span = exact_span(task->level), first = place.position * span;
  sum_between(task, problem, task->level, place.line, first,
              lesser(first + span, rows->line_length), sum);
  LongSum *node = exact_node(task, output, task->level, place.line, place.position);
  node->seen = sum->seen;
  KEEP_ROLLED
  for (int i = 0; i < words_for(output); i++) node->words[i] = sum->words[i];
}

CB_INLINE void compare_with_sum(const Task *task, cb_dtype output, uint64_t index,
                                const LongSum *sum, Findings *found) {
  const uint64_t expected = round_sum(sum, output), actual = load_bits(task->out, index, output);
  if (actual == expected || (is_nan_bits(actual, output) && is_nan_bits(expected, output))) return;
  record_wrong(found, index, widen(expected, output), widen(actual, output));
  const uint64_t ulps = ulps_between(actual, expected, output);
  if (ulps > found->worst_ulps) found->worst_ulps = ulps;
}

/* An item is a row of a reduction, or a chunk of a line of a scan. */
CB_INLINE void check_exactly(const Task *task, const cb_problem *problem, uint64_t item,
                             LongSum *sum, Findings *found) {
  const cb_dtype output = cb_output_dtype(problem);
  const Rows *rows = &task->data.rows;
  const int levels = task->exact_tree.levels;
  if (problem->algo == CB_REDUCE) {
    const Row row = row_at(problem, rows, item);
    sum_between(task, problem, levels, row.line, row.begin, row.begin + row.length, sum);
    compare_with_sum(task, output, item, sum, found);
    return;
  }
  LinePlace start = node_of_item(problem, rows, task->exact_tree.chunks_per_line, item);
  start.position *= EXACT_CHUNK;
  const uint64_t end = lesser(start.position + EXACT_CHUNK, rows->line_length);
  const Line line = line_at(problem, rows, start.line);
  Row row = row_holding(problem, rows, start);
  sum_between(task, problem, levels, start.line, row.begin, start.position, sum);
  KEEP_ROLLED
  for (uint64_t position = start.position; position < end; position++) {
    if (position == row.begin + row.length) {
      row = row_after(problem, rows, row);
      clear_sum(sum, output);
    }
    const uint64_t index = index_in(line, position);
    const uint64_t term = load_bits(task->inputs[0], index, problem->dtype);
    if (problem->algo == CB_EXCLUSIVE_SCAN) compare_with_sum(task, output, index, sum, found);
    add_term(sum, output, term, problem->dtype);
    if (problem->algo == CB_INCLUSIVE_SCAN) compare_with_sum(task, output, index, sum, found);
  }
}

/* The item that checks output `index`. */
CB_INLINE uint64_t item_checking_exactly(const Task *task, uint64_t index) {
  if (task->problem.algo == CB_REDUCE) return index;
  return item_of_element(task, &task->exact_tree, EXACT_CHUNK, index);
}
