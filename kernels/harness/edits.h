/* Changes a few elements of the inputs, and the reference with them, so that the last call's
 * answer is not the next one's. Each set of edits first undoes the set before it. */
#pragma once

#include "harness/edit_values.h"

CB_INLINE uint64_t edit_random(const Task *task, int edit) {
  return random_bits(random_bits(task->data.seed ^ 0xED17, task->edits.serial), (uint64_t)edit);
}

/* Later edits come later in the scan's direction. */
CB_INLINE uint64_t edit_index(const Task *task, int edit) {
  const Edits *edits = &task->edits;
  const uint64_t start = (edits->first + ((uint64_t)edit * edits->stride)) * edits->width;
  const uint64_t width = lesser(edits->width, task->problem.n - start);
  const uint64_t index = start + (random_bits(edit_random(task, edit), 0) % width);
  return task->problem.reverse ? task->problem.n - 1 - index : index;
}

CB_INLINE void choose_edits(const Task *task, const cb_problem *problem) {
  task->ledger->log.count = 0;
  KEEP_ROLLED
  for (int edit = 0; edit < task->edits.count; edit++) {
    const uint64_t index = edit_index(task, edit);
    const LinePlace place = place_of(problem, &task->data.rows, index);
    const Row row = row_holding(problem, &task->data.rows, place);
    const Site site = {index, row, place.position - row.begin, edit_random(task, edit)};
    if (has_key(problem))
      edit_without_tree(task, problem, edit, site);
    else if (task->data.pattern == PATTERN_ZEROS && (is_float_sum(problem) || is_compound(problem)))
      plant_probe(task, problem, site);
    else if (is_compound(problem))
      edit_compound(task, problem, site);
    else
      log_edit(task, index, telling_bits(task, problem, edit, site));
  }
}

CB_INLINE uint64_t index_of_logged(const cb_problem *problem, uint64_t logged) {
  return is_compound(problem) && logged >= problem->n ? logged - problem->n : logged;
}

/* Exchanges the log's values with the input's, which makes the edits or undoes them. */
CB_INLINE void swap_edits(const Task *task, const cb_problem *problem) {
  const cb_dtype dtype = problem->dtype;
  EditLog *log = &task->ledger->log;
  KEEP_ROLLED
  for (uint64_t i = 0; i < log->count; i++) {
    const uint64_t index = index_of_logged(problem, log->indices[i]);
    void *input = (void *)(index == log->indices[i] ? task->inputs[0] : task->inputs[1]);
    const uint64_t word = (((uintptr_t)input % 8) + (index * cb_dtype_size(dtype))) / 8;
    const uint64_t old_hash = hash_word(input, task->target_bytes, word);
    const uint64_t old_bits = load_bits(input, index, dtype);
    store_bits(input, index, dtype, log->values[i]);
    log->values[i] = old_bits;
    log->hash_change += hash_word(input, task->target_bytes, word) - old_hash;
  }
}

/* The last edits are undone and the new ones made, and after each the tree is brought up to date
 * level by level. Each step has MAX_EDITS items, which are independent of each other. */
CB_INLINE int edit_steps(const Task *task) { return 2 * (1 + task->tree.levels); }

CB_INLINE void run_edit_step(const Task *task, const cb_problem *problem, int step, uint64_t item) {
  const EditLog *log = &task->ledger->log;
  const bool undoes = step <= task->tree.levels;
  const int level = step - (undoes ? 1 : 2 + task->tree.levels);
  if (level < 0 && item == 0) {
    if (!undoes) choose_edits(task, problem);
    swap_edits(task, problem);
  } else if (level >= 0 && item < log->count) {
    const LinePlace place =
        place_of(problem, &task->data.rows, index_of_logged(problem, log->indices[item]));
    update_node(task, problem, level, place.line, place.position / CHUNK >> (FAN_OUT_BITS * level));
  }
}
