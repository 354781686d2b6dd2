/* Finds the baseline of every timing. */
#include "compare/comparison.h"

#include <math.h>

static void match_timing(Comparison *self, Side *side) {
  if (!side->baseline) return;
  const Timing *baseline = side->baseline->timing, *timing = side->timing;
  judge_pair(self, baseline, timing);
  if (baseline) {
    side->has_matched |= baseline->outcome == CASE_TIMED && timing->outcome == CASE_TIMED;
    return;
  }
  Buffer *reason = leave_unmatched(self, timing);
  buffer_printf(reason, "only in %s", side->name);
  if (self->sides.count > 2) buffer_printf(reason, ", not %s", side->baseline->name);
}

/* One row however many followers lack the case, so that the report cannot outgrow its input. */
static void report_missing(Comparison *self, const Side *side) {
  const Side *first = NULL;
  size_t missing = 0;
  for (size_t i = 0; i < side->followers.count; i++)
    if (!side->followers.items[i]->timing && !missing++) first = side->followers.items[i];
  /* A card of the baseline's file that no other file has. */
  const bool is_unpaired = !side->baseline && !side->followers.count;
  if (!first && !is_unpaired) return;
  Buffer *reason = leave_unmatched(self, side->timing);
  if (first && self->sides.count > 2)
    buffer_printf(reason, "missing from %s", first->name);
  else
    buffer_printf(reason, "only in %s", side->name);
  if (missing > 1) buffer_printf(reason, " and %zu more", missing - 1);
}

void match_sides(Comparison *self) {
  Side *sides = self->sides.items;
  for (TimingGroup group = {0}; next_group(self, same_case, &group);) {
    const Timing *first = group.first, *end = group.end;
    for (const Timing *at = first; at < end; at++) sides[at->side].timing = at;
    for (const Timing *at = first; at < end; at++) match_timing(self, &sides[at->side]);
    for (const Timing *at = first; at < end; at++) report_missing(self, &sides[at->side]);
    for (const Timing *at = first; at < end; at++) sides[at->side].timing = NULL;
  }
  /* A gate must not pass a side that it could not judge. */
  if (isnan(self->options.fail_above) && row_count(&self->sections[SECTION_CASES])) return;
  for (const Side *side = sides; side < sides + self->sides.count && !self->no_match; side++)
    if (!side->has_matched && !side->followers.count)
      self->no_match = lasting_text(
          "%s has no counterpart that timed any of its cases; --ignore matches across settings",
          side->name);
}

/* The strategy asked for; else CUB; else the first with a time. NULL if there is none. */
static const Timing *race_baseline(const Comparison *self, TimingGroup race) {
  const char *asked = self->options.baseline;
  for (const Timing *timing = race.first; timing < race.end; timing++)
    if (same_name(candidate_name(self, timing->candidate), asked ? asked : "cub") &&
        (asked || timing->outcome != CASE_SKIPPED))
      return timing;
  for (const Timing *timing = race.first; timing < race.end && !asked; timing++)
    if (timing->outcome == CASE_TIMED) return timing;
  return NULL;
}

static void match_race(Comparison *self, TimingGroup race) {
  const Timing *baseline = race_baseline(self, race);
  const bool is_alone = race.end == race.first + 1;
  for (const Timing *timing = race.first; timing < race.end; timing++) {
    const char *side = side_name(self, timing->side);
    judge_pair(self, timing == baseline ? NULL : baseline, timing);
    if (!baseline || is_alone)
      buffer_printf(leave_unmatched(self, timing), "%s in its race in %s",
                    is_alone ? "alone" : "no baseline", side);
  }
}

static bool has_candidate(const Comparison *self, const char *name) {
  for (uint32_t candidate = 0; candidate < self->candidates.keys.count; candidate++)
    if (same_name(candidate_name(self, candidate), name)) return true;
  return false;
}

Status match_strategies(Comparison *self, Error *error) {
  const char *asked = self->options.baseline;
  const char *kind = schema_column(self->schema, FIELD_STRATEGY)->name;
  if (asked && !has_candidate(self, asked))
    return fail(error, STATUS_USAGE, "--baseline '%s' is no %s of these results", asked, kind);
  for (TimingGroup race = {0}; next_group(self, same_race_on_side, &race);) match_race(self, race);
  if (!row_count(&self->sections[SECTION_CASES]))
    self->no_match = lasting_text(
        "no race has a time for both a baseline and another %s; give a second file to compare with",
        kind);
  return STATUS_OK;
}
