/* The harness's work, cut into independent items that a GPU or the CPU runs in any order, and the
 * parts from which a job builds its check.
 *
 * The reference is a tree over each line of rows.h. A leaf reduces CHUNK elements, and a node
 * reduces FAN_OUT children, so the root is the whole line. A change to one element changes one node
 * on each level.
 */
#pragma once

#include "harness/elements.h"
#include "harness/judge.h"

/* CHUNK is odd so that neighbouring threads use different cache sets. */
enum { CHUNK = 127, FAN_OUT_BITS = 4, FAN_OUT = 1 << FAN_OUT_BITS, MAX_LEVELS = 14 };

/* The nodes of exact.h are larger, so its leaves are longer. */
enum { EXACT_CHUNK = 1023 };

/* Each input, the output and the scratch, in that order, have a guard before and one after. */
enum { GUARD_BYTES = 8192, MAX_GUARDS = 2 * (CB_MAX_INPUTS + 2) };

typedef enum {
  TASK_GENERATE,       /* item: an element of the target */
  TASK_FIND_CHANGE,    /* item: an element of the target */
  TASK_REDUCE_CHUNKS,  /* item: a leaf */
  TASK_REDUCE_LEVEL,   /* item: a node of `level` */
  TASK_EDIT,           /* one item: see edits.h */
  TASK_POISON,         /* item: every `stride`th element of the output */
  TASK_CHECK_OUTPUT,   /* item: as the job's check has it */
  TASK_COMPARE_OUTPUT, /* item: an element of the output, which the key has too */
  TASK_SUM_EXACTLY,    /* item: a node of `level` in the exact tree */
  TASK_CHECK_EXACTLY,  /* item: see exact.h */
  TASK_SOLVE,          /* item: see solver.h */
  TASK_HASH_INPUT,     /* item: an aligned 8-byte word of the target */
  TASK_HASH_OUTPUT,
  TASK_PAINT_GUARDS, /* item: a guard byte */
  TASK_CHECK_GUARDS
} TaskKind;

/* What tasks found. It starts as zeros. Fields that keep a first index hold its complement, so
 * that the greatest is the earliest and 0 means none. */
typedef struct {
  uint64_t input_hash, output_hash; /* merged by adding */
  uint64_t not_wrong_index;         /* merged by max, like the next three */
  uint64_t not_guard_byte;
  uint64_t worst_error;      /* a double's bits */
  uint64_t worst_ulps;       /* from the exact reference */
  uint64_t expected, actual; /* widened; only meaningful after a task of one item */
} Findings;

enum { MAX_EDITS = 64 };

/* A few changes to the elements. The input is cut into stretches of `width` elements, and edit k
 * falls somewhere in stretch first + k * stride. */
typedef struct {
  int count;
  uint64_t width, first, stride;
  uint64_t serial; /* decides the places and the values */
  bool plants_nan;
} Edits;

/* What the edits now in the input have replaced. It starts as zeros. */
typedef struct {
  uint64_t hash_change;
  uint64_t count, indices[MAX_EDITS], values[MAX_EDITS]; /* the second input's indices start at n */
} EditLog;

/* The harness's own memory on the device. The host reads its start in one trip. */
typedef struct {
  Findings findings;
  EditLog log;
} Ledger;

typedef struct {
  int levels; /* 0 if a line is a single chunk */
  uint64_t chunks_per_line;
  uint64_t width[MAX_LEVELS]; /* nodes for each line */
  uint64_t start[MAX_LEVELS];
  uint64_t node_count;
  void *nodes; /* References, or the LongSums of exact.h */
} Tree;

/* A float may be off by the task's tolerance, times its row's scale, times the gain. */
typedef struct {
  uint64_t *expected; /* for each output, widened */
  double *scales;     /* for each row, its largest answer */
  double gain;        /* by which the problem amplifies rounding */
  double last_step;   /* the most that a solver's last iteration changed, as a share of the scale */
} AnswerKey;

/* The first three give r.r, p.Ap and r.r, and the last three the largest of some sizes. */
typedef enum {
  SOLVE_START,   /* x = 0 and r = p = b */
  SOLVE_APPLY,   /* q = A p */
  SOLVE_ADVANCE, /* x += factor p and r -= factor q */
  SOLVE_TURN,    /* p = r + factor p */
  SOLVE_GATHER,  /* adds up the parts of a dot product */
  SOLVE_SAVE,    /* puts x in the key */
  SOLVE_MEASURE_P,
  SOLVE_MEASURE_ERROR /* of x, against the key */
} SolverStep;

typedef struct {
  DoubleDouble *x, *r, *p, *q;
  bool in_pairs, in_f32; /* or else in doubles */
  SolverStep step;
  DoubleDouble factor;
  uint64_t points; /* or parts */
  const DoubleDouble *parts;
  DoubleDouble *sums; /* one for each item */
} SolverTask;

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
  Tree exact_tree; /* all zeros if the race needs none */
  int input_count;
  const void *inputs[CB_MAX_INPUTS], *out;
  uint8_t *guards[MAX_GUARDS];
  Ledger *ledger;
  AnswerKey key;
  SolverTask solver;
} Task;

CB_INLINE uint64_t node_number(const Tree *tree, int level, uint64_t line, uint64_t place) {
  return tree->start[level] + (line * tree->width[level]) + place;
}

CB_INLINE Reference *tree_node(const Tree *tree, int level, uint64_t line, uint64_t place) {
  return (Reference *)tree->nodes + node_number(tree, level, line, place);
}

/* Numbers the `width` nodes of every line, so that neighbouring items read neighbouring elements
 * and the last covers the array's last. The position is the node's place in its line. */
CB_INLINE LinePlace node_of_item(const cb_problem *problem, const Rows *rows, uint64_t width,
                                 uint64_t item) {
  const uint64_t divisor = problem->stride > 1 ? rows->lines : width;
  const uint64_t slow = item / divisor, fast = item - (slow * divisor);
  LinePlace node = {problem->stride > 1 ? fast : slow, problem->stride > 1 ? slow : fast};
  if (problem->reverse) node.position = width - 1 - node.position;
  return node;
}

/* The item of the leaf that holds an element, in a tree with leaves of `chunk` elements. */
CB_INLINE uint64_t item_of_element(const Task *task, const Tree *tree, uint64_t chunk,
                                   uint64_t index) {
  const cb_problem *problem = &task->problem;
  const Rows *rows = &task->data.rows;
  const LinePlace element = place_of(problem, rows, index);
  const uint64_t width = tree->chunks_per_line, leaf = element.position / chunk;
  const uint64_t place = problem->reverse ? width - 1 - leaf : leaf;
  return problem->stride > 1 ? (place * rows->lines) + element.line
                             : (element.line * width) + place;
}

CB_INLINE Operands load_operands(const Task *task, const cb_problem *problem, uint64_t index) {
  Operands operands = {load_bits(task->inputs[0], index, problem->dtype), 0};
  if (multiplies_operands(problem)) operands.b = load_bits(task->inputs[1], index, problem->dtype);
  return operands;
}

/* The elements of a line from position `first` up to `end`, one after another. */
CB_INLINE Reference reference_of_elements(const Task *task, const cb_problem *problem,
                                          uint64_t line, uint64_t first, uint64_t end) {
  const Line elements = line_at(problem, &task->data.rows, line);
  Reference so_far = empty_reference(problem);
  KEEP_ROLLED
  for (uint64_t position = first; position < end; position++) {
    const Operands operands = load_operands(task, problem, index_in(elements, position));
    so_far = join(problem, so_far, reference_of(problem, operands, position));
  }
  return so_far;
}

/* The nodes of a level from `first` up to `end`. */
CB_INLINE Reference reference_of_nodes(const Task *task, const cb_problem *problem, int level,
                                       uint64_t line, uint64_t first, uint64_t end) {
  const Reference *nodes = tree_node(&task->tree, level, line, 0);
  Reference so_far = empty_reference(problem);
  KEEP_ROLLED
  for (uint64_t place = first; place < end; place++) so_far = join(problem, so_far, nodes[place]);
  return so_far;
}

/* Level -1 is the elements. */
CB_INLINE Reference reference_on_level(const Task *task, const cb_problem *problem, int level,
                                       uint64_t line, uint64_t first, uint64_t end) {
  return level < 0 ? reference_of_elements(task, problem, line, first, end)
                   : reference_of_nodes(task, problem, level, line, first, end);
}

/* Works a node out from the level below it. */
CB_INLINE void update_node(const Task *task, const cb_problem *problem, int level, uint64_t line,
                           uint64_t place) {
  const Tree *tree = &task->tree;
  const uint64_t children = level == 0 ? CHUNK : FAN_OUT;
  const uint64_t end = level == 0 ? task->data.rows.line_length : tree->width[level - 1];
  *tree_node(tree, level, line, place) = reference_on_level(
      task, problem, level - 1, line, place * children, lesser((place + 1) * children, end));
}

/* Any stretch of a line: from its start up the tree as far as whole nodes fit, and down to its end.
 */
CB_INLINE Reference reference_between(const Task *task, const cb_problem *problem, uint64_t line,
                                      uint64_t first, uint64_t end) {
  Reference so_far = empty_reference(problem);
  if (first == 0 && end == task->data.rows.line_length && task->tree.levels > 0)
    return *tree_node(&task->tree, task->tree.levels - 1, line, 0);
  int level = -1;
  uint64_t span = 1; /* of a node on that level */
  KEEP_ROLLED
  while (first < end) {
    const uint64_t children = level < 0 ? CHUNK : FAN_OUT;
    const uint64_t place = first / span, last = end / span;
    const uint64_t next_parent = groups_of(children, place) * children;
    const bool rises = next_parent + children <= last && level + 1 < task->tree.levels;
    const uint64_t stop = rises ? next_parent : last;
    so_far = join(problem, so_far, reference_on_level(task, problem, level, line, place, stop));
    first = stop * span;
    level += rises ? 1 : -1;
    span = rises ? span * children : level < 0 ? 1 : span / FAN_OUT;
  }
  return so_far;
}

/* Its position counts from the start of the row. */
CB_INLINE Reference reference_of_row(const Task *task, const cb_problem *problem, Row row) {
  Reference reference =
      reference_between(task, problem, row.line, row.begin, row.begin + row.length);
  if (cb_op_is_extreme(problem->op) && reference.position > 0) reference.position -= row.begin;
  return reference;
}

/* The first word may take in a few bytes of the guard before it, which never change. The last
 * stops where the buffer does, because the allocation may end there too. */
CB_INLINE uint64_t hash_word(const void *array, uint64_t bytes, uint64_t word) {
  const uint64_t skew = (uintptr_t)array % 8;
  const uint64_t end = skew + bytes;
  const char *aligned = (const char *)array - skew;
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

CB_INLINE void record_judgement(Findings *found, uint64_t index, Judgement judged, uint64_t bits,
                                cb_dtype dtype) {
  if (!judged.right) record_wrong(found, index, judged.expected, widen(bits, dtype));
  if (judged.magnitude > 0 &&
      judged.error > double_from_bits(found->worst_error) * judged.magnitude)
    found->worst_error = bits_of_double(judged.error / judged.magnitude);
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
  record_judgement(found, index, judged, bits, dtype);
}
