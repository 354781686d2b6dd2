/* The columns of each results format. Writing, reading and the documentation follow these tables.
 */
#pragma once

#include "core/row.h"

/* What a column holds, whichever schema it is in. */
// clang-format off
typedef enum {
  FIELD_SCHEMA, FIELD_ALGO, FIELD_OP, FIELD_DTYPE, FIELD_N, FIELD_SEGMENTS, FIELD_STEPS,
  FIELD_OFFSET, FIELD_STRATEGY, FIELD_SCOPE, FIELD_CACHE, FIELD_TIMING, FIELD_LAUNCH, FIELD_BLOCK,
  FIELD_GRID, FIELD_SAMPLES, FIELD_MEDIAN, FIELD_CI_LOW, FIELD_CI_HIGH, FIELD_MIN, FIELD_MEAN,
  FIELD_P95, FIELD_CYCLES, FIELD_BYTES, FIELD_GBPS, FIELD_PCT_PEAK, FIELD_CUB, FIELD_SPEEDUP,
  FIELD_CEILING, FIELD_PCT_CEILING, FIELD_STATUS, FIELD_RESULT, FIELD_MAX_REL_ERROR,
  FIELD_REPRODUCIBLE, FIELD_NOTE, FIELD_DEVICE, FIELD_DEVICE_ID, FIELD_CC, FIELD_SM_COUNT,
  FIELD_SM_CLOCK, FIELD_DRIVER, FIELD_RUNTIME, FIELD_CUB_VERSION, FIELD_VERSION, FIELD_HOST,
  FIELD_TIMESTAMP, FIELD_SEED, FIELD_LABEL, FIELD_L2_BYTES, FIELD_INPUT, FIELD_BLOCK_ASKED,
  FIELD_GRID_ASKED, FIELD_BLOCKS_PER_SM, FIELD_PICKED, FIELD_CHECKED_CALLS, FIELD_BUSY,
  FIELD_SMS_ASKED, FIELD_SHAPE, FIELD_AXIS, FIELD_RAGGED, FIELD_REVERSE, FIELD_OUT_DTYPE, FIELD_NAN,
  FIELD_INPUT2, FIELD_STEP_TIME, FIELD_MAX_ULP_ERROR, FIELD_COUNT
} Field;
// clang-format on

typedef enum {
  KIND_TEXT,
  KIND_CHOICE,  /* one of the column's choices, or for `op` a plugin's name */
  KIND_RELEASE, /* text such as 9.0, which spreadsheets take for a number */
  KIND_COUNT,   /* a whole number, 0 to 2^64 - 1 */
  KIND_REAL,
  KIND_RESULT /* a number with all its digits, inf or nan */
} Kind;

/* The C type of the row's member. */
typedef enum {
  STORED_NOWHERE, /* record.c works it out */
  STORED_CHARS,
  STORED_POINTER,
  STORED_INT, /* 0 is not known */
  STORED_UNSIGNED,
  STORED_U64,
  STORED_DOUBLE
} Storage;

enum {
  COLUMN_REQUIRED = 1 << 0, /* a file without it cannot be read */
  COLUMN_CASE = 1 << 1,     /* says what was run */
  COLUMN_SOURCE = 1 << 2,   /* with the case, tells --resume whether a row is this run's */
  COLUMN_TIMED = 1 << 3,    /* empty unless the row is ok */
  COLUMN_SPARSE = 1 << 4,   /* empty in most rows */
  /* These describe a column of the case or its launch further. */
  COLUMN_CANDIDATE = 1 << 5, /* tells the candidates of one race apart */
  COLUMN_IGNORABLE = 1 << 6, /* `compare --ignore` takes it */
  COLUMN_FILTER = 1 << 7     /* rows can be picked by it, with the flag that `run` has for it */
};

typedef struct {
  const char *name;
  Field field;
  Kind kind;
  unsigned flags;
  Storage storage;
  size_t offset;
  const char *const *choices;
  int choice_count;
  const char *fallback; /* its default, for rows that lack it; or NULL */
  const char *flag;     /* the flag of `run` that sets it, if that has another name */
} Column;

typedef struct {
  const char *name;    /* run/1 */
  const char *command; /* run */
  const char *unit;    /* of its times */
  const Column *columns;
  int column_count;
  int original_count; /* the columns of its first release; older files lack those after them */
} Schema;

extern const Schema schemas[SCHEMA_COUNT];
extern const char *const row_status_names[ROW_ERROR + 1];

/* NULL if the schema has no such column. */
const Column *schema_column(SchemaId schema, Field field);

static inline bool column_is_later(SchemaId schema, const Column *column) {
  return column >= schemas[schema].columns + schemas[schema].original_count;
}

static inline const char *column_flag(const Column *column) {
  return column->flag ? column->flag : column->name;
}

/* Whether it is empty unless its flag was given, which filters call `none`. */
static inline bool column_is_optional(const Column *column) {
  return column->flags & COLUMN_CASE && column->flags & COLUMN_SPARSE;
}

static inline bool column_is_numeric(const Column *column) { return column->kind >= KIND_COUNT; }
