#include "results/schema.h"

const char *const row_status_names[ROW_ERROR + 1] = {"ok", "wrong", "skipped", "error"};
static const char *const answer_names[] = {"", "no", "yes"};
static const char *const switch_names[] = {"no", "yes"};

#define AT(member)                                                                                 \
  .offset = offsetof(ROW, member), .storage = _Generic(((ROW *)0)->member,                         \
                                       char *: STORED_CHARS,                                       \
                                       const char *: STORED_POINTER,                               \
                                       int: STORED_INT,                                            \
                                       unsigned: STORED_UNSIGNED,                                  \
                                       uint64_t: STORED_U64,                                       \
                                       double: STORED_DOUBLE)
#define ONE_OF(names) .choices = (names), .choice_count = sizeof(names) / sizeof *(names)

enum {
  CASE = COLUMN_CASE,
  KEY = COLUMN_CASE | COLUMN_REQUIRED,
  ASKED = COLUMN_CASE | COLUMN_SPARSE,
  TIMED = COLUMN_TIMED,
  CANDIDATE = COLUMN_CANDIDATE,
  IGNORABLE = COLUMN_IGNORABLE,
  FILTER = COLUMN_FILTER
};

// clang-format off
#define TIME_COLUMNS(unit)                                                                         \
  {"samples", FIELD_SAMPLES, KIND_COUNT, TIMED, AT(time.samples)},                                 \
  {"median_" unit, FIELD_MEDIAN, KIND_REAL, TIMED | COLUMN_REQUIRED, AT(time.median)},             \
  {"ci_low_" unit, FIELD_CI_LOW, KIND_REAL, TIMED, AT(time.ci_low)},                               \
  {"ci_high_" unit, FIELD_CI_HIGH, KIND_REAL, TIMED, AT(time.ci_high)}

#define STATUS_COLUMN                                                                              \
  {"status", FIELD_STATUS, KIND_CHOICE, 0, AT(status), ONE_OF(row_status_names), .fallback = "ok"}

#define ORIGIN_COLUMNS                                                                             \
  {"device", FIELD_DEVICE, KIND_TEXT, COLUMN_SOURCE, AT(origin.device)},                           \
  {"device_id", FIELD_DEVICE_ID, KIND_TEXT, COLUMN_SOURCE, AT(origin.device_id)},                  \
  {"cc", FIELD_CC, KIND_RELEASE, 0, AT(origin.cc)},                                                \
  {"sm_count", FIELD_SM_COUNT, KIND_COUNT, 0, AT(origin.sm_count)},                                \
  {"sm_clock_mhz", FIELD_SM_CLOCK, KIND_REAL, 0, AT(origin.sm_clock_mhz)},                         \
  {"driver", FIELD_DRIVER, KIND_RELEASE, 0, AT(origin.driver)},                                    \
  {"runtime", FIELD_RUNTIME, KIND_RELEASE, 0, AT(origin.runtime)},                                 \
  {"cub_version", FIELD_CUB_VERSION, KIND_TEXT, 0, AT(origin.cub_version)},                        \
  {"version", FIELD_VERSION, KIND_TEXT, 0, AT(origin.version)},                                    \
  {"host", FIELD_HOST, KIND_TEXT, COLUMN_SOURCE, AT(origin.host)},                                 \
  {"timestamp", FIELD_TIMESTAMP, KIND_TEXT, 0, AT(origin.timestamp)},                              \
  {"seed", FIELD_SEED, KIND_COUNT, COLUMN_SOURCE, AT(origin.seed)},                                \
  {"label", FIELD_LABEL, KIND_TEXT, COLUMN_SOURCE | COLUMN_SPARSE, AT(origin.label)},              \
  {"l2_bytes", FIELD_L2_BYTES, KIND_COUNT, 0, AT(origin.l2_bytes)}
// clang-format on

/* New columns go at the end, and none is ever renamed or removed. A new one with a default gives
 * it as its fallback, which is then the value of every older row. */
#define ROW RunRow
static const Column run_columns[] = {
    {"schema", FIELD_SCHEMA, KIND_TEXT, .storage = STORED_NOWHERE},
    {"algo", FIELD_ALGO, KIND_CHOICE, KEY | FILTER, AT(problem.algo), ONE_OF(algo_names)},
    {"op", FIELD_OP, KIND_CHOICE, CASE | FILTER, .storage = STORED_NOWHERE, ONE_OF(op_names),
     .fallback = "sum"},
    {"dtype", FIELD_DTYPE, KIND_CHOICE, KEY | IGNORABLE | FILTER, AT(problem.dtype),
     ONE_OF(dtype_names)},
    {"n", FIELD_N, KIND_COUNT, KEY | FILTER, AT(problem.n), .flag = "size"},
    {"segments", FIELD_SEGMENTS, KIND_COUNT, CASE | FILTER, AT(problem.segments), .fallback = "1"},
    {"steps", FIELD_STEPS, KIND_COUNT, CASE | FILTER, AT(problem.steps), .fallback = "1"},
    {"offset", FIELD_OFFSET, KIND_COUNT, CASE | IGNORABLE | FILTER, AT(problem.offset),
     .fallback = "0"},
    {"strategy", FIELD_STRATEGY, KIND_TEXT, KEY | CANDIDATE, AT(strategy)},
    {"cache", FIELD_CACHE, KIND_CHOICE, CASE | IGNORABLE | FILTER, AT(cache), ONE_OF(cache_names),
     .fallback = "cold"},
    {"timing", FIELD_TIMING, KIND_CHOICE, CASE | IGNORABLE | FILTER, AT(timing),
     ONE_OF(timing_names), .fallback = "gpu"},
    {"launch", FIELD_LAUNCH, KIND_CHOICE, CASE | IGNORABLE | FILTER, AT(launch),
     ONE_OF(launch_names), .fallback = "stream"},
    {"block", FIELD_BLOCK, KIND_COUNT, FILTER, AT(block)},
    {"grid", FIELD_GRID, KIND_COUNT, FILTER, AT(grid)},
    TIME_COLUMNS("us"),
    {"min_us", FIELD_MIN, KIND_REAL, TIMED, AT(time.min)},
    {"mean_us", FIELD_MEAN, KIND_REAL, TIMED, AT(time.mean)},
    {"p95_us", FIELD_P95, KIND_REAL, TIMED, AT(time.p95)},
    {"bytes", FIELD_BYTES, KIND_COUNT, 0, AT(bytes)},
    {"gbps", FIELD_GBPS, KIND_REAL, TIMED, AT(gbps)},
    {"pct_peak", FIELD_PCT_PEAK, KIND_REAL, TIMED, AT(pct_peak)},
    {"cub_us", FIELD_CUB, KIND_REAL, TIMED, AT(cub_us)},
    {"speedup_vs_cub", FIELD_SPEEDUP, KIND_REAL, TIMED, AT(speedup_vs_cub)},
    {"ceiling_us", FIELD_CEILING, KIND_REAL, TIMED, AT(ceiling_us)},
    {"pct_ceiling", FIELD_PCT_CEILING, KIND_REAL, TIMED, AT(pct_ceiling)},
    STATUS_COLUMN,
    {"result", FIELD_RESULT, KIND_RESULT, 0, AT(result)},
    {"max_rel_error", FIELD_MAX_REL_ERROR, KIND_REAL, 0, AT(max_rel_error)},
    {"reproducible", FIELD_REPRODUCIBLE, KIND_CHOICE, 0, AT(reproducible), ONE_OF(answer_names)},
    {"note", FIELD_NOTE, KIND_TEXT, COLUMN_SPARSE, AT(note)},
    ORIGIN_COLUMNS,
    {"input", FIELD_INPUT, KIND_TEXT, ASKED | IGNORABLE, AT(input)},
    {"block_asked", FIELD_BLOCK_ASKED, KIND_COUNT, ASKED | CANDIDATE | IGNORABLE, AT(problem.block),
     .flag = "block"},
    {"grid_asked", FIELD_GRID_ASKED, KIND_COUNT, ASKED | CANDIDATE | IGNORABLE, AT(problem.grid),
     .flag = "grid"},
    {"picked", FIELD_PICKED, KIND_TEXT, COLUMN_SPARSE, AT(picked)},
    {"checked_calls", FIELD_CHECKED_CALLS, KIND_COUNT, 0, AT(checked_calls)},
    {"busy", FIELD_BUSY, KIND_COUNT, CASE | IGNORABLE | FILTER, AT(busy), .fallback = "0"},
    {"sms_asked", FIELD_SMS_ASKED, KIND_COUNT, ASKED | IGNORABLE | FILTER, AT(sms_asked),
     .flag = "sms"},
    {"shape", FIELD_SHAPE, KIND_TEXT, ASKED | FILTER, AT(shape)},
    {"axis", FIELD_AXIS, KIND_COUNT, ASKED | FILTER, AT(axis)},
    {"ragged", FIELD_RAGGED, KIND_TEXT, ASKED | FILTER, AT(ragged)},
    {"reverse", FIELD_REVERSE, KIND_CHOICE, CASE | IGNORABLE, AT(reverse), ONE_OF(switch_names),
     .fallback = "no"},
    {"out_dtype", FIELD_OUT_DTYPE, KIND_CHOICE, ASKED | IGNORABLE | FILTER, AT(out_dtype),
     ONE_OF(dtype_names), .flag = "out-dtype"},
    {"nan", FIELD_NAN, KIND_CHOICE, CASE | IGNORABLE | FILTER, AT(problem.nan_rule),
     ONE_OF(nan_rule_names), .fallback = "ignore"},
    {"input2", FIELD_INPUT2, KIND_TEXT, ASKED | IGNORABLE, AT(input2)},
    {"step_us", FIELD_STEP_TIME, KIND_REAL, TIMED | COLUMN_SPARSE, .storage = STORED_NOWHERE},
    {"max_ulp_error", FIELD_MAX_ULP_ERROR, KIND_RESULT, COLUMN_SPARSE, AT(max_ulp_error)},
};
#undef ROW

#define ROW SyncRow
static const Column sync_columns[] = {
    {"schema", FIELD_SCHEMA, KIND_TEXT, .storage = STORED_NOWHERE},
    {"mechanism", FIELD_STRATEGY, KIND_TEXT, KEY | CANDIDATE, AT(mechanism)},
    {"scope", FIELD_SCOPE, KIND_TEXT, CASE, AT(scope)},
    {"block", FIELD_BLOCK, KIND_COUNT, CASE, AT(block)},
    {"grid", FIELD_GRID, KIND_COUNT, CASE, AT(grid)},
    TIME_COLUMNS("ns"),
    {"cycles", FIELD_CYCLES, KIND_REAL, TIMED, AT(cycles)},
    STATUS_COLUMN,
    {"note", FIELD_NOTE, KIND_TEXT, COLUMN_SPARSE, AT(note)},
    ORIGIN_COLUMNS,
    {"blocks_per_sm", FIELD_BLOCKS_PER_SM, KIND_COUNT, ASKED, AT(blocks_per_sm)},
};
#undef ROW

const Schema schemas[SCHEMA_COUNT] = {
    {"run/1", "run", "us", run_columns, sizeof run_columns / sizeof *run_columns, 50},
    {"sync/1", "sync", "ns", sync_columns, sizeof sync_columns / sizeof *sync_columns, 27},
};

const Column *schema_column(SchemaId schema, Field field) {
  for (int i = 0; i < schemas[schema].column_count; i++)
    if (schemas[schema].columns[i].field == field) return &schemas[schema].columns[i];
  return NULL;
}
