/* The harness's work, cut into independent items that a GPU or the CPU runs in any order, and the
 * parts from which a job builds its check.
 *
 * The reference is a tree over each row. A leaf reduces CHUNK elements, and a node reduces FAN_OUT
 * children, so the root is the whole row. A change to one element changes one node on each level.
 */
#pragma once

#include "harness/reference.h"
#include "harness/test_data.h"

/* Code that runs between samples is kept small, or it would push the strategies' code out of a
 * GPU's instruction caches and slow their next call. */
#ifdef __CUDA_ARCH__
#define KEEP_ROLLED _Pragma("unroll 1")
#else
#define KEEP_ROLLED
#endif

/* CHUNK is odd so that neighbouring threads use different cache sets. */
enum { CHUNK = 127, FAN_OUT_BITS = 4, FAN_OUT = 1 << FAN_OUT_BITS, MAX_LEVELS = 14 };

/* Each input, the output and the scratch, in that order, have a guard before and one after. */
enum { GUARD_BYTES = 8192, MAX_GUARDS = 2 * (CB_MAX_INPUTS + 2) };

typedef enum {
  TASK_GENERATE,      /* item: an element of the target */
  TASK_FIND_CHANGE,   /* item: an element of the target */
  TASK_REDUCE_CHUNKS, /* item: a leaf */
  TASK_REDUCE_LEVEL,  /* item: a node of `level` */
  TASK_EDIT,          /* one item: see edits.h */
  TASK_POISON,        /* item: every `stride`th element of the output */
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

enum { MAX_EDITS = 64 };

/* A few changes to the first input. The input is cut into stretches of `width` elements, and edit k
 * falls somewhere in stretch first + k * stride. */
typedef struct {
  int count;
  uint64_t width, first, stride;
  uint64_t serial; /* decides the places and the values */
} Edits;

/* What the edits now in the input have replaced. It starts as zeros. */
typedef struct {
  uint64_t hash_change;
  uint64_t count, indices[MAX_EDITS], values[MAX_EDITS];
} EditLog;

/* The harness's own memory on the device. The host reads its start in one trip. */
typedef struct {
  Findings findings;
  EditLog log;
} Ledger;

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
  bool between_calls; /* it must not keep the calls on each side of it from overlapping */
  uint64_t stride, poison;
  void *target; /* the array that is generated, edited, poisoned, searched or hashed */
  uint64_t target_bytes;
  cb_problem problem;
  TestData data;
  Edits edits;
  double tolerance;
  Tree tree;
  int input_count;
  const void *inputs[CB_MAX_INPUTS], *out;
  uint8_t *guards[MAX_GUARDS];
  Ledger *ledger;
} Task;

CB_INLINE Reference *tree_node(const Tree *tree, int level, uint64_t row, uint64_t place) {
  return tree->nodes + tree->start[level] + (row * tree->width[level]) + place;
}

CB_INLINE Reference reference_of_chunk(const Task *task, const cb_problem *problem, uint64_t row,
                                       uint64_t chunk) {
  const uint64_t length = task->data.row_length;
  const uint64_t end = lesser((chunk + 1) * CHUNK, length);
  Reference so_far = empty_reference();
  KEEP_ROLLED
  for (uint64_t position = chunk * CHUNK; position < end; position++) {
    const uint64_t bits = load_bits(task->inputs[0], (row * length) + position, problem->dtype);
    so_far = join(problem, so_far, reference_of(problem, bits, position));
  }
  return so_far;
}

/* `so_far`, followed by the nodes of a level from `first` up to `end`. */
CB_INLINE Reference join_nodes(const Task *task, const cb_problem *problem, Reference so_far,
                               int level, uint64_t row, uint64_t first, uint64_t end) {
  const Reference *nodes = tree_node(&task->tree, level, row, 0);
  KEEP_ROLLED
  for (uint64_t place = first; place < end; place++) so_far = join(problem, so_far, nodes[place]);
  return so_far;
}

/* Works a node out from the level below it, or a leaf from the input. */
CB_INLINE void update_node(const Task *task, const cb_problem *problem, int level, uint64_t row,
                           uint64_t place) {
  const Tree *tree = &task->tree;
  *tree_node(tree, level, row, place) =
      level == 0 ? reference_of_chunk(task, problem, row, place)
                 : join_nodes(task, problem, empty_reference(), level - 1, row, place * FAN_OUT,
                              lesser((place + 1) * FAN_OUT, tree->width[level - 1]));
}

CB_INLINE Reference reference_before_chunk(const Task *task, const cb_problem *problem,
                                           uint64_t row, uint64_t chunk) {
  Reference before = empty_reference();
  KEEP_ROLLED
  for (int level = task->tree.levels - 2; level >= 0; level--) {
    const uint64_t place = chunk >> (FAN_OUT_BITS * level);
    before = join_nodes(task, problem, before, level, row, place - (place % FAN_OUT), place);
  }
  return before;
}

CB_INLINE Reference reference_of_row(const Task *task, const cb_problem *problem, uint64_t row) {
  const Tree *tree = &task->tree;
  return tree->levels > 0 ? *tree_node(tree, tree->levels - 1, row, 0)
                          : reference_of_chunk(task, problem, row, 0);
}

/* The first word may take in a few bytes of the guard before it, which never change. The last
 * stops where the buffer does, because the allocation may end there too. */
CB_INLINE uint64_t hash_word(const Task *task, uint64_t word) {
  const uint64_t skew = (uintptr_t)task->target % 8;
  const uint64_t end = skew + task->target_bytes;
  const char *aligned = (const char *)task->target - skew;
  uint64_t bits = 0;
  if (8 * (word + 1) <= end) {
    /* A plain load could be moved past a store of the element's own type. */
    memcpy(&bits, __builtin_assume_aligned(aligned + (8 * word), 8), 8);
  } else {
    KEEP_ROLLED
    for (uint64_t at = 8 * word; at < end; at++) bits = (bits << 8) | load_bits(aligned, at, CB_U8);
  }
  return random_bits(bits, word);
}

/* Keeps the wrong element with the lowest index. */
CB_INLINE void record_wrong(Findings *found, uint64_t index, uint64_t expected, uint64_t actual) {
  if (~index <= found->not_wrong_index) return;
  found->not_wrong_index = ~index;
  found->expected = expected;
  found->actual = actual;
}

/* Output `index` holds `bits`. It should be `weight` times the reference, which covers `terms`
 * elements. */
CB_INLINE void check_output(const Task *task, const cb_problem *problem, uint64_t index,
                            uint64_t bits, Reference reference, uint64_t terms, uint32_t weight,
                            Findings *found) {
  const cb_dtype dtype = cb_output_dtype(problem);
  /* No order of adding rounds whole numbers whose magnitudes sum to so little. */
  const bool exact = task->data.pattern == PATTERN_WHOLE &&
                     weight * reference.magnitude * unit_roundoff(dtype) <= 1;
  const Judgement judged =
      judge(problem, reference, terms, weight, exact ? 0 : task->tolerance, bits);
  if (!judged.right) record_wrong(found, index, judged.expected, widen(bits, dtype));
  if (judged.magnitude > 0 &&
      judged.error > double_from_bits(found->worst_error) * judged.magnitude)
    found->worst_error = bits_of_double(judged.error / judged.magnitude);
}
