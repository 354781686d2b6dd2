/* What one item of each kind of task does. host.c and tasks.cu share the items out. */
#pragma once

#include "workloads/jobs.h"

CB_INLINE void reduce_node(const Task *task, const cb_problem *problem, uint64_t item) {
  const Tree *tree = &task->tree;
  const uint64_t row = item / tree->width[task->level];
  const uint64_t place = item % tree->width[task->level];
  const uint64_t count = lesser(FAN_OUT, tree->width[task->level - 1] - (place * FAN_OUT));
  Reference *children = tree_node(tree, task->level - 1, row, place * FAN_OUT);
  Reference so_far = empty_reference();
  for (uint64_t i = 0; i < count; i++) {
    const Reference child = children[i];
    children[i] = so_far;
    so_far = join(problem, so_far, child);
  }
  *tree_node(tree, task->level, row, place) = so_far;
}

CB_INLINE void find_change(const Task *task, const cb_problem *problem, uint64_t index,
                           Findings *found) {
  const cb_dtype dtype = problem->dtype;
  const uint64_t expected = test_element(problem, &task->data, index);
  const uint64_t actual = load_bits(task->target, index, dtype);
  if (expected != actual) record_wrong(found, index, widen(expected, dtype), widen(actual, dtype));
}

/* The first word may take in a few bytes of the guard before it, which never change. The last
 * stops where the buffer does, because the allocation may end there too. */
CB_INLINE uint64_t hash_word(const Task *task, uint64_t word) {
  const uint64_t skew = (uintptr_t)task->target % 8;
  const uint64_t end = skew + task->target_bytes;
  const char *aligned = (const char *)task->target - skew;
  if (8 * (word + 1) <= end) return random_bits(load_bits(aligned, word, CB_U64), word);
  uint64_t bits = 0;
  for (uint64_t at = 8 * word; at < end; at++) bits = (bits << 8) | load_bits(aligned, at, CB_U8);
  return random_bits(bits, word);
}

/* An input's guards hold values that would win, so that reading them spoils the answer. */
CB_INLINE uint8_t guard_paint(const Task *task, const cb_problem *problem, uint64_t item) {
  if (item / GUARD_BYTES / 2 >= (uint64_t)task->input_count) return 0xC3;
  if (!seeks_least(problem->op)) return 0x7B;
  return cb_dtype_is_float(problem->dtype) || is_signed_integer(problem->dtype) ? 0xFB : 0x01;
}

CB_INLINE uint8_t *guard_byte(const Task *task, uint64_t item) {
  return task->guards[item / GUARD_BYTES] + (item % GUARD_BYTES);
}

#define CHECK_IF_ASKED(name, algos)                                                                \
  if (CB_BIT(problem->algo) & (algos)) name##_check(task, problem, item, found);

/* `kind` and `problem` repeat the task's, so that a caller can make parts of them constants. */
CB_INLINE void run_item(const Task *task, TaskKind kind, const cb_problem *problem, uint64_t item,
                        Findings *found) {
  const uint64_t chunks = task->tree.chunks_per_row;
  switch (kind) {
  case TASK_GENERATE:
    store_bits(task->target, item, problem->dtype, test_element(problem, &task->data, item));
    break;
  case TASK_FIND_CHANGE: find_change(task, problem, item, found); break;
  case TASK_REDUCE_CHUNKS:
    task->tree.nodes[item] = reference_of_chunk(task, problem, item / chunks, item % chunks);
    break;
  case TASK_REDUCE_LEVEL: reduce_node(task, problem, item); break;
  case TASK_CHECK_OUTPUT: FOR_EACH_JOB(CHECK_IF_ASKED) break;
  case TASK_HASH_INPUT: found->input_hash += hash_word(task, item); break;
  case TASK_HASH_OUTPUT: found->output_hash += hash_word(task, item); break;
  case TASK_PAINT_GUARDS: *guard_byte(task, item) = guard_paint(task, problem, item); break;
  case TASK_CHECK_GUARDS:
    if (*guard_byte(task, item) != guard_paint(task, problem, item) &&
        ~item > found->not_guard_byte)
      found->not_guard_byte = ~item;
    break;
  }
}
