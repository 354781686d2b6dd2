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

/* Whether every value of one type is also a value of another of its kind. */
static bool holds_values_of(cb_dtype wide, cb_dtype narrow) {
  if (wide == narrow) return true;
  if (cb_dtype_is_float(wide) != cb_dtype_is_float(narrow) || wide == CB_BOOL) return false;
  return narrow == CB_BOOL || (cb_dtype_size(wide) > cb_dtype_size(narrow) &&
                               (is_signed_integer(wide) || !is_signed_integer(narrow)));
}

static bool out_dtype_is_valid(const cb_problem *problem, char reason[REASON_SIZE]) {
  const cb_dtype in = problem->dtype, out = cb_output_dtype(problem);
  const char *name = dtype_names[out];
  if (!problem->has_out_dtype) return true;
  if (cb_op_is_arg(problem->op))
    return out == CB_I64 || cb_refuse(reason, "out-dtype '%s' is not the i64 of %s's indices", name,
                                      op_names[problem->op]);
  if (is_compound(problem) && problem->op != CB_PLUGIN_OP)
    return !cb_widens(problem) ||
           cb_refuse(reason, "out-dtype '%s' is not the %s that %s gives for %s", name,
                     dtype_names[cb_default_output_dtype(problem)], op_names[problem->op],
                     dtype_names[in]);
  if (cb_dtype_is_float(in) != cb_dtype_is_float(out))
    return cb_refuse(
        reason, "out-dtype '%s' cannot widen %s: floats stay floats, and integers stay integers",
        name, dtype_names[in]);
  if (!holds_values_of(out, in))
    return cb_refuse(reason, "out-dtype '%s' narrows %s: it cannot hold all of its values", name,
                     dtype_names[in]);
  if (cb_op_is_extreme(problem->op)) return true;
  if (out == CB_BOOL)
    return cb_refuse(reason, "out-dtype 'bool' narrows a sum, which needs an integer");
  if (problem->algo != CB_REDUCE || cb_dtype_size(out) >= 4) return true;
  return cb_refuse(reason, "out-dtype '%s' narrows a reduction's sum, which has at least 32 bits",
                   name);
}

static bool rows_are_valid(const cb_problem *problem, char reason[REASON_SIZE]) {
  const uint32_t bytes = problem->offset_bytes;
  if (bytes && problem->stride > 1) return cb_refuse(reason, "ragged rows cannot have a stride");
  if (bytes && bytes != 8 && (bytes != 4 || problem->n > UINT32_MAX))
    return cb_refuse(reason, "'%u' is not a size of offsets that reach n=%" PRIu64, bytes,
                     problem->n);
  if (!bytes && problem->n % problem->segments)
    return cb_refuse(reason, "'%" PRIu64 "' segments must divide n=%" PRIu64 " evenly",
                     problem->segments, problem->n);
  if (problem->stride <= 1 || problem->segments % problem->stride == 0) return true;
  return cb_refuse(reason, "the stride '%" PRIu64 "' must divide the %" PRIu64 " segments",
                   problem->stride, problem->segments);
}

static bool operator_is_valid(const cb_problem *problem, char reason[REASON_SIZE]) {
  const char *dtype = dtype_names[problem->dtype];
  if (problem->op != CB_PLUGIN_OP)
    return !is_compound(problem) || cb_dtype_is_float(problem->dtype) ||
           cb_refuse(reason, "'%s' is an operator for floats, not %s", op_name_of(problem), dtype);
  const cb_operator *own = problem->plugin_op;
  const Job *job = cb_job_of(problem);
  if (!own) return cb_refuse(reason, "the operator 'plugin' needs a plugin that defines one");
  if (!(own->flags & job->capability))
    return cb_refuse(reason, "the operator '%s' does not %s", own->name, job->name);
  return (own->dtypes & CB_BIT(problem->dtype)) ||
         cb_refuse(reason, "the operator '%s' does not take %s", own->name, dtype);
}

bool cb_is_valid(const cb_problem *problem, char reason[REASON_SIZE]) {
  return cb_job_of(problem)->is_valid(problem, reason) && operator_is_valid(problem, reason) &&
         out_dtype_is_valid(problem, reason) && rows_are_valid(problem, reason);
}

Arrays cb_arrays_with_output(const cb_problem *problem, ArrayShape output, uint64_t output_rows) {
  Arrays arrays = {.output = output, .output_rows = output_rows};
  for (uint32_t i = 0; i < cb_operand_count(problem); i++)
    arrays.inputs[arrays.input_count++] = (ArrayShape){problem->n, problem->dtype, problem->offset};
  if (problem->offset_bytes)
    arrays.inputs[arrays.input_count++] =
        (ArrayShape){problem->segments + 1, offset_dtype(problem), 0};
  return arrays;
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

/* No edit could beat a planted bool. */
TestPatterns cb_extreme_patterns(const cb_problem *problem, TestPatterns own) {
  own.probed = problem->dtype == CB_BOOL ? PATTERN_IDENTITY : PATTERN_FIRST;
  if (cb_propagates_nan(problem)) own.patterns[own.count++] = PATTERN_NANS;
  return own;
}

static TestPatterns inexact_patterns(const cb_problem *problem) {
  const cb_op op = problem->op;
  TestPatterns tests = {
      .count = op == CB_LOGSUMEXP ? 5 : 1 + (op == CB_VARIANCE),
      .patterns = {PATTERN_FRACTIONS, PATTERN_HIGH, PATTERN_LOW, PATTERN_MASKED, PATTERN_ZEROS},
      .probed = PATTERN_ZEROS,
      .is_dealt = cb_dtype_is_float(problem->dtype)};
  if (!tests.is_dealt) tests.patterns[0] = PATTERN_WHOLE;
  return tests;
}

/* A float with all its bits in use adds up exactly only among zeros. One 16-bit value cannot show
 * whether its sums keep 24 bits, so those types get a pattern that does. */
TestPatterns cb_sum_patterns(const cb_problem *problem, uint64_t largest_whole) {
  const bool is_float = cb_dtype_is_float(problem->dtype);
  if (!is_sum_of_terms(problem)) return inexact_patterns(problem);
  TestPatterns tests = {is_float && cb_dtype_size(problem->dtype) == 2 ? 2 : 1,
                        {PATTERN_WHOLE, PATTERN_MIXED},
                        largest_whole,
                        is_float ? PATTERN_ZEROS : PATTERN_WHOLE};
  if (problem->op == CB_RECURRENCE) tests.patterns[tests.count++] = PATTERN_FRACTIONS;
  return tests;
}
