/* The harness's work, cut into independent items that a GPU or the CPU runs in any order, and the
 * parts from which a job builds its check.
 *
 * The reference is a tree over each row. A leaf reduces CHUNK elements, and a node reduces FAN_OUT
 * children. Building a level also replaces each child by the reduction of the children before it.
 * So all that comes before a chunk is one node from each level, and the root is the whole row. */
#pragma once

#include "harness/reference.h"
#include "harness/test_data.h"

/* CHUNK is odd so that neighbouring threads use different cache sets. */
enum { CHUNK = 127, FAN_OUT_BITS = 5, FAN_OUT = 1 << FAN_OUT_BITS, MAX_LEVELS = 13 };

/* Each input, the output and the scratch, in that order, have a guard before and one after. */
enum { GUARD_BYTES = 8192, MAX_GUARDS = 2 * (CB_MAX_INPUTS + 2) };

typedef enum {
  TASK_GENERATE,      /* item: an element of the target */
  TASK_FIND_CHANGE,   /* item: an element of the target */
  TASK_REDUCE_CHUNKS, /* item: a leaf */
  TASK_REDUCE_LEVEL,  /* item: a node of `level` */
  TASK_CHECK_OUTPUT,  /* item: as the job's check has it */
  TASK_HASH_INPUT,    /* item: an aligned 8-byte word of the target */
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
  Reference *nodes;
} Tree;

typedef struct {
  TaskKind kind;
  uint64_t first, count; /* the items to run */
  int level;
  void *target; /* the array that is generated, searched or hashed */
  uint64_t target_bytes;
  cb_problem problem;
  TestData data;
  double tolerance;
  Tree tree;
  int input_count;
  const void *inputs[CB_MAX_INPUTS], *out;
  uint8_t *guards[MAX_GUARDS];
  Findings *findings;
} Task;

CB_INLINE Reference *tree_node(const Tree *tree, int level, uint64_t row, uint64_t place) {
  return tree->nodes + tree->start[level] + (row * tree->width[level]) + place;
}

/* Element `index` alone, which is at `position` in its row. */
CB_INLINE Reference reference_at(const Task *task, const cb_problem *problem, uint64_t index,
                                 uint64_t position) {
  return reference_of(problem, load_bits(task->inputs[0], index, problem->dtype), position);
}

CB_INLINE Reference reference_of_chunk(const Task *task, const cb_problem *problem, uint64_t row,
                                       uint64_t chunk) {
  const uint64_t length = task->data.row_length;
  const uint64_t end = lesser((chunk + 1) * CHUNK, length);
  Reference so_far = empty_reference();
  for (uint64_t position = chunk * CHUNK; position < end; position++)
    so_far =
        join(problem, so_far, reference_at(task, problem, (row * length) + position, position));
  return so_far;
}

CB_INLINE Reference reference_before_chunk(const Task *task, const cb_problem *problem,
                                           uint64_t row, uint64_t chunk) {
  const Tree *tree = &task->tree;
  Reference before = empty_reference();
  for (int level = tree->levels - 2; level >= 0; level--)
    before = join(problem, before, *tree_node(tree, level, row, chunk >> (FAN_OUT_BITS * level)));
  return before;
}

CB_INLINE Reference reference_of_row(const Task *task, const cb_problem *problem, uint64_t row) {
  const Tree *tree = &task->tree;
  return tree->levels ? *tree_node(tree, tree->levels - 1, row, 0)
                      : reference_of_chunk(task, problem, row, 0);
}

/* Keeps the wrong element with the lowest index. */
CB_INLINE void record_wrong(Findings *found, uint64_t index, uint64_t expected, uint64_t actual) {
  if (~index <= found->not_wrong_index) return;
  found->not_wrong_index = ~index;
  found->expected = expected;
  found->actual = actual;
}

/* Output `index` should be `weight` times the reference, which covers `terms` elements. */
CB_INLINE void check_output(const Task *task, const cb_problem *problem, uint64_t index,
                            Reference reference, uint64_t terms, uint32_t weight, Findings *found) {
  const cb_dtype dtype = cb_output_dtype(problem);
  const uint64_t bits = load_bits(task->out, index, dtype);
  const Judgement judged = judge(problem, reference, terms, weight, task->tolerance, bits);
  if (!judged.right) record_wrong(found, index, judged.expected, widen(bits, dtype));
  if (judged.magnitude > 0 &&
      judged.error > double_from_bits(found->worst_error) * judged.magnitude)
    found->worst_error = bits_of_double(judged.error / judged.magnitude);
}
