/* The harness's work, cut into independent items that a GPU or the CPU runs in any order.
 *
 * The reference is a tree over each row. A leaf is the fold of CHUNK elements, and a node that of
 * FAN_OUT children. Building a level turns each child into the fold of its elder siblings, so the
 * fold of everything before a chunk is one node from each level, and the root is the row's. */
#ifndef COOPBENCH_HARNESS_TASK_H
#define COOPBENCH_HARNESS_TASK_H

#include "harness/dataset.h"
#include "harness/reference.h"

/* CHUNK is odd so that neighbouring threads use different cache sets. */
enum { CHUNK = 127, FAN_OUT_BITS = 5, FAN_OUT = 1 << FAN_OUT_BITS, MAX_LEVELS = 13 };
enum { GUARD_BYTES = 8192 };

typedef enum {
  GUARD_BEFORE_INPUT,
  GUARD_AFTER_INPUT,
  GUARD_BEFORE_OUTPUT,
  GUARD_AFTER_OUTPUT,
  GUARD_BEFORE_SCRATCH,
  GUARD_AFTER_SCRATCH,
  GUARD_COUNT
} Guard;

typedef enum {
  TASK_GENERATE,        /* item: an input element */
  TASK_FIND_CHANGE,     /* item: an input element */
  TASK_FOLD_CHUNKS,     /* item: a leaf */
  TASK_FOLD_LEVEL,      /* item: a node of `level` */
  TASK_CHECK_SCAN,      /* item: a chunk */
  TASK_CHECK_REDUCTION, /* item: an output */
  TASK_HASH_INPUT,      /* item: an aligned 8-byte word */
  TASK_HASH_OUTPUT,
  TASK_PAINT_GUARDS, /* item: a guard byte */
  TASK_CHECK_GUARDS
} TaskKind;

/* What tasks found. It starts as zeros. Fields that keep a first index hold its complement, so
 * that the greatest is the earliest and 0 means none. */
typedef struct {
  uint64_t input_hash, output_hash; /* merged by adding */
  uint64_t not_wrong_index;         /* merged by max, like the next two */
  uint64_t not_guard_byte;
  uint64_t worst_error;      /* a double's bits */
  uint64_t expected, actual; /* widened; only meaningful after a task of one item */
} Findings;

typedef struct {
  int levels; /* 0 if a row is a single chunk */
  uint64_t chunks_per_row;
  uint64_t width[MAX_LEVELS]; /* nodes for each row */
  uint64_t start[MAX_LEVELS];
  uint64_t node_count;
  Fold *nodes;
} Tree;

typedef struct {
  TaskKind kind;
  uint64_t first, count; /* the items to run */
  int level;
  cb_problem problem;
  Dataset dataset;
  double tolerance;
  Tree tree;
  void *in, *out;
  uint64_t in_bytes, out_bytes;
  uint8_t *guards[GUARD_COUNT];
  Findings *findings;
} Task;

CB_INLINE Fold *tree_node(const Tree *tree, int level, uint64_t row, uint64_t place) {
  return tree->nodes + tree->start[level] + (row * tree->width[level]) + place;
}

CB_INLINE void record(Findings *found, uint64_t index, uint64_t expected, uint64_t actual) {
  if (~index <= found->not_wrong_index) return;
  found->not_wrong_index = ~index;
  found->expected = expected;
  found->actual = actual;
}

CB_INLINE void check_output(const Task *task, const cb_problem *problem, uint64_t index, Fold fold,
                            uint64_t terms, uint32_t weight, Findings *found) {
  const cb_dtype dtype = cb_output_dtype(problem);
  const uint64_t bits = load_bits(task->out, index, dtype);
  const Verdict verdict = judge(problem, fold, terms, weight, task->tolerance, bits);
  if (!verdict.right) record(found, index, verdict.expected, widen(bits, dtype));
  if (verdict.magnitude > 0 &&
      verdict.error > double_from_bits(found->worst_error) * verdict.magnitude)
    found->worst_error = bits_of_double(verdict.error / verdict.magnitude);
}

CB_INLINE Fold fold_chunk(const Task *task, const cb_problem *problem, uint64_t row,
                          uint64_t chunk) {
  const uint64_t length = task->dataset.row_length;
  const uint64_t end = lesser((chunk + 1) * CHUNK, length);
  Fold fold = empty_fold();
  for (uint64_t position = chunk * CHUNK; position < end; position++) {
    const uint64_t bits = load_bits(task->in, (row * length) + position, problem->dtype);
    fold = join(problem, fold, fold_of(problem, bits, position));
  }
  return fold;
}

CB_INLINE void fold_node(const Task *task, const cb_problem *problem, uint64_t item) {
  const Tree *tree = &task->tree;
  const uint64_t row = item / tree->width[task->level];
  const uint64_t place = item % tree->width[task->level];
  const uint64_t count = lesser(FAN_OUT, tree->width[task->level - 1] - (place * FAN_OUT));
  Fold *children = tree_node(tree, task->level - 1, row, place * FAN_OUT);
  Fold fold = empty_fold();
  for (uint64_t i = 0; i < count; i++) {
    const Fold child = children[i];
    children[i] = fold;
    fold = join(problem, fold, child);
  }
  *tree_node(tree, task->level, row, place) = fold;
}

CB_INLINE void check_scan_chunk(const Task *task, const cb_problem *problem, uint64_t item,
                                Findings *found) {
  const Tree *tree = &task->tree;
  const uint64_t row = item / tree->chunks_per_row;
  const uint64_t chunk = item % tree->chunks_per_row;
  Fold before = empty_fold();
  for (int level = tree->levels - 2; level >= 0; level--)
    before = join(problem, before, *tree_node(tree, level, row, chunk >> (FAN_OUT_BITS * level)));

  const uint64_t length = task->dataset.row_length;
  const uint64_t end = lesser((chunk + 1) * CHUNK, length);
  for (uint64_t position = chunk * CHUNK; position < end; position++) {
    const uint64_t index = (row * length) + position;
    const uint64_t bits = load_bits(task->in, index, problem->dtype);
    const Fold after = join(problem, before, fold_of(problem, bits, position));
    check_output(task, problem, index, problem->algo == CB_INCLUSIVE_SCAN ? after : before,
                 position + 1, 1, found);
    before = after;
  }
}

/* A step's weight comes from the output before it, which another item checks. */
CB_INLINE void check_reduction(const Task *task, const cb_problem *problem, uint64_t index,
                               Findings *found) {
  const Tree *tree = &task->tree;
  const uint64_t row = index / problem->steps;
  const uint32_t step = (uint32_t)(index % problem->steps);
  const Fold total =
      tree->levels ? *tree_node(tree, tree->levels - 1, row, 0) : fold_chunk(task, problem, row, 0);
  const uint32_t weight =
      step ? cb_step_weight(load_bits(task->out, index - 1, cb_output_dtype(problem)), step) : 1;
  check_output(task, problem, index, total, task->dataset.row_length, weight, found);
}

CB_INLINE void find_change(const Task *task, const cb_problem *problem, uint64_t index,
                           Findings *found) {
  const cb_dtype dtype = problem->dtype;
  const uint64_t expected = dataset_element(problem, &task->dataset, index);
  const uint64_t actual = load_bits(task->in, index, dtype);
  if (expected != actual) record(found, index, widen(expected, dtype), widen(actual, dtype));
}

/* The first word may take in a few bytes of the guard before it, which never change. The last
 * stops with the buffer, as the allocation may too. */
CB_INLINE uint64_t hash_word(const void *buffer, uint64_t bytes, uint64_t word) {
  const uint64_t skew = (uintptr_t)buffer % 8;
  const char *aligned = (const char *)buffer - skew;
  if (8 * (word + 1) <= skew + bytes) return random_bits(load_bits(aligned, word, CB_U64), word);
  uint64_t bits = 0;
  for (uint64_t at = 8 * word; at < skew + bytes; at++)
    bits = (bits << 8) | load_bits(aligned, at, CB_U8);
  return random_bits(bits, word);
}

/* The input's guards hold values that would win, so that reading them spoils the answer. */
CB_INLINE uint8_t guard_paint(const cb_problem *problem, uint64_t guard) {
  if (guard > GUARD_AFTER_INPUT) return 0xC3;
  if (!seeks_least(problem->op)) return 0x7B;
  return cb_dtype_is_float(problem->dtype) || is_signed_integer(problem->dtype) ? 0xFB : 0x01;
}

CB_INLINE uint8_t *guard_byte(const Task *task, uint64_t item) {
  return task->guards[item / GUARD_BYTES] + (item % GUARD_BYTES);
}

/* `kind` and `problem` repeat the task's, so that a caller can make parts of them constants. */
CB_INLINE void run_item(const Task *task, TaskKind kind, const cb_problem *problem, uint64_t item,
                        Findings *found) {
  const uint64_t chunks = task->tree.chunks_per_row;
  switch (kind) {
  case TASK_GENERATE:
    store_bits(task->in, item, problem->dtype, dataset_element(problem, &task->dataset, item));
    break;
  case TASK_FIND_CHANGE: find_change(task, problem, item, found); break;
  case TASK_FOLD_CHUNKS:
    task->tree.nodes[item] = fold_chunk(task, problem, item / chunks, item % chunks);
    break;
  case TASK_FOLD_LEVEL: fold_node(task, problem, item); break;
  case TASK_CHECK_SCAN: check_scan_chunk(task, problem, item, found); break;
  case TASK_CHECK_REDUCTION: check_reduction(task, problem, item, found); break;
  case TASK_HASH_INPUT: found->input_hash += hash_word(task->in, task->in_bytes, item); break;
  case TASK_HASH_OUTPUT: found->output_hash += hash_word(task->out, task->out_bytes, item); break;
  case TASK_PAINT_GUARDS: *guard_byte(task, item) = guard_paint(problem, item / GUARD_BYTES); break;
  case TASK_CHECK_GUARDS:
    if (*guard_byte(task, item) != guard_paint(problem, item / GUARD_BYTES) &&
        ~item > found->not_guard_byte)
      found->not_guard_byte = ~item;
    break;
  }
}

#endif
