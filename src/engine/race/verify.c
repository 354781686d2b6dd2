/* The sequence of checks that every row passes. A candidate that fails one gets a wrong row. */
#include "engine/race/inspect.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS_BEFORE_TIMING = 2, RETRIES = 8, DUMP_PIECE_BYTES = 1 << 22 };

typedef Status Check(Race *race, Candidate *candidate);

/* Undoes whatever a wrong candidate did to the buffers that all candidates share. */
static Status repair(Race *race, const Candidate *candidate) {
  TRY(device_drain(race->device, &race->error));
  TRY(paint_guards(race, candidate));
  return reload_data(race);
}

static Status check_each(Race *race, Check *check) {
  FOR_EACH_LIVE(candidate, race) {
    if (candidate->role == ROLE_CEILING || !race_is_on(race)) continue;
    TRY(keep_going(race->setup.budget.should_stop, &race->error));
    race->running = candidate;
    TRY(check(race, candidate));
    if (!is_live(candidate)) TRY(repair(race, candidate));
    race->running = NULL;
  }
  return STATUS_OK;
}

static Status check_each_on(Race *race, Pattern pattern, Check *check) {
  if (!race_is_on(race)) return STATUS_OK;
  TRY(load_data(race, pattern));
  return check_each(race, check);
}

static Status call_and_inspect(Race *race, Candidate *candidate, LaunchMode launch, int what,
                               Findings *found) {
  TRY(poison_output(race));
  TRY(call_once(candidate, launch));
  return inspect(race, candidate, what, found);
}

static Status check_exact(Race *race, Candidate *candidate) {
  Findings found;
  TRY(call_and_inspect(race, candidate, race->setup.launch, INSPECT_ANSWER, &found));
  return found_fault(race, &found) ? report_failure(race, candidate, &found) : STATUS_OK;
}

/* Calls again on the same data, and gives every stream time to finish. */
static Status count_right_retries(Race *race, Candidate *candidate, LaunchMode launch, int *right) {
  *right = 0;
  for (int i = 0; i < RETRIES; i++) {
    TRY(poison_output(race));
    TRY(device_drain(race->device, &race->error));
    TRY(call_once(candidate, launch));
    TRY(device_drain(race->device, &race->error));
    Findings found;
    TRY(inspect(race, candidate, INSPECT_ANSWER, &found));
    *right += !found_fault(race, &found);
  }
  return STATUS_OK;
}

/* Work on another stream makes the graph always wrong and a plain call always right; a data race
 * does neither. The graph goes first, because a plain call could leave the answer in the scratch
 * for it. */
static Status explain_captured_fault(Race *race, Candidate *candidate) {
  int replays = 0;
  int calls = 0;
  TRY(count_right_retries(race, candidate, LAUNCH_GRAPH, &replays));
  TRY(count_right_retries(race, candidate, LAUNCH_STREAM, &calls));
  if (replays == 0 && calls == RETRIES) {
    note_add(candidate->row.note,
             "it is right only when every stream is waited for, so work on another stream "
             "escapes the timer");
  } else if (replays + calls > 0) {
    note_add(candidate->row.note, "intermittent: right in %d of %d more calls on the same data",
             replays + calls, 2 * RETRIES);
  }
  return STATUS_OK;
}

/* The graph was captured before this data existed, so work that went to any other stream is
 * missing from the answer. */
static Status check_captured(Race *race, Candidate *candidate) {
  Findings found;
  TRY(call_and_inspect(race, candidate, LAUNCH_GRAPH, INSPECT_ANSWER, &found));
  if (!found_fault(race, &found)) return STATUS_OK;
  TRY(report_failure(race, candidate, &found));
  return found_damage(race, &found) ? STATUS_OK : explain_captured_fault(race, candidate);
}

/* Judges an answer on the timed data, and keeps its figures for the row. */
static Status accept_answer(Race *race, Candidate *candidate, const Findings *found) {
  if (found_fault(race, found)) return report_failure(race, candidate, found);
  candidate->row.max_rel_error =
      fmax(candidate->row.max_rel_error, double_from_bits(found->worst_error));
  return read_result(race, candidate);
}

static Status check_accuracy(Race *race, Candidate *candidate) {
  Findings found;
  TRY(call_and_inspect(race, candidate, race->setup.launch, INSPECT_ANSWER | INSPECT_HASH, &found));
  candidate->output_hash = found.output_hash;
  candidate->row.reproducible = ANSWER_YES;
  return accept_answer(race, candidate, &found);
}

/* An output with the hash of an accepted answer is right. Any other is checked afresh. */
static Status check_repeat(Race *race, Candidate *candidate) {
  Findings found;
  TRY(call_and_inspect(race, candidate, race->setup.launch, INSPECT_HASH, &found));
  if (found.output_hash == candidate->output_hash && !found_damage(race, &found)) return STATUS_OK;
  candidate->row.reproducible = ANSWER_NO;
  TRY(inspect(race, candidate, INSPECT_ANSWER, &found));
  TRY(accept_answer(race, candidate, &found));
  if (is_live(candidate) && (candidate->call.strategy->flags & CB_REPRODUCIBLE))
    CONCLUDE(&candidate->row, ROW_WRONG, "promises the same bits on every call, but they changed");
  return STATUS_OK;
}

Status prepare_candidates(Race *race) {
  FOR_EACH_LIVE(candidate, race) {
    TRY(paint_guards(race, candidate));
    TRY(scramble_scratch(race, candidate));
  }
  TRY(device_wait(race->device, &race->error));
  FOR_EACH_LIVE(candidate, race) { TRY(prepare_scratch(candidate)); }
  return STATUS_OK;
}

Status verify_before_timing(Race *race) {
  const bool captures = race->device->ops->capture != NULL;
  FOR_EACH_LIVE(candidate, race) {
    if (captures && (candidate->role != ROLE_CEILING || race->setup.launch == LAUNCH_GRAPH))
      TRY(capture_call(candidate));
  }
  const TestPatterns tests = race->job->test_patterns(&race->setup.problem);
  for (int64_t i = 0; i < (int64_t)tests.count + race->setup.check_calls; i++)
    TRY(check_each_on(race, tests.patterns[i % tests.count],
                      captures && i == 0 ? check_captured : check_exact));
  TRY(check_each_on(race, PATTERN_RANDOM, check_accuracy));
  for (int i = 0; i < REPEATS_BEFORE_TIMING; i++) TRY(check_each(race, check_repeat));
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

static int count_wrong(const Race *race) {
  int count = 0;
  for (size_t i = 0; i < race->candidates.count; i++)
    count += race->candidates.items[i].row.status == ROW_WRONG;
  return count;
}

/* Candidates take turns while they are timed, so damage to a shared buffer could be anyone's. If no
 * candidate does it again when called alone, none of their times can be trusted. */
Status verify_after_timing(Race *race) {
  Candidate *witness = race->candidates.items;
  while (!is_live(witness)) witness++;
  Findings found;
  TRY(inspect(race, witness, 0, &found));
  const bool damaged = found_damage(race, &found) && !found_damaged_scratch(race, &found);
  if (damaged) TRY(repair(race, witness));

  const int wrong_before = count_wrong(race);
  TRY(check_each(race, check_repeat));
  if (damaged && count_wrong(race) == wrong_before) {
    FOR_EACH_LIVE(candidate, race) {
      CONCLUDE(&candidate->row, ROW_WRONG,
               "a strategy in this race changed the input or wrote out of bounds while it was "
               "timed: run each alone to find which");
    }
  }
  const Pattern exact = race->job->test_patterns(&race->setup.problem).patterns[0];
  TRY(check_each_on(race, exact, check_exact));
  return race->setup.dump ? check_each_on(race, PATTERN_RANDOM, check_and_dump) : STATUS_OK;
}

static Status check_in_range(Race *race, Candidate *candidate) {
  Device *device = race->device;
  const cb_problem *problem = &candidate->call.problem;
  char name[160];
  snprintf(name, sizeof name, "%s %s %s %s n=%" PRIu64, candidate->call.strategy->name,
           algo_names[problem->algo], op_names[problem->op], dtype_names[problem->dtype],
           problem->n);
  TRY(poison_output(race));
  if (race->setup.cache == CACHE_COLD) TRY(device->ops->flush(device, &race->error));
  TRY(device_wait(device, &race->error));
  if (device->ops->mark) device->ops->mark(name);
  Status status = call_once(candidate, LAUNCH_STREAM);
  if (status == STATUS_OK) status = device_wait(device, &race->error);
  if (device->ops->mark) device->ops->mark(NULL);
  TRY(status);

  Findings found;
  TRY(inspect(race, candidate, INSPECT_ANSWER, &found));
  TRY(accept_answer(race, candidate, &found));
  return dump_if_wanted(race, candidate);
}

Status verify_profiled(Race *race) { return check_each_on(race, PATTERN_RANDOM, check_in_range); }
