/* Changes a few elements of the first input, and the reference with them, so that the last call's
 * answer is not the next one's. Each set of edits first undoes the set before it. */
#pragma once

#include "harness/task.h"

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

CB_INLINE void log_edit(const Task *task, uint64_t index, uint64_t bits) {
  EditLog *log = &task->ledger->log;
  log->indices[log->count] = index;
  log->values[log->count++] = bits;
}

/* A float that needs every bit of its mantissa. An f16 is large, so that the last place of its f32
 * sum is a normal f16 too. */
CB_INLINE uint64_t full_precision_bits(cb_dtype dtype, uint64_t random) {
  const double binade = (dtype == CB_F16 ? 0x1p9 : 0x1p-5) * (1 << below(6, random));
  const uint64_t more = random_bits(random, 1);
  return encode_float(binade, dtype) | (more & (mantissa_mask(dtype) | sign_bit(dtype))) | 1;
}

/* Among zeros, any order of adding gives this value back, and a lost bit shows. A 16-bit value
 * cannot fill its f32 accumulator alone, so a second one nearby supplies the last bit. An output of
 * 16 bits shows that bit only after a third has cancelled the first. */
CB_INLINE void plant_full_precision(const Task *task, const cb_problem *problem, uint64_t index,
                                    Row row, uint64_t position, uint64_t random) {
  const cb_dtype dtype = problem->dtype;
  const uint64_t bits = full_precision_bits(dtype, random);
  const uint64_t length = row.length;
  log_edit(task, index, bits);
  if (cb_dtype_size(dtype) > 2 || length < 2) return;

  /* Elements that one thread adds are most often a power of two apart. */
  uint64_t distance = 1ULL << (task->edits.serial % 8);
  while (distance > 1 && 2 * distance >= length) distance /= 2;
  const Line line = line_at(problem, &task->data.rows, row.line);
  const double last_place = 0x1p-23 * decode_float(bits & ~mantissa_mask(dtype), dtype);
  log_edit(task, index_in(line, row.begin + ((position + distance) % length)),
           encode_float(last_place, dtype));
  if (cb_output_dtype(problem) == dtype && length > 2)
    log_edit(task, index_in(line, row.begin + ((position + (2 * distance)) % length)),
             bits ^ sign_bit(dtype));
}

/* A float as large as a random walk over its row, which stands clear of that row's rounding. */
CB_INLINE uint64_t outlier_bits(cb_dtype dtype, Reference row, uint64_t length, uint64_t random) {
  const double walk = row.magnitude > 0 ? row.magnitude / sqrt((double)length) : 1;
  const double magnitude = fmin(walk, dtype == CB_F16 ? 0x1p11 : 0x1p100) * (1 + fraction(random));
  return encode_float(magnitude, dtype) | ((random % 2) * sign_bit(dtype));
}

/* A value that changes its row's answer, unless the row already holds its type's extreme. */
CB_INLINE uint64_t telling_bits(const Task *task, const cb_problem *problem, int edit,
                                uint64_t index, Row row, uint64_t random) {
  const cb_dtype dtype = problem->dtype;
  if (task->edits.plants_nan) return quiet_nan_bits(dtype, random);
  if (problem->op == CB_SUM && !cb_dtype_is_float(dtype))
    return load_bits(task->target, index, dtype) ^ (1 + (random % all_bits(dtype)));
  const Reference answer = reference_of_row(task, problem, row);
  if (problem->op == CB_SUM) return outlier_bits(dtype, answer, row.length, random);
  /* Each edit beats the one before. The lead alternates, or every call would have the same max. */
  const uint64_t lead = (1 + (task->edits.serial % 2)) * (1 + (uint64_t)edit);
  const uint64_t rank = lesser(answer.whole, top_rank(dtype));
  return bits_of_rank(rank + lesser(lead, top_rank(dtype) - rank), dtype, problem->op);
}

CB_INLINE void choose_edits(const Task *task, const cb_problem *problem) {
  task->ledger->log.count = 0;
  KEEP_ROLLED
  for (int edit = 0; edit < task->edits.count; edit++) {
    const uint64_t index = edit_index(task, edit);
    const uint64_t random = edit_random(task, edit);
    const LinePlace place = place_of(problem, &task->data.rows, index);
    const Row row = row_holding(problem, &task->data.rows, place);
    if (task->data.pattern == PATTERN_ZEROS && is_float_sum(problem))
      plant_full_precision(task, problem, index, row, place.position - row.begin, random);
    else
      log_edit(task, index, telling_bits(task, problem, edit, index, row, random));
  }
}

/* Exchanges the log's values with the input's, which makes the edits or undoes them. */
CB_INLINE void swap_edits(const Task *task, cb_dtype dtype) {
  EditLog *log = &task->ledger->log;
  KEEP_ROLLED
  for (uint64_t i = 0; i < log->count; i++) {
    const uint64_t index = log->indices[i];
    const uint64_t word = (((uintptr_t)task->target % 8) + (index * cb_dtype_size(dtype))) / 8;
    const uint64_t old_hash = hash_word(task, word);
    const uint64_t old_bits = load_bits(task->target, index, dtype);
    store_bits(task->target, index, dtype, log->values[i]);
    log->values[i] = old_bits;
    log->hash_change += hash_word(task, word) - old_hash;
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
    swap_edits(task, problem->dtype);
  } else if (level >= 0 && item < log->count) {
    const LinePlace place = place_of(problem, &task->data.rows, log->indices[item]);
    update_node(task, problem, level, place.line, place.position / CHUNK >> (FAN_OUT_BITS * level));
  }
}
