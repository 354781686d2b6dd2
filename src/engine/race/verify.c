/* The checks before and after timing. A candidate that fails one gets a wrong row. */
#include "core/clock.h"
#include "engine/race/check.h"
#include "engine/race/fault.h"
#include "engine/race/probes.h"
#include "engine/race/rounding.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS_BEFORE_TIMING = 2, PROBES_FOR_EACH_AS_TIMED = 8, DUMP_PIECE_BYTES = 1 << 22 };
enum { INSPECT_ALL = INSPECT_ANSWER | INSPECT_DAMAGE };

typedef Status Check(Race *race, Candidate *candidate);

static Status check_each(Race *race, Check *check) {
  FOR_EACH_LIVE(candidate, race) {
    if (candidate->role == ROLE_CEILING || !race_is_on(race)) continue;
    race->running = candidate;
    TRY(check(race, candidate));
    race->running = NULL;
  }
  return STATUS_OK;
}

static Status check_each_on(Race *race, Pattern pattern, Check *check) {
  if (!race_is_on(race)) return STATUS_OK;
  TRY(load_pattern(race, pattern));
  return check_each(race, check);
}

static Status check_alone(Race *race, Candidate *candidate) {
  (void)race;
  Attempt attempt = LONE_CALL;
  attempt.inspects = INSPECT_ALL;
  Findings found;
  return check_call(candidate, attempt, &found);
}

/* A function may compile, tune or allocate in its first call, which no graph could hold. */
static Status warm_up(Race *race) {
  if (!has_function(race)) return STATUS_OK;
  race->warm_ups = 1;
  return check_each_on(race, race->job->test_patterns(&race->setup.problem).patterns[0],
                       check_alone);
}

/* A graph was captured before this data existed, so work that went to any other stream is missing
 * from its answer. */
static Status check_first(Race *race, Candidate *candidate) {
  (void)race;
  const LaunchMode launch = candidate->graph.executable ? LAUNCH_GRAPH : LAUNCH_STREAM;
  Findings found;
  return check_call(candidate, (Attempt){CALL_PLAIN, launch, OUTPUT_POISONED, INSPECT_ALL}, &found);
}

static Status check_exact(Race *race, Candidate *candidate) {
  const Attempt attempt = {CALL_AS_TIMED, race->setup.launch, OUTPUT_POISONED, INSPECT_ALL};
  Findings found;
  return check_call(candidate, attempt, &found);
}

static Status check_hands(Race *race) {
  for (uint64_t turn = 0; turn < checked_hand_count(race) && race_is_on(race); turn++) {
    TRY(load_hand(race, hand_count(race), turn));
    TRY(check_each(race, check_exact));
  }
  return STATUS_OK;
}

static Status check_if_exact(Race *race, Candidate *candidate) {
  return must_be_exact(candidate) ? check_exact(race, candidate) : STATUS_OK;
}

static Status check_hard_sums(Race *race) {
  for (Pattern pattern = PATTERN_CANCELLING; pattern < PATTERN_COUNT; pattern++) {
    for (uint64_t turn = 0; turn < hard_sum_turns(race, pattern) && has_exact_candidate(race);
         turn++) {
      TRY(load_hard_sums(race, pattern, turn));
      TRY(check_each(race, check_if_exact));
    }
  }
  return STATUS_OK;
}

/* Edits move the winner of a min or max around. They would make a float sum inexact. The plain call
 * before the batches finds what any second call would, and the last check looks for damage. */
static Status check_batches(Race *race, Candidate *candidate) {
  const Attempt plain = {CALL_PLAIN, race->setup.launch, OUTPUT_POISONED, INSPECT_ALL};
  Findings found;
  TRY(check_call(candidate, plain, &found));
  const double deadline_s = now_s() + race->setup.budget.time_limit_s;
  for (int i = 0; i < checked_batch_count(race) && is_live(candidate); i++) {
    if (cb_op_is_extreme(race->task.problem.op)) TRY(edit_input(race, sample_edits(race)));
    TRY(check_batch(candidate));
    if (now_s() > deadline_s) break;
  }
  return is_live(candidate) ? check_call(candidate, plain, &found) : STATUS_OK;
}

/* A probe finds the last answer in its output, which tempts a strategy to keep it. Damage lasts, so
 * one look at the end is enough. The timed data may hide a race in a min or max, since random bytes
 * hold their extreme many times over, so some of those probes are made as timed. */
static Status check_probes(Race *race, Candidate *candidate) {
  const int count = probe_count(race);
  for (int i = 0; i < count && is_live(candidate); i++) {
    const bool as_timed =
        cb_op_is_extreme(race->task.problem.op) && i % PROBES_FOR_EACH_AS_TIMED == 0;
    const Attempt attempt = {as_timed ? CALL_AS_TIMED : CALL_PLAIN, race->setup.launch,
                             as_timed ? OUTPUT_POISONED : OUTPUT_KEPT,
                             i == count - 1 ? INSPECT_ALL : INSPECT_ANSWER};
    Findings found;
    TRY(edit_input(race, probe_edits(race, i)));
    TRY(check_call(candidate, attempt, &found));
  }
  return STATUS_OK;
}

/* Where each probe needs a new key, all the candidates share it. Every point of a solver's input
 * shows in its output as it is, so that needs no probes. */
static Status probe_candidates(Race *race, Pattern probed) {
  if (!has_key(&race->task.problem)) return check_each_on(race, probed, check_probes);
  if (race->task.problem.algo == CB_CG || !race_is_on(race)) return STATUS_OK;
  TRY(check_each_on(race, probed, check_exact));
  for (int i = 0; i < probe_count(race) && race_is_on(race); i++) {
    TRY(edit_input(race, probe_edits(race, i)));
    TRY(check_each(race, check_exact));
  }
  return STATUS_OK;
}

/* One reference gives max_rel_error and the other max_ulp_error, and only one has judged the call.
 */
static Status measure_other_error(Race *race, Candidate *candidate) {
  RunRow *row = &candidate->row;
  Findings found;
  TRY(inspect_by_other_reference(race, candidate, &found));
  row->max_rel_error = fmax(row->max_rel_error, double_from_bits(found.worst_error));
  if (found.worst_ulps > candidate->worst_ulps) candidate->worst_ulps = found.worst_ulps;
  if (candidate->worst_ulps == INFINITE_ULPS)
    snprintf(row->max_ulp_error, sizeof row->max_ulp_error, "inf");
  else
    snprintf(row->max_ulp_error, sizeof row->max_ulp_error, "%" PRIu64, candidate->worst_ulps);
  return STATUS_OK;
}

/* Checks a call on the timed data, with no edits, and keeps its figures for the row. */
static Status check_for_row(Race *race, Candidate *candidate, Manner manner, uint64_t *hash) {
  const Attempt attempt = {manner, race->setup.launch, OUTPUT_POISONED, INSPECT_ALL | INSPECT_HASH};
  RunRow *row = &candidate->row;
  Findings found;
  TRY(check_call(candidate, attempt, &found));
  *hash = found.output_hash;
  row->max_rel_error = fmax(row->max_rel_error, double_from_bits(found.worst_error));
  candidate->least_error = fmin(candidate->least_error, double_from_bits(found.worst_error));
  if (!is_live(candidate)) return STATUS_OK;
  const bool is_new = !*row->max_ulp_error || *hash != candidate->output_hash;
  if (race->task.exact_tree.chunks_per_line && candidate->role == ROLE_ENTERED && is_new)
    TRY(measure_other_error(race, candidate));
  return read_result(candidate);
}

static Status check_accuracy(Race *race, Candidate *candidate) {
  candidate->row.reproducible = ANSWER_YES;
  return check_for_row(race, candidate, CALL_PLAIN, &candidate->output_hash);
}

static Status check_repeat(Race *race, Candidate *candidate) {
  uint64_t hash = 0;
  TRY(check_for_row(race, candidate, CALL_PLAIN, &hash));
  if (!is_live(candidate) || hash == candidate->output_hash) return STATUS_OK;
  candidate->row.reproducible = ANSWER_NO;
  if (candidate->call.strategy->flags & CB_REPRODUCIBLE)
    CONCLUDE(&candidate->row, ROW_WRONG,
             "promises the same bits on every call, but they changed; its order of adding probably "
             "varies, as with float atomics");
  return STATUS_OK;
}

Status prepare_candidates(Race *race) {
  FOR_EACH_LIVE(candidate, race) {
    start_tolerances(candidate);
    TRY(paint_guards(race, candidate));
    TRY(scramble_scratch(race, candidate));
  }
  TRY(device_wait(race->device, &race->error));
  FOR_EACH_LIVE(candidate, race) { TRY(prepare_scratch(candidate)); }
  return STATUS_OK;
}

Status verify_before_timing(Race *race) {
  const bool captures = race->device->ops->capture != NULL;
  TRY(warm_up(race));
  FOR_EACH_LIVE(candidate, race) {
    if (captures && (candidate->role != ROLE_CEILING || race->setup.launch == LAUNCH_GRAPH))
      TRY(capture_call(candidate));
  }
  const TestPatterns tests = race->job->test_patterns(&race->setup.problem);
  TRY(check_each_on(race, tests.patterns[0], check_first));
  if (race->setup.timing == TIMING_BATCH) TRY(check_each(race, check_batches));
  for (int64_t i = 1; i < (int64_t)tests.count + race->setup.check_calls; i++)
    TRY(check_each_on(race, tests.patterns[i % tests.count], check_exact));
  if (tests.is_dealt) TRY(check_hands(race));
  TRY(probe_candidates(race, tests.probed));
  TRY(check_hard_sums(race));
  TRY(check_each_on(race, PATTERN_RANDOM, check_accuracy));
  for (int i = 0; i < REPEATS_BEFORE_TIMING; i++) TRY(check_each(race, check_repeat));
  FOR_EACH_LIVE(candidate, race) { tighten_tolerance(candidate); }
  return STATUS_OK;
}

static Status copy_out(Race *race, char *piece) {
  const Setup *setup = &race->setup;
  const Region out = race->output->memory;
  for (size_t at = 0; at < out.bytes; at += DUMP_PIECE_BYTES) {
    const size_t bytes = lesser(DUMP_PIECE_BYTES, out.bytes - at);
    TRY(device_read(race->device, piece, out.start + at, bytes, &race->error));
    TRY(setup->dump(setup->dump_context, piece, bytes, &race->error));
  }
  return STATUS_OK;
}

static Status dump_if_wanted(Race *race, const Candidate *candidate) {
  if (!race->setup.dump || candidate != race->candidates.items || !is_live(candidate))
    return STATUS_OK;
  char *piece = allocate(DUMP_PIECE_BYTES, 1);
  const Status status = copy_out(race, piece);
  free(piece);
  return status;
}

static Status check_and_dump(Race *race, Candidate *candidate) {
  if (candidate != race->candidates.items) return STATUS_OK;
  TRY(check_repeat(race, candidate));
  return dump_if_wanted(race, candidate);
}

Status verify_after_timing(Race *race) {
  TRY(edit_input(race, NO_EDITS));
  TRY(check_each(race, check_repeat));
  const Pattern exact = race->job->test_patterns(&race->setup.problem).patterns[0];
  TRY(check_each_on(race, exact, check_exact));
  return race->setup.dump ? check_each_on(race, PATTERN_RANDOM, check_and_dump) : STATUS_OK;
}

static Status check_in_range(Race *race, Candidate *candidate) {
  TRY(check_for_row(race, candidate, CALL_PROFILED, &candidate->output_hash));
  return dump_if_wanted(race, candidate);
}

Status verify_profiled(Race *race) {
  TRY(warm_up(race));
  return check_each_on(race, PATTERN_RANDOM, check_in_range);
}
