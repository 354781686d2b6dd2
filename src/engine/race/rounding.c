/* A tolerance is a fraction of sum |x|, or of what stands for it in harness/judge.h. */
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

/* Terms of one sign, as in a variance or a logsumexp, leave errors that do not cancel. */
static const double INEXACT_ROUNDOFFS = 64;

/* After one outlier, a long chain of Welford's updates loses up to 3,500 roundoffs. */
static const double OUTLIER_ROUNDOFFS = 4096;

/* The key's gain makes each of these as large as the error of the reference's own rough solve. */
static const double SOLVER_ROUNDOFFS = 16;

/* For each point of the grid, where a dot product is one chain of additions. */
static const double CHAINED_DOT_ROUNDOFFS = 0x1p-6;

/* Rounding must stay well below what one more iteration would change. Near the end that is little,
 * and a long chain in f32 delays convergence by more. */
static const double SHARE_OF_LAST_STEP = 0.25, DELAY_ERROR = 0x1p-10;

static const double MARGIN_OVER_OWN_ERROR = 64;
static const double WIDENING_STEP = 4;
static const double RETRIES_TIGHTER_BY = 128;

static double roundoffs(const Race *race, double count) {
  return count * unit_roundoff(cb_output_dtype(&race->task.problem));
}

static double root_of_terms(const Race *race) { return sqrt((double)race->rows.longest); }

static bool is_inexact(const Race *race) {
  const cb_problem *problem = &race->task.problem;
  return !is_sum_of_terms(problem) && !cb_op_is_extreme(problem->op);
}

/* These show a loss of precision, so rounding is no excuse on them. */
static bool tests_precision(const Race *race, Pattern pattern) {
  return pattern == PATTERN_ZEROS ||
         (pattern == PATTERN_HIGH && race->task.problem.op == CB_VARIANCE);
}

static double plugins_tolerance(const Race *race) {
  const cb_problem *problem = &race->task.problem;
  return problem->op == CB_PLUGIN_OP ? problem->plugin_op->tolerance : 0;
}

static double usual_tolerance(const Race *race, Pattern pattern) {
  if (plugins_tolerance(race) > 0) return plugins_tolerance(race);
  if (race->task.problem.algo == CB_CG) return roundoffs(race, SOLVER_ROUNDOFFS);
  if (pattern == PATTERN_RANDOM && race->setup.inputs[0]) return USERS_DATA_TOLERANCE;
  if (race->task.problem.op == CB_VARIANCE && tests_precision(race, pattern))
    return roundoffs(race, OUTLIER_ROUNDOFFS);
  if (is_inexact(race) || pattern == PATTERN_FRACTIONS) return roundoffs(race, INEXACT_ROUNDOFFS);
  return pattern == PATTERN_RANDOM ? roundoffs(race, RANDOM_DATA_ROUNDOFFS) : 0;
}

/* A key does not know how many terms each output has, so the cap for any order is set here. A probe
 * may round only if its neutral elements alone did, as they do when they are not neutral at all. */
static double widest_with_key(const Candidate *candidate) {
  const Race *race = candidate->race;
  const Task *task = &race->task;
  const double any_order = roundoffs(race, (double)roundings_in(race->rows.longest));
  if (task->problem.algo == CB_CG) {
    const double chained = 4 * SOLVER_ROUNDOFFS + (CHAINED_DOT_ROUNDOFFS * (double)task->problem.n);
    const double error = fmax(SHARE_OF_LAST_STEP * task->key.last_step, DELAY_ERROR);
    return fmin(roundoffs(race, chained), error / task->key.gain);
  }
  const bool is_probe = task->data.pattern == PATTERN_ZEROS && task->edits.count > 0;
  if (is_probe && candidate->tolerances[PATTERN_ZEROS] <= usual_tolerance(race, PATTERN_ZEROS))
    return 0;
  return plugins_tolerance(race) > 0 ? 0 : fmin(any_order, USERS_DATA_TOLERANCE);
}

static double widest_tolerance(const Candidate *candidate) {
  const Race *race = candidate->race;
  const Pattern pattern = race->task.data.pattern;
  const cb_problem *problem = &race->task.problem;
  if (!cb_dtype_is_float(problem->dtype) || cb_op_is_extreme(problem->op) ||
      must_be_exact(candidate))
    return 0;
  if (has_key(problem)) return widest_with_key(candidate);
  if (is_inexact(race)) return tests_precision(race, pattern) ? 0 : USERS_DATA_TOLERANCE;
  if (pattern > PATTERN_WHOLE) return 0;
  if (pattern == PATTERN_WHOLE) return 1;
  if (race->setup.inputs[0]) return USERS_DATA_TOLERANCE;
  return fmax(usual_tolerance(race, pattern),
              roundoffs(race, GROWING_SUM_ROUNDOFFS * root_of_terms(race)));
}

void start_tolerances(Candidate *candidate) {
  for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
    candidate->tolerances[pattern] = usual_tolerance(candidate->race, pattern);
  candidate->least_error = INFINITY;
}

/* It goes by the least error, or a rare fault among the first calls would excuse all later ones. */
void tighten_tolerance(Candidate *candidate) {
  const Race *race = candidate->race;
  const bool is_settled = race->task.problem.algo == CB_CG || plugins_tolerance(race) > 0;
  if (is_settled || (is_inexact(race) && !race->setup.inputs[0])) return;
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
  const double widest = widest_tolerance(candidate);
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
  return needed > 0 && pattern != PATTERN_WHOLE ? needed / RETRIES_TIGHTER_BY
                                                : candidate->tolerances[pattern];
}

/* `error` is that of a wrong answer, or -1 for a right one. */
static Status try_window(Candidate *candidate, TestData data, double *error,
                         bool *may_be_rounding) {
  Findings found;
  TRY(load_data(candidate->race, data, NO_EDITS));
  TRY(make_attempt(candidate, LONE_CALL, &found));
  *error = found_fault(&found) ? double_from_bits(found.worst_error) : -1;
  if (*error < 0) return STATUS_OK;
  return passes_with(candidate, widest_tolerance(candidate), may_be_rounding);
}

/* Makes one half of the data neutral, then the other, and goes on with the half that errs more. An
 * element that is missed counts for more among fewer, and rounding does not. */
Status confirm_rounding(Candidate *candidate, bool *confirmed) {
  TestData data = candidate->race->task.data;
  *confirmed = true;
  const bool has_window = data.pattern != PATTERN_RANDOM && data.pattern != PATTERN_ZEROS &&
                          candidate->race->task.problem.algo != CB_CG;
  while (has_window && data.window_length > 1 && *confirmed) {
    TestData halves[2] = {data, data};
    double errors[2] = {-1, -1};
    halves[0].window_length /= 2;
    halves[1].window_start += halves[0].window_length;
    halves[1].window_length -= halves[0].window_length;
    for (int i = 0; i < 2 && *confirmed; i++)
      TRY(try_window(candidate, halves[i], &errors[i], confirmed));
    if (errors[0] < 0 && errors[1] < 0) break;
    data = halves[errors[1] > errors[0]];
  }
  return STATUS_OK;
}

bool rounds_badly(const Candidate *candidate) {
  const Race *race = candidate->race;
  return candidate->tolerances[PATTERN_WHOLE] > usual_tolerance(race, PATTERN_WHOLE) ||
         candidate->tolerances[PATTERN_RANDOM] > usual_tolerance(race, PATTERN_RANDOM);
}
