/* The interface between coopbench and a way of computing a reduction or scan.
 * Built-in strategies and plugins both implement it. C11, C++ and CUDA can include it.
 *
 * The interface grows without breaking plugins. The structs that coopbench fills gain members at
 * their end and carry their `size`. cb_strategy keeps its size, and new members take the place of
 * `reserved` ones, where zero means "as before". */
#ifndef COOPBENCH_STRATEGY_H
#define COOPBENCH_STRATEGY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __CUDACC__
#define CB_INLINE static inline __host__ __device__
#else
#define CB_INLINE static inline
#endif

#define CB_INTERFACE_VERSION 2

/* Whether the coopbench that filled a struct knew `member`: CB_HAS(buffers, inputs). */
#define CB_HAS(filled, member)                                                                     \
  ((size_t)((const char *)(&(filled)->member + 1) - (const char *)(filled)) <= (filled)->size)

/* An initialiser that lists only the members of an earlier version is right, so it must build. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

/* CB_CG is `steps` iterations of conjugate gradient on A x = b, from x = 0. The input is b and the
 * output x, both C-ordered grids of `width` columns. A has 4 for a point and -1 for each of its
 * neighbours inside the grid. It stops early if r.r is not above cb_cg_least_dot, or p.Ap not
 * above 0. */
typedef enum { CB_REDUCE, CB_INCLUSIVE_SCAN, CB_EXCLUSIVE_SCAN, CB_CG, CB_ALGO_COUNT } cb_algo;

/* Integer sums wrap. Argmin and argmax are reductions that give the first winning index within the
 * row. An empty row gives the identity, which as an index is 0. */
typedef enum {
  CB_SUM,
  CB_MIN,
  CB_MAX,
  CB_ARGMIN,
  CB_ARGMAX,
  /* These four take floats, and always propagate a NaN. a and b are the first two inputs. */
  CB_DOT,        /* reduce: the sum of a[i] * b[i] */
  CB_VARIANCE,   /* reduce: that of the population, which for an empty row is NaN */
  CB_LOGSUMEXP,  /* reduce and scan: log of the sum of exp(a[i]), which for no elements is -inf */
  CB_RECURRENCE, /* scan: y[i] = a[i] * y[i - 1] + b[i], from 0 */
  CB_OP_COUNT,
  CB_PLUGIN_OP = 63 /* see cb_operator */
} cb_op;

/* For min and max, a NaN is their identity and never wins, or else it beats every number. */
typedef enum { CB_NAN_IGNORE, CB_NAN_PROPAGATE, CB_NAN_RULE_COUNT } cb_nan_rule;

typedef enum {
  CB_F32,
  CB_F64,
  CB_F16,
  CB_BF16,
  CB_I8,
  CB_U8,
  CB_I16,
  CB_U16,
  CB_I32,
  CB_U32,
  CB_I64,
  CB_U64,
  CB_BOOL, /* one byte, 0 or 1 */
  CB_DTYPE_COUNT
} cb_dtype;

typedef struct cb_operator cb_operator;

/* What to compute. */
typedef struct {
  cb_algo algo;
  cb_op op;
  cb_dtype dtype;
  uint32_t steps;    /* dependent sums in one call (see cb_step_weight), or CB_CG's iterations */
  uint64_t n;        /* elements in all, at least 1 */
  uint64_t segments; /* independent rows; unless ragged, of n / segments elements each */
  uint64_t offset;   /* elements by which the input, and a scan's output, pass a 256-byte line */
  int block, grid;   /* the launch shape asked for; 0 leaves the choice to the strategy */
  bool has_nan;      /* the input is known to hold a NaN */
  uint32_t size;

  /* Zeros mean none of these. A strategy meets each only if it has the flag for it. */
  uint64_t stride;       /* above 1, the rows are columns: see cb_row_at */
  uint32_t offset_bytes; /* 4 or 8 if the rows are ragged: see cb_buffers.row_offsets */
  cb_nan_rule nan_rule;
  cb_dtype out_dtype; /* the result's, if has_out_dtype: as if the input were converted to it */
  bool has_out_dtype;
  bool reverse;                 /* a scan starts from the end of each row */
  uint64_t width;               /* of CB_CG's grid; it divides n */
  const cb_operator *plugin_op; /* if op is CB_PLUGIN_OP */
} cb_problem;

/* Where to compute it. A GPU is the current CUDA device during every call. */
typedef struct {
  int cc;       /* compute capability, 90 for 9.0; 0 on the CPU device */
  int sm_count; /* visible SMs, or CPU threads */
  size_t l2_bytes;
  double peak_gbps; /* 0 if not known */
  uint32_t size;
} cb_device;

/* How a strategy will compute it. Before `plan`, all but `size` and `context` is zero. */
typedef struct {
  int block, grid; /* the launch shape to report; 0 if not known */
  size_t scratch_bytes;
  char note[200];     /* why the problem was skipped, or a remark for the row */
  uint64_t state[16]; /* the strategy's own, from `plan` to `enqueue` */
  uint32_t size;
  void *context;      /* the strategy's `context`, unless `plan` sets one for this plan alone */
  const char *picked; /* set by a strategy that hands the work to another: that one's name */
} cb_plan;

enum { CB_MAX_INPUTS = 4 };

typedef struct {
  const void *in; /* n elements */
  void *out;      /* cb_output_count elements of cb_output_dtype */
  void *scratch;  /* 256-byte aligned; arbitrary before `prepare`, then kept between calls */
  void *stream;   /* the cudaStream_t for all work; NULL on the CPU device */
  uint32_t size;
  uint32_t input_count;
  const void *inputs[CB_MAX_INPUTS]; /* every input of the problem; the first is `in` */
  /* Of ragged rows, and also the last input: segments + 1 integers that rise from 0 to n. Like any
   * input they can change between calls, and hold nothing yet in `prepare`. */
  const void *row_offsets;
} cb_buffers;

/* Hooks return CB_OK, CB_SKIP (from `plan`, with the reason in its note) or a cudaError_t. */
enum { CB_OK = 0, CB_SKIP = -1 };

/* Capability flags. `plan` only sees problems that the flags admit. */
enum {
  CB_CAN_REDUCE = 1 << 0,
  CB_CAN_SCAN = 1 << 1,
  CB_CAN_SEGMENTS = 1 << 2, /* segments > 1, of equal rows that are not columns */
  CB_CAN_STEPS = 1 << 3,    /* steps > 1 */
  CB_CAN_SHAPE = 1 << 4,    /* honours block and grid */
  CB_REPRODUCIBLE = 1 << 5, /* promises the same float bits on every call */
  CB_ON_CPU = 1 << 6,       /* runs on the CPU device, and `enqueue` does the work itself */
  CB_ONLY_BY_NAME = 1 << 7, /* `--strategy all` and `tune` leave it out */
  CB_CAN_COLUMNS = 1 << 8,  /* stride > 1 */
  CB_CAN_RAGGED = 1 << 9,   /* offset_bytes > 0 */
  CB_CAN_REVERSE = 1 << 10,
  CB_CAN_WIDEN = 1 << 11,         /* cb_widens */
  CB_CAN_PROPAGATE_NAN = 1 << 12, /* cb_propagates_nan */
  CB_CAN_CG = 1 << 13,            /* with any number of steps */
  /* Promises that each output of a float sum is the true sum, rounded once to nearest even. It is
   * -0 only if it has terms and all are -0. Infinities and NaN among them follow IEEE addition. */
  CB_EXACT = 1 << 14
};

typedef struct {
  const char *name;
  const char *summary;
  unsigned flags;
  /* Sizes the launch and the scratch, or says why the problem cannot run. */
  int (*plan)(const cb_problem *problem, const cb_device *device, cb_plan *plan);
  /* Initialises the scratch, once, on the stream. May be NULL. */
  int (*prepare)(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers);
  /* Queues one whole call, with any reset it needs. Never allocates, waits or prints. */
  int (*enqueue)(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers);

  /* The rest is optional. */
  void *context; /* reaches every hook as plan->context, so that strategies can share hooks */
  /* Frees what `plan` acquired. Called once for each plan that gave CB_OK, after its last call. */
  void (*release)(const cb_plan *plan);
  /* The CB_BIT of each type and operator that `plan` may be given. 0 means CB_F32 to CB_U64, or
   * CB_SUM to CB_ARGMAX, so a strategy never meets one that is newer than itself. */
  uint64_t dtypes, ops;
  uint64_t reserved[6];
} cb_strategy;

#define CB_BIT(member) ((uint64_t)1 << (member))

/* A plugin defines `coopbench_plugin` as {CB_INTERFACE_VERSION, count, strategies}. */
typedef struct {
  int interface_version;
  int count;
  const cb_strategy *strategies;
} cb_plugin;

extern const cb_plugin coopbench_plugin;

/* An element of any type: `real` for a float, and otherwise `whole`, extended by its sign. */
typedef union {
  double real;
  uint64_t whole;
} cb_value;

/* A plugin may define `coopbench_operator`, as well as `coopbench_plugin` or in its place. --op
 * then takes its name, and those of the plugin's strategies whose `ops` have CB_PLUGIN_OP get it.
 * Its outputs have the type of cb_output_dtype. */
struct cb_operator {
  int interface_version;
  const char *name;
  unsigned flags;       /* CB_CAN_REDUCE, CB_CAN_SCAN or both */
  uint64_t dtypes;      /* the CB_BIT of each type that it takes */
  uint32_t input_count; /* 1 or 2 */
  /* On the host, sets answers[i] to the result for the first i elements of one row, for each i from
   * 0 to `length`. `b` is NULL if there is one input. Several threads may call it at once. */
  void (*reference)(const cb_value *a, const cb_value *b, uint64_t length, cb_value *answers);

  /* The rest is optional. */
  const cb_strategy *auto_strategy, *cub_strategy; /* run as `auto` and `cub` on a GPU */
  /* What a float output may err by, as a share of its row's largest answer. 0 is the default. */
  double tolerance;
  uint64_t reserved[4];
};

extern const cb_operator coopbench_operator;

CB_INLINE size_t cb_dtype_size(cb_dtype dtype) {
  switch (dtype) {
  case CB_BOOL:
  case CB_I8:
  case CB_U8: return 1;
  case CB_F16:
  case CB_BF16:
  case CB_I16:
  case CB_U16: return 2;
  case CB_F32:
  case CB_I32:
  case CB_U32: return 4;
  default: return 8;
  }
}

CB_INLINE bool cb_dtype_is_float(cb_dtype dtype) { return dtype <= CB_BF16; }

CB_INLINE bool cb_op_is_arg(cb_op op) { return op == CB_ARGMIN || op == CB_ARGMAX; }

/* Whether it picks one element. The others add elements up, in some way. */
CB_INLINE bool cb_op_is_extreme(cb_op op) { return op >= CB_MIN && op <= CB_ARGMAX; }

/* The inputs that hold elements. Each has n of the problem's type, at its offset. */
CB_INLINE uint32_t cb_operand_count(const cb_problem *problem) {
  if (problem->op == CB_PLUGIN_OP) return problem->plugin_op->input_count;
  return problem->op == CB_DOT || problem->op == CB_RECURRENCE ? 2 : 1;
}

/* Reductions that add widen narrow types to 32 bits, indices and sums of bool are i64, and all else
 * keeps its type. */
CB_INLINE cb_dtype cb_default_output_dtype(const cb_problem *problem) {
  const cb_dtype dtype = problem->dtype;
  if (cb_op_is_arg(problem->op) || (dtype == CB_BOOL && problem->op == CB_SUM)) return CB_I64;
  if (problem->algo != CB_REDUCE || cb_op_is_extreme(problem->op) || cb_dtype_size(dtype) >= 4)
    return dtype;
  if (cb_dtype_is_float(dtype)) return CB_F32;
  return dtype == CB_I8 || dtype == CB_I16 ? CB_I32 : CB_U32;
}

CB_INLINE cb_dtype cb_output_dtype(const cb_problem *problem) {
  return problem->has_out_dtype ? problem->out_dtype : cb_default_output_dtype(problem);
}

/* Whether the problem sums bool, or asks for another result than its type has by default. */
CB_INLINE bool cb_widens(const cb_problem *problem) {
  return (problem->dtype == CB_BOOL && problem->op == CB_SUM) ||
         cb_output_dtype(problem) != cb_default_output_dtype(problem);
}

/* Whether the rule for NaN makes any difference. A sum always propagates one. */
CB_INLINE bool cb_propagates_nan(const cb_problem *problem) {
  return problem->nan_rule == CB_NAN_PROPAGATE && cb_op_is_extreme(problem->op) &&
         cb_dtype_is_float(problem->dtype);
}

/* The flags from CB_CAN_COLUMNS on that a strategy needs for the problem. */
CB_INLINE unsigned cb_special_needs(const cb_problem *problem) {
  return (problem->stride > 1 ? CB_CAN_COLUMNS : 0) | (problem->offset_bytes ? CB_CAN_RAGGED : 0) |
         (problem->reverse ? CB_CAN_REVERSE : 0) | (cb_widens(problem) ? CB_CAN_WIDEN : 0) |
         (cb_propagates_nan(problem) ? CB_CAN_PROPAGATE_NAN : 0);
}

/* Element i of a row, counted in the scan's direction, has the index first + i * step. */
typedef struct {
  uint64_t first, length;
  int64_t step;
} cb_row;

CB_INLINE uint64_t cb_row_offset(const cb_problem *problem, const void *row_offsets, uint64_t row) {
  return problem->offset_bytes == 8 ? ((const uint64_t *)row_offsets)[row]
                                    : ((const uint32_t *)row_offsets)[row];
}

/* Columns are the middle axis of a C-ordered array of segments / stride by n / segments by stride.
 * They are numbered as the other two axes are. */
CB_INLINE cb_row cb_row_at(const cb_problem *problem, const void *row_offsets, uint64_t row) {
  const uint64_t stride = problem->stride > 1 ? problem->stride : 1;
  cb_row found = {0, 0, (int64_t)stride};
  if (problem->offset_bytes) {
    found.first = cb_row_offset(problem, row_offsets, row);
    found.length = cb_row_offset(problem, row_offsets, row + 1) - found.first;
  } else {
    found.length = problem->n / problem->segments;
    found.first = ((row - (row % stride)) * found.length) + (row % stride);
  }
  if (problem->reverse) {
    found.first += (found.length - 1) * stride;
    found.step = -found.step;
  }
  return found;
}

/* A reduction writes one result per row, or one per step. */
CB_INLINE uint64_t cb_output_count(const cb_problem *problem) {
  return problem->algo == CB_REDUCE ? problem->segments * problem->steps : problem->n;
}

/* With steps > 1, out[k] is the sum of weight * in[i]. Step 0 has weight 1. Each later step has
 * this weight, 1 to 8, from the bits of out[k - 1], so no thread can start without that result. */
CB_INLINE uint32_t cb_step_weight(uint64_t previous_bits, uint32_t step) {
  const uint32_t folded = (uint32_t)previous_bits ^ (uint32_t)(previous_bits >> 32);
  return 1 + (((folded ^ (folded >> 15)) + step) * 0x9E3779B1U >> 29);
}

/* Nearer to underflow, r.r has lost so much precision that CB_CG can diverge. */
CB_INLINE double cb_cg_least_dot(cb_dtype dtype) { return dtype == CB_F64 ? 2e-292 : 2e-31; }

#ifdef __cplusplus
}
#endif
#endif
