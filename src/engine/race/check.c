/* Decides what a wrong answer means, by calling again: on the same data, then after other data. */
#include "engine/race/check.h"

#include "engine/race/causes.h"
#include "engine/race/key.h"
#include "engine/race/rounding.h"

enum { RETRIES = 8, MOST_RETRIES = 6 };

/* A wrong answer, and what is known of it so far. */
typedef struct {
  Candidate *candidate;
  Attempt attempt;
  TestData data;
  Edits edits;
  Fault fault;
  double needed; /* the tolerance under which it is right, or 0 */
  char note[NOTE_SIZE];
  bool explained;
} Inquiry;

#define EXPLAIN(inquiry, ...) ((inquiry)->explained = true, note_add((inquiry)->note, __VA_ARGS__))

static const char *timed_conditions(const Candidate *candidate) {
  const Setup *setup = &candidate->race->setup;
  if (candidate->hold.sms)
    return "beside a neighbour, so it probably counts on its blocks running together";
  if (setup->timing == TIMING_BATCH) return "when calls run back to back, so they probably overlap";
  if (setup->cache == CACHE_COLD)
    return "with a cold cache, so it probably counts on timing in place of a barrier";
  return "as it is timed, so it probably counts on timing in place of a barrier";
}

static void explain_unsteady(Inquiry *inquiry, int same, int alone) {
  const Candidate *candidate = inquiry->candidate;
  const Attempt *attempt = &inquiry->attempt;
  const bool never = same == 0 && alone == RETRIES;
  if (never && attempt->output == OUTPUT_KEPT) {
    EXPLAIN(inquiry, "it is right only if its output is overwritten first, so it probably keeps "
                     "its last answer");
  } else if (never && attempt->manner == CALL_PLAIN &&
             candidate->row.checked_calls == candidate->race->warm_ups) {
    EXPLAIN(inquiry, "it is right only when every stream is waited for, so work on another stream "
                     "escapes the timer");
  } else if (never && attempt->launch == LAUNCH_GRAPH) {
    EXPLAIN(inquiry, "it is right on a stream, but not as a graph, which replays the arguments "
                     "that it captured");
  } else if (same <= MOST_RETRIES && alone == RETRIES && attempt->manner == CALL_AS_TIMED) {
    EXPLAIN(inquiry, "it is right when called alone, but was wrong in %d of %d more samples %s",
            RETRIES - same, RETRIES, timed_conditions(candidate));
  } else {
    EXPLAIN(inquiry,
            "intermittent: right in %d of %d more calls on the same data, so it probably has a "
            "race, such as a missing barrier or fence%s",
            same + alone, 2 * RETRIES,
            same + alone == 2 * RETRIES ? ", or answers for the call before" : "");
  }
}

/* Rounding that depends on the order of atomics may be small now and then by luck. */
static bool is_unsteady(const Inquiry *inquiry, int right) {
  return right >= (inquiry->needed > 0 ? MOST_RETRIES : 1);
}

/* The attempt that failed goes first, because a lone call could leave the answer behind for it. */
static Status call_again(Inquiry *inquiry) {
  Attempt again = inquiry->attempt;
  again.inspects = INSPECT_ANSWER;
  again.sample = NULL;
  if (again.output == OUTPUT_SPOTTED) again.output = OUTPUT_POISONED;
  if (again.manner == CALL_PROFILED) again.manner = CALL_PLAIN;
  int same = 0;
  int alone = 0;
  TRY(count_right(inquiry->candidate, again, RETRIES, &same));
  TRY(count_right(inquiry->candidate, LONE_CALL, RETRIES, &alone));
  if (is_unsteady(inquiry, same) || is_unsteady(inquiry, alone))
    explain_unsteady(inquiry, same, alone);
  return STATUS_OK;
}

/* Goes back to the data that the candidate passed first, which drives out a kept answer. */
static Status call_after_other_data(Inquiry *inquiry) {
  Candidate *candidate = inquiry->candidate;
  Race *race = candidate->race;
  const bool may_be_rounding_there =
      inquiry->needed > 0 && race->first_data.seed == inquiry->data.seed;
  if (candidate->row.checked_calls == 0 || may_be_rounding_there) return STATUS_OK;
  int right = 0;
  uint64_t answer = 0;
  TRY(load_data(race, race->first_data, NO_EDITS));
  TRY(count_right(candidate, LONE_CALL, 1, &right));
  TRY(read_output(race, inquiry->fault.index, &answer));
  TRY(load_data(race, inquiry->data, inquiry->edits));
  if (!right) {
    EXPLAIN(inquiry, "it is now wrong on data that it got right before, so something is probably "
                     "left over from earlier calls: the scratch is not reset for you");
    return STATUS_OK;
  }
  TRY(count_right(candidate, LONE_CALL, RETRIES, &right));
  const bool same_sum = !cb_op_is_extreme(race->task.problem.op) && answer == inquiry->fault.actual;
  if (is_unsteady(inquiry, right) || (same_sum && answer != 0))
    EXPLAIN(inquiry, "it probably keeps an earlier answer, and misses that its input has changed");
  return STATUS_OK;
}

/* Either concludes the row, or widens the candidate's tolerance. */
static Status inquire(Inquiry *inquiry, const Findings *found) {
  Candidate *candidate = inquiry->candidate;
  Race *race = candidate->race;
  double *tolerance = &candidate->tolerances[inquiry->data.pattern];
  const double failed = *tolerance;
  TRY(locate_fault(candidate, found, &inquiry->fault));
  describe_fault(race, &inquiry->fault, inquiry->note);
  TRY(find_needed_tolerance(candidate, &inquiry->needed));
  *tolerance = tolerance_for_retries(candidate, inquiry->needed);

  TRY(call_again(inquiry));
  if (!inquiry->explained) TRY(call_after_other_data(inquiry));
  bool is_rounding = false;
  *tolerance = failed;
  if (!inquiry->explained && inquiry->needed > 0) TRY(confirm_rounding(candidate, &is_rounding));
  if (is_rounding) {
    *tolerance = inquiry->needed;
    return STATUS_OK;
  }
  if (!inquiry->explained) TRY(find_cause(candidate, &inquiry->fault, inquiry->note));
  CONCLUDE(&candidate->row, ROW_WRONG, "%s", inquiry->note);
  return STATUS_OK;
}

/* Undoes whatever a candidate, or the inquiry, did to the buffers that all candidates share. */
static Status repair(const Candidate *candidate, TestData data, Edits edits) {
  Race *race = candidate->race;
  if (!race_is_on(race)) return STATUS_OK;
  TRY(device_drain(race->device, &race->error));
  TRY(paint_guards(race, candidate));
  return load_data(race, data, edits);
}

static Status settle_fault(Candidate *candidate, Attempt attempt, const Findings *found) {
  Race *race = candidate->race;
  Inquiry inquiry = {candidate, attempt, race->task.data, race->task.edits};
  Findings damage = *found;
  if (!(attempt.inspects & INSPECT_DAMAGE)) TRY(inspect(race, candidate, INSPECT_DAMAGE, &damage));
  TRY(found_damage(&damage) ? report_damage(candidate, &damage) : inquire(&inquiry, found));
  if (found_damage(&damage)) forget_keys(race);
  return repair(candidate, inquiry.data, inquiry.edits);
}

Status check_call(Candidate *candidate, Attempt attempt, Findings *found) {
  do {
    TRY(make_attempt(candidate, attempt, found));
    if (found_fault(found)) TRY(settle_fault(candidate, attempt, found));
    candidate->row.checked_calls++;
  } while (found_fault(found) && is_live(candidate));
  return STATUS_OK;
}

Status check_batch(Candidate *candidate) {
  Race *race = candidate->race;
  RunRow *row = &candidate->row;
  Findings found;
  TRY(prefill_output(race, OUTPUT_POISONED, poison_of(candidate)));
  TRY(inspect_batch(race, candidate, &found));
  row->checked_calls += calls_per_sample(race);
  if (!found_fault(&found)) return STATUS_OK;
  const Fault fault = fault_in(&found);
  row->status = ROW_WRONG;
  describe_fault(race, &fault, row->note);
  note_add(row->note, "it was right when called alone, but not in a batch, so its calls probably "
                      "overlap, or it has a race that shows now and then");
  return repair(candidate, race->task.data, race->task.edits);
}
