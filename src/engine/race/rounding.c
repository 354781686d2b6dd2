/* A tolerance is a fraction of sum |x|. */
#include "engine/race/rounding.h"

/* On random data of both signs, errors cancel and partial sums stay small. Any order that ignores
 * the values then keeps within a few roundoffs. On the user's data errors may pile up. */
static const double RANDOM_DATA_ROUNDOFFS = 32;
static const double USERS_DATA_TOLERANCE = 0x1p-7;

/* Times the root of the number of terms, for an order that lets partial sums grow, such as one that
 * adds the positive values apart. */
static const double GROWING_SUM_ROUNDOFFS = 4;

/* The tightest tolerances, well above what the order of atomics changes. On random data that falls
 * with the root of the number of terms. */
static const double LEAST_RANDOM_ROUNDOFFS = 1024;
static const double LEAST_USERS_ROUNDOFFS = 256;

static const double MARGIN_OVER_OWN_ERROR = 64;
static const double WIDENING_STEP = 4;
static const double RETRIES_TIGHTER_BY = 128;

static double roundoffs(const Race *race, double count) {
  return count * unit_roundoff(cb_output_dtype(&race->task.problem));
}

static double root_of_terms(const Race *race) { return sqrt((double)race->rows.longest); }

static double usual_tolerance(const Race *race) {
  return race->setup.inputs[0] ? USERS_DATA_TOLERANCE : roundoffs(race, RANDOM_DATA_ROUNDOFFS);
}

static double widest_tolerance(const Race *race) {
  const Pattern pattern = race->task.data.pattern;
  if (!is_float_sum(&race->task.problem) || pattern > PATTERN_WHOLE) return 0;
  if (pattern == PATTERN_WHOLE) return 1;
  if (race->setup.inputs[0]) return USERS_DATA_TOLERANCE;
  return fmax(usual_tolerance(race), roundoffs(race, GROWING_SUM_ROUNDOFFS * root_of_terms(race)));
}

void start_tolerances(Candidate *candidate) {
  candidate->tolerances[PATTERN_RANDOM] = usual_tolerance(candidate->race);
  candidate->least_error = INFINITY;
}

/* It goes by the least error, or a rare fault among the first calls would excuse all later ones. */
void tighten_tolerance(Candidate *candidate) {
  const Race *race = candidate->race;
  const double least =
      roundoffs(race, race->setup.inputs[0] ? LEAST_USERS_ROUNDOFFS
                                            : LEAST_RANDOM_ROUNDOFFS / root_of_terms(race));
  double *tolerance = &candidate->tolerances[PATTERN_RANDOM];
  *tolerance = fmin(*tolerance, fmax(least, MARGIN_OVER_OWN_ERROR * candidate->least_error));
}

static Status passes_with(Candidate *candidate, double tolerance, bool *passes) {
  Candidate lenient = *candidate;
  lenient.tolerances[candidate->race->task.data.pattern] = tolerance;
  Findings found;
  TRY(inspect(candidate->race, &lenient, INSPECT_ANSWER, &found));
  *passes = !found_fault(&found);
  return STATUS_OK;
}

Status find_needed_tolerance(Candidate *candidate, double *needed) {
  const double failed = candidate->tolerances[candidate->race->task.data.pattern];
  const double widest = widest_tolerance(candidate->race);
  bool passes = false;
  if (widest > failed) TRY(passes_with(candidate, widest, &passes));
  *needed = passes ? widest : 0;
  /* Exact data has no tolerances in between. */
  while (passes && failed > 0 && *needed / WIDENING_STEP > failed) {
    TRY(passes_with(candidate, *needed / WIDENING_STEP, &passes));
    if (passes) *needed /= WIDENING_STEP;
  }
  return STATUS_OK;
}

double tolerance_for_retries(const Candidate *candidate, double needed) {
  const Pattern pattern = candidate->race->task.data.pattern;
  return needed > 0 && pattern == PATTERN_RANDOM ? needed / RETRIES_TIGHTER_BY
                                                 : candidate->tolerances[pattern];
}

static Status is_right_on(Candidate *candidate, TestData data, int *right) {
  TRY(load_data(candidate->race, data, NO_EDITS));
  return count_right(candidate, LONE_CALL, 1, right);
}

/* Zeroes one half of the whole numbers, then the other, and goes on with a half that still fails.
 * An element that is missed fails among however few. Rounding stops once they sum to little. */
Status confirm_rounding(Candidate *candidate, bool *confirmed) {
  TestData data = candidate->race->task.data;
  *confirmed = true;
  while (data.pattern == PATTERN_WHOLE && *confirmed) {
    const uint64_t length = data.window_length;
    int right = 0;
    data.window_length = length / 2;
    TRY(is_right_on(candidate, data, &right));
    if (right) {
      data.window_start += length / 2;
      data.window_length = length - (length / 2);
      TRY(is_right_on(candidate, data, &right));
    }
    if (right) break;
    TRY(passes_with(candidate, widest_tolerance(candidate->race), confirmed));
  }
  return STATUS_OK;
}

bool rounds_badly(const Candidate *candidate) {
  return candidate->tolerances[PATTERN_WHOLE] > 0 ||
         candidate->tolerances[PATTERN_RANDOM] > usual_tolerance(candidate->race);
}
