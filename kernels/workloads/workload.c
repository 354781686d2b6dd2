#include "workloads/jobs.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define ADDRESS(name, algos) &name##_job,
const Job *const cb_jobs[] = {FOR_EACH_JOB(ADDRESS) NULL};

const Job *cb_job_of(const cb_problem *problem) {
#define MATCH(name, algos)                                                                         \
  if (CB_BIT(problem->algo) & (algos)) return &name##_job;
  FOR_EACH_JOB(MATCH)
  __builtin_unreachable();
}

bool cb_refuse(char reason[REASON_SIZE], const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason, REASON_SIZE, format, arguments);
  va_end(arguments);
  return false;
}

bool cb_is_valid(const cb_problem *problem, char reason[REASON_SIZE]) {
  if (!cb_job_of(problem)->is_valid(problem, reason)) return false;
  if (problem->n % problem->segments == 0) return true;
  return cb_refuse(reason, "'%" PRIu64 "' segments must divide n=%" PRIu64 " evenly",
                   problem->segments, problem->n);
}

double cb_bytes_moved(const cb_problem *problem) {
  return cb_job_of(problem)->bytes_moved(problem);
}

static double bytes_in(ArrayShape array) {
  return (double)array.count * (double)cb_dtype_size(array.dtype);
}

double cb_bytes_of_one_pass(const cb_problem *problem) {
  const Arrays arrays = cb_job_of(problem)->arrays(problem);
  double bytes = bytes_in(arrays.output);
  for (int i = 0; i < arrays.input_count; i++) bytes += bytes_in(arrays.inputs[i]);
  return bytes;
}

/* A float with all its bits in use adds up exactly only among zeros. One 16-bit value cannot show
 * whether its sums keep 24 bits, so those types get a pattern that does. */
TestPatterns cb_sum_patterns(const cb_problem *problem, uint64_t largest_whole) {
  const bool is_float = cb_dtype_is_float(problem->dtype);
  return (TestPatterns){is_float && cb_dtype_size(problem->dtype) == 2 ? 2 : 1,
                        {PATTERN_WHOLE, PATTERN_MIXED},
                        largest_whole,
                        is_float ? PATTERN_ZEROS : PATTERN_WHOLE};
}
