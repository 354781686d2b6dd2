/* A job is a kind of problem, such as a reduction. One header in this folder says all that the
 * engine and the library need to know of it, and jobs.h lists those headers. */
#pragma once

#include "harness/task.h"

enum { REASON_SIZE = 200 };

typedef struct {
  uint64_t count;
  cb_dtype dtype;
  uint64_t offset; /* elements by which it starts past a 256-byte line */
} ArrayShape;

/* The buffers of one call, less the strategy's own scratch. */
typedef struct {
  int input_count;
  ArrayShape inputs[CB_MAX_INPUTS], output;
  uint64_t output_rows; /* that --dump gives the output; 1 makes it flat */
} Arrays;

/* Data whose answers are exact, where any are. Every candidate gets each pattern once before it is
 * timed. */
typedef struct {
  int count;
  Pattern patterns[PATTERN_COUNT];
  uint64_t largest_whole; /* the most that the job allows PATTERN_WHOLE to hold */
  Pattern probed;         /* data on which an edit to one element shows in the output */
  bool is_dealt; /* one element among many is lost in rounding, so PATTERN_SPARSE follows */
} TestPatterns;

typedef struct {
  const char *name;    /* a verb, as in "this strategy does not scan" */
  unsigned capability; /* the flag of the strategies, and of the ceilings, that do it */
  /* The job's own rules, beyond those that cb_is_valid applies to every problem. */
  bool (*is_valid)(const cb_problem *problem, char reason[REASON_SIZE]);
  Arrays (*arrays)(const cb_problem *problem);
  /* The least that any strategy must move, from which GB/s is worked out. */
  double (*bytes_moved)(const cb_problem *problem);
  TestPatterns (*test_patterns)(const cb_problem *problem);
  /* The item of the job's check that covers output `index`; NULL for a job with a key. */
  uint64_t (*item_checking)(const Task *task, uint64_t index);
} Job;

/* Every job, ending with NULL. */
extern const Job *const cb_jobs[];

const Job *cb_job_of(const cb_problem *problem);

/* Whether the problem has an answer at all. Its n, segments and steps are at least 1. */
bool cb_is_valid(const cb_problem *problem, char reason[REASON_SIZE]);

double cb_bytes_moved(const cb_problem *problem);

/* The bytes_moved of a job that reads each input once and writes its output once. */
double cb_bytes_of_one_pass(const cb_problem *problem);

/* The arrays of a job whose inputs are the elements and, for ragged rows, their offsets. */
Arrays cb_arrays_with_output(const cb_problem *problem, ArrayShape output, uint64_t output_rows);

/* The test_patterns of a min or max: the job's own, and what the type and the rule for NaN add. */
TestPatterns cb_extreme_patterns(const cb_problem *problem, TestPatterns own);

/* The test_patterns of a sum, or of any other operator that is no min or max. */
TestPatterns cb_sum_patterns(const cb_problem *problem, uint64_t largest_whole);

/* Says in `reason` why the problem is not valid, and returns false. */
bool cb_refuse(char reason[REASON_SIZE], const char *format, ...)
    __attribute__((format(printf, 2, 3)));
