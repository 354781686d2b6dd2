/* One line of results. NAN in a double and "" in a text mean "not known": an empty cell. */
#pragma once

#include "core/names.h"

typedef enum { SCHEMA_RUN, SCHEMA_SYNC, SCHEMA_COUNT } SchemaId;
typedef enum { ROW_OK, ROW_WRONG, ROW_SKIPPED, ROW_ERROR } RowStatus;
typedef enum { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES } Answer;

enum { NOTE_SIZE = 512 };

/* Only this remark tells that a row's time is its neighbour's, so readers look for it. */
#define WAITED_REMARK "waited for its neighbour"

/* Where a row was measured. */
typedef struct {
  char device[256];   /* the model */
  char device_id[64]; /* tells one card from another on a host */
  char cc[8];
  int sm_count;
  double sm_clock_mhz;
  double l2_bytes;
  char driver[32], runtime[16], cub_version[16], version[48];
  char host[256];
  char timestamp[32]; /* ISO 8601, UTC */
  uint64_t seed;
  const char *label;
} Origin;

/* The median of the samples with its 95% interval, in the unit of the row's columns. */
typedef struct {
  int samples;
  double median, ci_low, ci_high, min, mean, p95;
} Summary;

/* Schema run/1. Times are in microseconds. */
typedef struct {
  cb_problem problem; /* its block and grid are those the user asked for (not a profile), or 0 */
  const char *strategy;
  CacheMode cache;
  TimingMode timing;
  LaunchMode launch;
  int block, grid;   /* as launched; 0 if not known */
  const char *input; /* the --input file, or NULL for generated data */
  Summary time;
  double bytes, gbps, pct_peak;
  double cub_us, speedup_vs_cub, ceiling_us, pct_ceiling;
  RowStatus status;
  char result[40];
  double max_rel_error;
  Answer reproducible;
  char note[NOTE_SIZE];
  const char *picked; /* the strategy that `auto` ran, or NULL */
  int checked_calls;
  unsigned busy;
  int sms_asked;                                 /* 0 for all */
  const char *shape, *axis, *ragged, *out_dtype; /* NULL if not asked for */
  unsigned reverse;
  const char *input2;     /* the --input2 file, or NULL */
  char max_ulp_error[24]; /* a count, or inf */
  Origin origin;
} RunRow;

/* Schema sync/1. Times are in nanoseconds, for one synchronisation. */
typedef struct {
  const char *mechanism, *scope;
  int block, grid;
  int blocks_per_sm; /* where the grid is this many blocks on every SM, else 0 */
  Summary time;
  double cycles;
  RowStatus status;
  char note[NOTE_SIZE];
  Origin origin;
} SyncRow;

/* Adds a remark to a note, after a semicolon, unless the remark is empty. What does not fit is cut
 * off. */
void note_add(char note[NOTE_SIZE], const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Gives a RunRow or a SyncRow its final status, with the reason as its only note. */
#define CONCLUDE(row, final, ...)                                                                  \
  ((row)->status = (final), (row)->note[0] = 0, note_add((row)->note, __VA_ARGS__))
