/* Names the usual mistakes, from the values of a fault and a few experiments. */
#include "engine/race/causes.h"

#include "engine/race/attempt.h"
#include "engine/race/probes.h"
#include "harness/edits.h"

#include <inttypes.h>

/* An error below this share of a planted value is in its low bits. */
static const double LOW_BITS = 0.5;

static const char *const causes_by_pattern[PATTERN_COUNT] = {
    [PATTERN_RANDOM] = "it is right on the other test data, so it probably mishandles some values",
    [PATTERN_WHOLE] = "it probably leaves some elements out, counts some twice or drops their bits",
    [PATTERN_MIXED] =
        "it loses mantissa bits: some partial sums probably pass through a 16-bit type",
    [PATTERN_ZEROS] = "it probably starts from the wrong identity, or reads outside its input",
    [PATTERN_FIRST] = "it probably skips the first element",
    [PATTERN_LAST] = "it probably skips the last elements, or compares too few bits",
    [PATTERN_TILE_START] = "it probably skips some elements, such as the first of a tile",
    [PATTERN_TILE_END] = "it probably skips some elements, such as the last of a tile",
    [PATTERN_TIES] = "it probably skips elements, or mishandles infinities or ties: the first wins",
    [PATTERN_IDENTITY] =
        "it probably starts from the wrong identity, which for floats is an infinity",
    [PATTERN_RAMP] = "it probably skips elements, or loses the carry from earlier ones",
    [PATTERN_NANS] = "it probably lets a number beat a NaN, or a later NaN the first",
    [PATTERN_FRACTIONS] =
        "it probably leaves some elements out, or loses or rounds a partial result",
    [PATTERN_SPARSE] = "it probably leaves some elements out, or counts some twice",
    [PATTERN_HIGH] = "it probably overflows: subtract the largest value so far before exp",
    [PATTERN_LOW] = "it probably underflows: subtract the largest value so far, starting from -inf",
    [PATTERN_MASKED] =
        "it probably subtracts -inf from -inf, or fails to rescale for a new largest value"};

/* The last element that an output depends on. */
static LinePlace reach_of_output(const Race *race, uint64_t index) {
  const cb_problem *problem = &race->task.problem;
  if (problem->algo != CB_REDUCE) return place_in_row(race, index);
  return (LinePlace){index / problem->steps, UINT64_MAX};
}

/* The last edit that an output depends on, or else the last before it, or the first. */
static uint64_t edit_behind(const Race *race, LinePlace reach) {
  uint64_t found = edit_index(&race->task, 0);
  for (int edit = 1; edit < race->task.edits.count; edit++) {
    const uint64_t index = edit_index(&race->task, edit);
    const LinePlace place = place_in_row(race, index);
    const bool in_row = place.line == reach.line && place.position <= reach.position;
    if (in_row || (place.line < reach.line && place_in_row(race, found).line != reach.line))
      found = index;
  }
  return found;
}

/* How far a probe's output is from `value`, as a share of what the planted floats should give. */
static double share_of_planted(const Race *race, const Fault *fault, uint64_t value) {
  const cb_problem *problem = &race->task.problem;
  const cb_dtype dtype = problem->dtype;
  if (!cb_dtype_is_float(dtype) || cb_op_is_extreme(problem->op))
    return fault->actual == value ? 0 : INFINITY;
  const uint64_t planted = full_precision_bits(dtype, edit_random(&race->task, 0));
  const double size =
      is_compound(problem) ? double_from_bits(fault->expected) : decode_float(planted, dtype);
  return fabs((double_from_bits(fault->actual) - double_from_bits(value)) / size);
}

static void explain_probe(const Race *race, const Fault *fault, char note[NOTE_SIZE]) {
  const cb_problem *problem = &race->task.problem;
  const LinePlace reach = reach_of_output(race, fault->index);
  const uint64_t place = edit_behind(race, reach);
  const double error = share_of_planted(race, fault, fault->expected);
  if (error > 0 && error < LOW_BITS && cb_dtype_size(problem->dtype) == 2) {
    note_add(note, "it loses mantissa bits: its inputs probably pass through a narrower type, or "
                   "its sums through one narrower than f32");
  } else if (error > 0 && error < LOW_BITS) {
    note_add(note,
             "it loses mantissa bits, and got only about %.0f of %.0f right: its inputs or its "
             "accumulator probably pass through a narrower type",
             floor(-log2(error)), -log2(unit_roundoff(problem->dtype)));
  } else if (place_in_row(race, place).line != reach.line) {
    note_add(note, "element %" PRIu64 " reaches another row's output, so it probably mixes rows up",
             place);
  } else if (race->task.edits.plants_nan) {
    note_add(note, "it probably lets a number beat the NaN at element %" PRIu64, place);
  } else if (problem->steps > 1 && fault->index > 0) {
    note_add(note, "it probably has the wrong weight for that step: see cb_step_weight");
  } else if (problem->algo != CB_REDUCE &&
             reach.position > place_in_row(race, place).position + 1) {
    note_add(note,
             "element %" PRIu64 " does not carry over to output %" PRIu64
             ", so it probably loses the carry between tiles",
             place, fault->index);
  } else if (cb_op_is_extreme(problem->op)) {
    note_add(note, "it probably skips element %" PRIu64 ", or compares too few of its bits", place);
  } else if (is_compound(problem) || share_of_planted(race, fault, 0) < LOW_BITS) {
    note_add(note, "it probably skips element %" PRIu64, place);
  } else {
    note_add(note, "it probably counts element %" PRIu64 " more than once, or as another type",
             place);
  }
}

/* A sum of many values hides which of them went wrong, and one value among zeros shows it. */
static Status probe_sum(Candidate *candidate, char note[NOTE_SIZE], bool *explained) {
  Race *race = candidate->race;
  Findings found;
  TRY(load_pattern(race, PATTERN_ZEROS));
  TRY(make_attempt(candidate, LONE_CALL, &found));
  *explained = true;
  if (found_fault(&found)) {
    note_add(note, "it is wrong even on zeros, so it probably reads outside its input, or memory "
                   "that it has not set");
    return STATUS_OK;
  }
  for (int i = 0; i < probe_count(race); i++) {
    TRY(edit_input(race, probe_edits(race, i)));
    TRY(make_attempt(candidate, LONE_CALL, &found));
    if (!found_fault(&found)) continue;
    Fault fault;
    TRY(locate_fault(candidate, &found, &fault));
    explain_probe(race, &fault, note);
    return STATUS_OK;
  }
  *explained = false;
  return STATUS_OK;
}

static Status is_the_other_scan(Candidate *candidate, bool *swapped) {
  cb_algo *algo = &candidate->race->task.problem.algo;
  const cb_algo asked = *algo;
  *swapped = false;
  if (asked != CB_INCLUSIVE_SCAN && asked != CB_EXCLUSIVE_SCAN) return STATUS_OK;
  Findings found = {0};
  *algo = asked == CB_INCLUSIVE_SCAN ? CB_EXCLUSIVE_SCAN : CB_INCLUSIVE_SCAN;
  const Status status = inspect(candidate->race, candidate, INSPECT_ANSWER, &found);
  *algo = asked;
  *swapped = !found_fault(&found);
  return status;
}

static bool is_poison(const Candidate *candidate, const Fault *fault) {
  const cb_dtype dtype = candidate->race->output->shape.dtype;
  const uint64_t poison = (poison_of(candidate) * 0x0101010101010101ULL) & all_bits(dtype);
  return fault->actual == widen(poison, dtype);
}

static const char *cause_in_users_data(const Race *race, const Fault *fault) {
  const cb_problem *problem = &race->task.problem;
  if (problem->has_nan && cb_propagates_nan(problem)) return causes_by_pattern[PATTERN_NANS];
  if (problem->has_nan && cb_op_is_extreme(problem->op))
    return "it probably lets a NaN win, which none may";
  if (!cb_dtype_is_float(problem->dtype) || cb_op_is_extreme(problem->op))
    return causes_by_pattern[PATTERN_RANDOM];
  if (!is_finite(double_from_bits(fault->expected)) || !is_finite(double_from_bits(fault->actual)))
    return "it probably mishandles a NaN or an infinity, as subtracting one from a sum does";
  if (fabs(double_from_bits(fault->expected)) <
      least_normal(problem->dtype) * (double)race->rows.longest)
    return "it probably flushes subnormals to zero, as a float atomicAdd and --use_fast_math do";
  return "it probably rounds too much on this data, in a long chain of additions or by subtracting "
         "large values";
}

/* Widened values have the order of the 64-bit type of their kind. */
static bool beats_the_winner(const cb_problem *problem, const Fault *fault) {
  cb_dtype wide = is_signed_integer(problem->dtype) ? CB_I64 : CB_U64;
  if (cb_dtype_is_float(problem->dtype)) wide = CB_F64;
  return rank_of(fault->actual, wide, problem->op) > rank_of(fault->expected, wide, problem->op);
}

static const char *cause_in_variance(const Race *race, const Fault *fault) {
  const double length = (double)row_at(&race->task.problem, &race->rows, fault->index).length;
  const double excess = (double_from_bits(fault->actual) / double_from_bits(fault->expected)) - 1;
  if (length == 0) return "that row is empty, and gives NaN";
  if (fabs((excess * (length - 1)) - 1) < 0.01)
    return "that is the variance of a sample: divide by n, not n - 1";
  if (race->task.data.pattern != PATTERN_HIGH) return NULL;
  return "it probably subtracts the squared mean from the mean square, which cancels: use "
         "Welford's and Chan's updates";
}

static const char *cause_in_solver(const Race *race, const Fault *fault) {
  const bool has_converged = race->task.key.last_step < unit_roundoff(race->task.problem.dtype);
  const double expected = double_from_bits(fault->expected);
  if (has_converged && !(fabs(double_from_bits(fault->actual) - expected) < 1e3 * fabs(expected)))
    return "it probably diverges once its dot products underflow: stop when r.r is below 2^-102, "
           "or 2^-969 in f64";
  return "it probably lacks a barrier, reads a stale halo or dot product, or runs another number "
         "of iterations";
}

static const char *cause_in_values(const Race *race, const Fault *fault) {
  const cb_problem *problem = &race->task.problem;
  const uint64_t length = race->rows.longest;
  if (problem->algo == CB_CG) return cause_in_solver(race, fault);
  if (problem->op == CB_PLUGIN_OP && race->task.data.pattern != PATTERN_ZEROS)
    return "it differs from the operator's reference, so it probably leaves some elements out, "
           "combines them in the wrong order or rounds more than the operator's tolerance allows";
  if (users_array(race, race->arrays)) return cause_in_users_data(race, fault);
  if (problem->op == CB_VARIANCE) return cause_in_variance(race, fault);
  if (problem->op == CB_RECURRENCE && race->task.data.pattern == PATTERN_WHOLE)
    return "it probably loses the carry between tiles, combines them in the wrong order or leaves "
           "some elements out";
  if (problem->op == CB_LOGSUMEXP && race->task.data.pattern == PATTERN_ZEROS &&
      isnan(double_from_bits(fault->actual)))
    return "it probably subtracts -inf from -inf";
  if (problem->op == CB_SUM && problem->algo == CB_REDUCE && fault->actual == 0 && length > 1 &&
      race->task.data.pattern == PATTERN_WHOLE)
    return "it probably takes its result before anything is added, or clears it afterwards";
  if (problem->algo == CB_REDUCE &&
      row_at(problem, &race->rows, fault->index / problem->steps).length == 0)
    return "that row is empty, and gives the identity";
  if (problem->op != CB_MIN && problem->op != CB_MAX) return NULL;
  if (problem->algo != CB_REDUCE && fault->index > 0 && problem->segments > 1 &&
      place_in_row(race, fault->index).position == 0)
    return "it probably does not start afresh at each row";
  if (isnan(double_from_bits(fault->expected)) && cb_propagates_nan(problem)) return NULL;
  if (!beats_the_winner(problem, fault)) return NULL;
  if (problem->algo != CB_REDUCE)
    return "that beats every element up to there, so it probably takes in later elements, starts "
           "from the wrong identity, or finds an old answer in its scratch";
  return "that beats every element, so it probably starts from the wrong identity, such as 0 or "
         "FLT_MIN, reads outside its input, or finds an old answer in its scratch";
}

/* For a candidate that promises exact sums, and has passed on the data that any sum gets right. */
static const char *cause_of_inexactness(const Race *race, const Fault *fault) {
  const double expected = double_from_bits(fault->expected),
               actual = double_from_bits(fault->actual);
  const Pattern pattern = race->task.data.pattern;
  if (expected == actual) return "an exact sum is -0 only if it has terms and all are -0";
  if (pattern == PATTERN_HALFWAY)
    return "an exact sum rounds once, to nearest even, and the least term can break a tie";
  if (!is_finite(expected))
    return "it probably mishandles a NaN, an infinity or a sum that overflows";
  if (!is_finite(actual)) return "a partial sum probably overflows, which in an exact sum none may";
  return "it promises exact sums, but probably rounds a partial sum, or drops small terms or "
         "subnormals";
}

Status find_cause(Candidate *candidate, const Fault *fault, char note[NOTE_SIZE]) {
  Race *race = candidate->race;
  const Pattern pattern = race->task.data.pattern;
  Attempt on_zeros = LONE_CALL;
  on_zeros.output = OUTPUT_ZEROED;
  bool swapped = false;
  int right_on_zeros = 0;
  TRY(is_the_other_scan(candidate, &swapped));
  TRY(count_right(candidate, on_zeros, 1, &right_on_zeros));

  const char *cause = cause_in_values(race, fault);
  const bool zeros_differ = double_from_bits(fault->expected) == double_from_bits(fault->actual);
  if (must_be_exact(candidate) &&
      (pattern == PATTERN_RANDOM || is_hard_sum(pattern) || zeros_differ))
    cause = cause_of_inexactness(race, fault);
  if (is_poison(candidate, fault))
    cause = "that is what the output held before the call, so it probably never writes it, or "
            "combines with it: the output is not initialised for you";
  if (right_on_zeros)
    cause = "it is right if its output starts as zeros, but the output is not zeroed for you: "
            "clear it in enqueue";
  if (swapped) cause = "it computes the other kind of scan: see problem->algo";

  bool explained = cause != NULL;
  if (cause) {
    note_add(note, "%s", cause);
  } else if (race->task.edits.count > 0 && pattern >= PATTERN_ZEROS) {
    explain_probe(race, fault, note);
    return STATUS_OK;
  } else if (is_sum_of_terms(&race->task.problem) && race->task.problem.op != CB_RECURRENCE) {
    TRY(probe_sum(candidate, note, &explained));
  }
  if (!explained) note_add(note, "%s", causes_by_pattern[pattern]);
  return STATUS_OK;
}
