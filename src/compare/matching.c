#include "compare/matching.h"

#include "compare/describe.h"
#include "compare/pairs.h"

#include <stdlib.h>

typedef struct {
  uint32_t first_follower, next_follower; /* lists the sides that have this one as baseline */
  uint32_t follower_count, followers_present;
  const Timing *timing; /* of the case at hand, or NULL */
  bool has_matched;
  bool is_unpaired; /* a card of the baseline's file that no other file has */
} SideState;

static void list_followers(const uint32_t *baselines, uint32_t count, SideState *states) {
  for (uint32_t side = count; side-- > 0;) {
    if (baselines[side] == NO_ID) continue;
    SideState *baseline = &states[baselines[side]];
    states[side].next_follower = baseline->first_follower;
    baseline->first_follower = side;
    baseline->follower_count++;
  }
  for (uint32_t side = 0; side < count; side++)
    states[side].is_unpaired = baselines[side] == NO_ID && !states[side].follower_count;
}

/* One row however many sides lack the case, so that the report cannot outgrow its input. */
static void report_missing(Pairs *pairs, const SideState *states, const Timing *timing) {
  const Sides *sides = &pairs->data->sides;
  const SideState *state = &states[timing->side];
  const uint32_t missing = state->follower_count - state->followers_present;
  if (!missing && !state->is_unpaired) return;
  Buffer reason = {0};
  if (sides->all.count == 2 || state->is_unpaired) {
    buffer_printf(&reason, "only in %s", side_name(sides, timing->side));
  } else {
    uint32_t side = state->first_follower;
    while (states[side].timing) side = states[side].next_follower;
    buffer_printf(&reason, "missing from %s", side_name(sides, side));
  }
  if (missing > 1) buffer_printf(&reason, " and %u more", missing - 1);
  pairs_leave_unmatched(pairs, timing, &reason);
}

static void match_timing(Pairs *pairs, SideState *states, uint32_t baseline_side,
                         const Timing *timing) {
  const Timing *baseline = states[baseline_side].timing;
  if (baseline) {
    states[baseline_side].followers_present++;
    states[timing->side].has_matched |= baseline->outcome == TIMED && timing->outcome == TIMED;
    pairs_judge(pairs, baseline, timing);
    return;
  }
  const Sides *sides = &pairs->data->sides;
  Buffer reason = {0};
  buffer_printf(&reason, "only in %s", side_name(sides, timing->side));
  if (sides->all.count > 2) buffer_printf(&reason, ", not %s", side_name(sides, baseline_side));
  pairs_leave_unmatched(pairs, timing, &reason);
  pairs_judge_alone(pairs, timing);
}

static void match_case(Pairs *pairs, const uint32_t *baselines, SideState *states,
                       const Timing *first, size_t count) {
  const Timing *end = first + count;
  for (const Timing *timing = first; timing < end; timing++) {
    states[timing->side].timing = timing;
    states[timing->side].followers_present = 0;
  }
  for (const Timing *timing = first; timing < end; timing++)
    if (baselines[timing->side] != NO_ID)
      match_timing(pairs, states, baselines[timing->side], timing);
  for (const Timing *timing = first; timing < end; timing++) report_missing(pairs, states, timing);
  for (const Timing *timing = first; timing < end; timing++) states[timing->side].timing = NULL;
}

static uint32_t match_all_cases(const Dataset *data, const uint32_t *baselines, Report *report) {
  const uint32_t side_count = (uint32_t)data->sides.all.count;
  SideState *states = allocate(side_count, sizeof *states);
  list_followers(baselines, side_count, states);
  Pairs pairs = pairs_start(data, false, report);
  for (size_t at = 0, count = 0; at < data->timings.count; at += count) {
    count = run_length(data, at, same_case);
    match_case(&pairs, baselines, states, &data->timings.items[at], count);
  }
  pairs_finish(&pairs);
  uint32_t lonely = NO_ID;
  for (uint32_t side = side_count; side-- > 0;)
    if (states[side].is_unpaired || (baselines[side] != NO_ID && !states[side].has_matched))
      lonely = side;
  free(states);
  return lonely;
}

Status match_sides(const Dataset *data, Report *report, uint32_t *lonely, Error *error) {
  uint32_t *baselines = allocate(data->sides.all.count, sizeof *baselines);
  const Status status = choose_baselines(&data->sides, data->options, baselines, error);
  if (!status) *lonely = match_all_cases(data, baselines, report);
  free(baselines);
  return status;
}

/* The strategy asked for; else CUB; else the first with a time. NULL if there is none. */
static const Timing *race_baseline(const Dataset *data, const Timing *race, size_t count) {
  const char *asked = data->options->baseline;
  for (size_t i = 0; i < count; i++)
    if (same_name(entrant_name(data, race[i].entrant), asked ? asked : "cub") &&
        (asked || race[i].outcome != SKIPPED))
      return &race[i];
  for (size_t i = 0; i < count && !asked; i++)
    if (race[i].outcome == TIMED) return &race[i];
  return NULL;
}

static void match_race(Pairs *pairs, const Timing *race, size_t count) {
  const Timing *baseline = race_baseline(pairs->data, race, count);
  for (const Timing *timing = race; timing < race + count; timing++) {
    if (baseline && timing != baseline) {
      pairs_judge(pairs, baseline, timing);
      continue;
    }
    pairs_judge_alone(pairs, timing);
    if (baseline && count > 1) continue;
    Buffer reason = {0};
    buffer_printf(&reason, "%s in %s", count == 1 ? "alone in its race" : "no baseline in its race",
                  side_name(&pairs->data->sides, timing->side));
    pairs_leave_unmatched(pairs, timing, &reason);
  }
}

static bool has_entrant(const Dataset *data, const char *name) {
  for (uint32_t entrant = 0; entrant < data->entrants.keys.count; entrant++)
    if (same_name(entrant_name(data, entrant), name)) return true;
  return false;
}

Status match_strategies(const Dataset *data, Report *report, Error *error) {
  const char *asked = data->options->baseline;
  if (asked && !has_entrant(data, asked))
    return fail(error, STATUS_USAGE, "--baseline '%s' is no %s of these results", asked,
                schema_column(data->schema, FIELD_STRATEGY)->name);
  Pairs pairs = pairs_start(data, true, report);
  for (size_t at = 0, count = 0; at < data->timings.count; at += count) {
    count = run_length(data, at, same_race_on_side);
    match_race(&pairs, &data->timings.items[at], count);
  }
  pairs_finish(&pairs);
  return STATUS_OK;
}
