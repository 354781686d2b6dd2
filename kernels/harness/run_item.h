/* What one item of each kind of task does. host.c and tasks.cu share the items out. */
#pragma once

#include "harness/edits.h"
#include "harness/exact.h"
#include "harness/solver.h"
#include "workloads/jobs.h"

CB_INLINE void find_change(const Task *task, const cb_problem *problem, uint64_t index,
                           Findings *found) {
  const cb_dtype dtype = problem->dtype;
  const uint64_t expected = test_element(problem, &task->data, index);
  const uint64_t actual = load_bits(task->target, index, dtype);
  if (expected != actual) record_wrong(found, index, widen(expected, dtype), widen(actual, dtype));
}

CB_INLINE void compare_with_key(const Task *task, const cb_problem *problem, uint64_t index,
                                Findings *found) {
  const Rows *rows = &task->data.rows;
  const cb_dtype dtype = cb_output_dtype(problem);
  const uint64_t bits = load_bits(task->out, index, dtype), expected = task->key.expected[index];
  if (!cb_dtype_is_float(dtype)) {
    if (bits != (expected & all_bits(dtype)))
      record_wrong(found, index, extend(expected & all_bits(dtype), dtype), extend(bits, dtype));
    return;
  }
  const uint64_t row = problem->algo == CB_REDUCE
                           ? index
                           : row_holding(problem, rows, place_of(problem, rows, index)).number;
  const double scale = task->key.scales[row], actual = decode_float(bits, dtype);
  const double slack = (task->tolerance * task->key.gain * scale) + least_normal(dtype);
  Judgement judged = judge_float(pair_of(double_from_bits(expected)), slack, scale, actual, dtype);
  const bool may_overflow = scale > largest_accumulated(dtype) && !is_finite(actual);
  if (may_overflow || !is_finite(task->key.gain)) judged.right = true;
  record_judgement(found, index, judged, bits, dtype);
}

/* An input's guards hold values that would win, so that reading them spoils the answer. */
CB_INLINE uint8_t guard_paint(const Task *task, const cb_problem *problem, uint64_t item) {
  if (item / GUARD_BYTES / 2 >= (uint64_t)task->input_count) return 0xC3;
  if (!seeks_least(problem->op)) return 0x7B;
  if (problem->dtype == CB_BOOL) return 0;
  return cb_dtype_is_float(problem->dtype) || is_signed_integer(problem->dtype) ? 0xFB : 0x01;
}

CB_INLINE uint8_t *guard_byte(const Task *task, uint64_t item) {
  return task->guards[item / GUARD_BYTES] + (item % GUARD_BYTES);
}

#define CHECK_IF_ASKED(name, algos)                                                                \
  if (CB_BIT(problem->algo) & (algos)) name##_check(task, problem, item, found);

/* A kernel that called it would need a copy of its task in local memory. */
#define ALWAYS_INLINE __attribute__((always_inline))

/* `kind` and `problem` repeat the task's, so that a caller can make parts of them constants.
 * Only the exact reference needs `sum`. */
ALWAYS_INLINE CB_INLINE void run_item(const Task *task, TaskKind kind, const cb_problem *problem,
                                      uint64_t item, LongSum *sum, Findings *found) {
  const int level = kind == TASK_REDUCE_LEVEL ? task->level : 0;
  switch (kind) {
  case TASK_GENERATE:
    store_bits(task->target, item, problem->dtype, test_element(problem, &task->data, item));
    break;
  case TASK_FIND_CHANGE: find_change(task, problem, item, found); break;
  case TASK_REDUCE_CHUNKS:
  case TASK_REDUCE_LEVEL: {
    const LinePlace node = node_of_item(problem, &task->data.rows, task->tree.width[level], item);
    update_node(task, problem, level, node.line, node.position);
    break;
  }
  case TASK_EDIT:
    for (int step = 0; step < edit_steps(task); step++)
      for (uint64_t i = 0; i < MAX_EDITS; i++) run_edit_step(task, problem, step, i);
    break;
  case TASK_POISON:
    store_bits(task->target, item * task->stride, problem->dtype, task->poison);
    break;
  case TASK_CHECK_OUTPUT: FOR_EACH_CHECKING_JOB(CHECK_IF_ASKED) break;
  case TASK_COMPARE_OUTPUT: compare_with_key(task, problem, item, found); break;
  case TASK_SUM_EXACTLY: update_exact_node(task, problem, item, sum); break;
  case TASK_CHECK_EXACTLY: check_exactly(task, problem, item, sum, found); break;
  case TASK_SOLVE: solve_item(task, problem, item, found); break;
  case TASK_HASH_INPUT:
    found->input_hash += hash_word(task->target, task->target_bytes, item);
    break;
  case TASK_HASH_OUTPUT:
    found->output_hash += hash_word(task->target, task->target_bytes, item);
    break;
  case TASK_PAINT_GUARDS: *guard_byte(task, item) = guard_paint(task, problem, item); break;
  case TASK_CHECK_GUARDS:
    if (*guard_byte(task, item) != guard_paint(task, problem, item) &&
        ~item > found->not_guard_byte)
      found->not_guard_byte = ~item;
    break;
  }
}
