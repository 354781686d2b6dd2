#include "measure/verify.h"

#include "measure/inspect.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS_BEFORE_TIMING = 2, RETRIES = 8, DUMP_PIECE_BYTES = 1 << 22 };

typedef Status Check(Contest *contest, Lane *lane);

/* Data whose answers are exact. A race uses each pattern once before timing. */
typedef struct {
  int count;
  Pattern patterns[PATTERN_COUNT];
} Syllabus;

static const Syllabus *syllabus_for(const cb_problem *problem) {
  static const Syllabus sums = {2, {PATTERN_WHOLE, PATTERN_WHOLE}};
  static const Syllabus scans = {3, {PATTERN_RAMP, PATTERN_TIES, PATTERN_FIRST}};
  static const Syllabus reductions = {6,
                                      {PATTERN_LAST, PATTERN_FIRST, PATTERN_TILE_START,
                                       PATTERN_TILE_END, PATTERN_TIES, PATTERN_IDENTITY}};
  if (problem->op == CB_SUM) return &sums;
  return problem->algo == CB_REDUCE ? &reductions : &scans;
}

/* Undoes whatever a wrong lane did to the buffers that all lanes share. */
static Status repair(Contest *contest, const Lane *lane) {
  TRY(device_drain(contest->device, &contest->error));
  TRY(paint_guards(contest, lane));
  return reload_data(contest);
}

static Status check_each(Contest *contest, Check *check) {
  FOR_LIVE_LANES(lane, contest) {
    if (lane->role == ROLE_CEILING || !has_live_entrant(contest)) continue;
    TRY(keep_going(contest));
    contest->running = lane;
    TRY(check(contest, lane));
    if (!lane->live) TRY(repair(contest, lane));
    contest->running = NULL;
  }
  return STATUS_OK;
}

static Status check_each_on(Contest *contest, Pattern pattern, Check *check) {
  if (!has_live_entrant(contest)) return STATUS_OK;
  TRY(load_data(contest, pattern));
  return check_each(contest, check);
}

static Status call_and_inspect(Contest *contest, Lane *lane, LaunchMode launch, int what,
                               Findings *found) {
  TRY(poison_output(contest));
  TRY(lane_call(contest, lane, launch));
  return inspect(contest, lane, what, found);
}

static Status check_exact(Contest *contest, Lane *lane) {
  Findings found;
  TRY(call_and_inspect(contest, lane, contest->race.launch, INSPECT_ANSWER, &found));
  return found_fault(contest, &found) ? convict(contest, lane, &found) : STATUS_OK;
}

/* Calls again on the same data, and gives every stream time to finish. */
static Status count_right_retries(Contest *contest, Lane *lane, LaunchMode launch, int *right) {
  *right = 0;
  for (int i = 0; i < RETRIES; i++) {
    TRY(poison_output(contest));
    TRY(device_drain(contest->device, &contest->error));
    TRY(lane_call(contest, lane, launch));
    TRY(device_drain(contest->device, &contest->error));
    Findings found;
    TRY(inspect(contest, lane, INSPECT_ANSWER, &found));
    *right += !found_fault(contest, &found);
  }
  return STATUS_OK;
}

/* Work on another stream makes the graph always wrong and a plain call always right; a data race
 * does neither. The graph goes first, as a plain call could leave it the answer in the scratch. */
static Status explain_captured_fault(Contest *contest, Lane *lane) {
  int replays = 0;
  int calls = 0;
  TRY(count_right_retries(contest, lane, LAUNCH_GRAPH, &replays));
  TRY(count_right_retries(contest, lane, LAUNCH_STREAM, &calls));
  if (replays == 0 && calls == RETRIES) {
    lane_note(lane, "it is right only when every stream is waited for, so work on another stream "
                    "escapes the timer");
  } else if (replays + calls > 0) {
    lane_note(lane, "intermittent: right in %d of %d more calls on the same data", replays + calls,
              2 * RETRIES);
  }
  return STATUS_OK;
}

/* The graph was captured before this data existed, so work that went to any other stream is
 * missing from the answer. */
static Status check_captured(Contest *contest, Lane *lane) {
  Findings found;
  TRY(call_and_inspect(contest, lane, LAUNCH_GRAPH, INSPECT_ANSWER, &found));
  if (!found_fault(contest, &found)) return STATUS_OK;
  TRY(convict(contest, lane, &found));
  return found_damage(contest, &found) ? STATUS_OK : explain_captured_fault(contest, lane);
}

/* Judges an answer on the timed data, and keeps its figures for the row. */
static Status accept_answer(Contest *contest, Lane *lane, const Findings *found) {
  if (found_fault(contest, found)) return convict(contest, lane, found);
  lane->row.max_rel_error = fmax(lane->row.max_rel_error, double_from_bits(found->worst_error));
  return read_result(contest, lane);
}

static Status check_accuracy(Contest *contest, Lane *lane) {
  Findings found;
  TRY(call_and_inspect(contest, lane, contest->race.launch, INSPECT_ANSWER | INSPECT_HASH, &found));
  lane->output_hash = found.output_hash;
  lane->row.reproducible = ANSWER_YES;
  return accept_answer(contest, lane, &found);
}

/* The same bits as a right answer are right. Only other bits need the reference again. */
static Status check_repeat(Contest *contest, Lane *lane) {
  Findings found;
  TRY(call_and_inspect(contest, lane, contest->race.launch, INSPECT_HASH, &found));
  if (found.output_hash == lane->output_hash && !found_damage(contest, &found)) return STATUS_OK;
  lane->row.reproducible = ANSWER_NO;
  TRY(inspect(contest, lane, INSPECT_ANSWER, &found));
  TRY(accept_answer(contest, lane, &found));
  if (lane->live && (lane->strategy->flags & CB_REPRODUCIBLE))
    lane_retire(lane, ROW_WRONG, "promises the same bits on every call, but they changed");
  return STATUS_OK;
}

Status prepare_lanes(Contest *contest) {
  FOR_LIVE_LANES(lane, contest) {
    TRY(paint_guards(contest, lane));
    TRY(scramble_scratch(contest, lane));
  }
  TRY(device_wait(contest->device, &contest->error));
  FOR_LIVE_LANES(lane, contest) { TRY(lane_prepare(contest, lane)); }
  return STATUS_OK;
}

Status verify_before_timing(Contest *contest) {
  const bool captures = contest->device->ops->capture != NULL;
  FOR_LIVE_LANES(lane, contest) {
    if (captures && (lane->role != ROLE_CEILING || contest->race.launch == LAUNCH_GRAPH))
      TRY(lane_capture(contest, lane));
  }
  const Syllabus *syllabus = syllabus_for(&contest->race.problem);
  for (int64_t i = 0; i < (int64_t)syllabus->count + contest->race.calls; i++)
    TRY(check_each_on(contest, syllabus->patterns[i % syllabus->count],
                      captures && i == 0 ? check_captured : check_exact));
  TRY(check_each_on(contest, PATTERN_RANDOM, check_accuracy));
  for (int i = 0; i < REPEATS_BEFORE_TIMING; i++) TRY(check_each(contest, check_repeat));
  return STATUS_OK;
}

static Status copy_out(Contest *contest, char *piece) {
  const Race *race = &contest->race;
  for (size_t at = 0; at < contest->out.bytes; at += DUMP_PIECE_BYTES) {
    const size_t bytes = lesser(DUMP_PIECE_BYTES, contest->out.bytes - at);
    TRY(device_read(contest->device, piece, contest->out.start + at, bytes, &contest->error));
    TRY(race->dump(race->dump_context, piece, bytes, &contest->error));
  }
  return STATUS_OK;
}

static Status dump_if_wanted(Contest *contest, const Lane *lane) {
  if (!contest->race.dump || lane != contest->lanes || !lane->live) return STATUS_OK;
  char *piece = malloc(DUMP_PIECE_BYTES);
  if (!piece) return fail(&contest->error, STATUS_DEVICE, "out of host memory");
  const Status status = copy_out(contest, piece);
  free(piece);
  return status;
}

static Status check_and_dump(Contest *contest, Lane *lane) {
  if (lane != contest->lanes) return STATUS_OK;
  TRY(check_repeat(contest, lane));
  return dump_if_wanted(contest, lane);
}

static int count_wrong(const Contest *contest) {
  int count = 0;
  for (int i = 0; i < contest->lane_count; i++) count += contest->lanes[i].row.status == ROW_WRONG;
  return count;
}

/* Lanes take turns while they are timed, so damage to a shared buffer could be anyone's. If no
 * lane does it again when called alone, none of their times can be trusted. */
Status verify_after_timing(Contest *contest) {
  Lane *witness = contest->lanes;
  while (!witness->live) witness++;
  Findings found;
  TRY(inspect(contest, witness, 0, &found));
  const bool own_scratch =
      found.not_guard_byte != 0 && ~found.not_guard_byte / GUARD_BYTES >= GUARD_BEFORE_SCRATCH;
  const bool damaged = found_damage(contest, &found) && !own_scratch;
  if (damaged) TRY(repair(contest, witness));

  const int wrong_before = count_wrong(contest);
  TRY(check_each(contest, check_repeat));
  if (damaged && count_wrong(contest) == wrong_before) {
    FOR_LIVE_LANES(lane, contest) {
      lane_retire(lane, ROW_WRONG,
                  "a strategy in this race changed the input or wrote out of bounds while it was "
                  "timed: run each alone to find which");
    }
  }
  TRY(check_each_on(contest, syllabus_for(&contest->race.problem)->patterns[0], check_exact));
  return contest->race.dump ? check_each_on(contest, PATTERN_RANDOM, check_and_dump) : STATUS_OK;
}

static Status check_in_range(Contest *contest, Lane *lane) {
  Device *device = contest->device;
  const cb_problem *problem = &lane->problem;
  char name[160];
  snprintf(name, sizeof name, "%s %s %s %s n=%" PRIu64, lane->strategy->name,
           algo_names[problem->algo], op_names[problem->op], dtype_names[problem->dtype],
           problem->n);
  TRY(poison_output(contest));
  if (contest->race.cache == CACHE_COLD) TRY(device->ops->flush(device, &contest->error));
  TRY(device_wait(device, &contest->error));
  if (device->ops->mark) device->ops->mark(name);
  Status status = lane_call(contest, lane, LAUNCH_STREAM);
  if (status == STATUS_OK) status = device_wait(device, &contest->error);
  if (device->ops->mark) device->ops->mark(NULL);
  TRY(status);

  Findings found;
  TRY(inspect(contest, lane, INSPECT_ANSWER, &found));
  TRY(accept_answer(contest, lane, &found));
  return dump_if_wanted(contest, lane);
}

Status verify_profiled(Contest *contest) {
  return check_each_on(contest, PATTERN_RANDOM, check_in_range);
}
