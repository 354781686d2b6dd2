/* Judges times against their baselines, case by case. */
#include "compare/comparison.h"
#include "core/stats.h"

#include <math.h>

const char *const change_names[CHANGE_COUNT] = {"faster", "slower", "same", "unsure"};
static const char *const outcome_names[] = {[CASE_WRONG] = "wrong",
                                            [CASE_FAILED] = "error",
                                            [CASE_SKIPPED] = "skipped",
                                            [CASE_UNTIMED] = "not timed"};

static void start_pair_section(Comparison *self, SectionId id, const char *title) {
  Section *section = start_section(self, id, title);
  add_case_headings(self, OF_CASE, section);
  add_heading(section, "side", STYLE_CONTEXT);
  add_heading(section, "baseline", STYLE_CONTEXT);
  add_heading(section, "baseline", STYLE_TIME);
  add_heading(section, "baseline_ci_low", STYLE_DETAIL);
  add_heading(section, "baseline_ci_high", STYLE_DETAIL);
  add_heading(section, "median", STYLE_TIME);
  add_heading(section, "ci_low", STYLE_DETAIL);
  add_heading(section, "ci_high", STYLE_DETAIL);
  add_heading(section, "ratio", STYLE_RATIO)->shown = "as fast";
  add_heading(section, "verdict", STYLE_TEXT);
}

void start_pairs(Comparison *self) {
  start_pair_section(self, SECTION_CASES, "Each case against its baseline");
  if (!isnan(self->options.fail_above))
    start_pair_section(self, SECTION_REGRESSIONS, "Regressions");
  Section *unmatched = start_section(self, SECTION_UNMATCHED, "Not compared");
  add_case_headings(self, OF_CASE, unmatched);
  add_heading(unmatched, "reason", STYLE_TEXT);
}

static uint32_t baseline_id(const Comparison *self, const Timing *baseline) {
  return self->by_strategy ? baseline->candidate : baseline->side;
}

const char *baseline_name(const Comparison *self, uint32_t baseline) {
  return self->by_strategy ? candidate_title(self, baseline) : side_name(self, baseline);
}

static double time_ratio(double time, double baseline) {
  return time > 0 && baseline > 0 ? time / baseline : NAN;
}

double pair_ratio(const Pair *pair) {
  return time_ratio(pair->timing.time.median, pair->baseline_median);
}

static void add_time(Section *section, Summary time) {
  add_real(section, time.median);
  add_real(section, time.ci_low);
  add_real(section, time.ci_high);
}

static void add_pair(Comparison *self, SectionId id, const Timing *baseline, const Timing *timing,
                     const char *verdict) {
  Section *section = &self->sections[id];
  const Summary before = baseline ? baseline->time : no_summary();
  add_case_cells(self, timing, OF_CASE, section);
  add_cell(section, side_name(self, timing->side));
  add_cell(section, baseline ? baseline_name(self, baseline_id(self, baseline)) : "");
  add_time(section, before);
  add_time(section, timing->time);
  add_real(section, time_ratio(timing->time.median, before.median));
  add_cell(section, verdict);
}

static Change change_between(const Summary *before, const Summary *after) {
  if (!has_interval(before) || !has_interval(after)) return CHANGE_UNSURE;
  if (clearly_faster(after, before)) return CHANGE_FASTER;
  return clearly_faster(before, after) ? CHANGE_SLOWER : CHANGE_SAME;
}

static void judge_times(Comparison *self, const Timing *baseline, const Timing *timing) {
  const Summary before = baseline->time, after = timing->time;
  const Change change = change_between(&before, &after);
  PUSH(self->pairs, (Pair){*timing, baseline_id(self, baseline), before.median, change,
                           change == CHANGE_SAME && (is_noisy(&before) || is_noisy(&after))});
  add_pair(self, SECTION_CASES, baseline, timing, change_names[change]);
  const double allowed = fabs(before.median) * self->options.fail_above / 100;
  /* An unsure case counts too, or taking few samples would be a way through the gate. */
  if ((change == CHANGE_SLOWER || change == CHANGE_UNSURE) &&
      after.median - before.median > allowed)
    add_pair(self, SECTION_REGRESSIONS, baseline, timing, change_names[change]);
}

Buffer *leave_unmatched(Comparison *self, const Timing *timing) {
  Section *section = &self->sections[SECTION_UNMATCHED];
  add_case_cells(self, timing, OF_CASE, section);
  return start_cell(section);
}

static void add_outcome(const Comparison *self, const Timing *timing, Buffer *reason) {
  if (self->by_strategy) buffer_printf(reason, "%s ", candidate_name(self, timing->candidate));
  buffer_printf(reason, "%s in %s", outcome_names[timing->outcome], side_name(self, timing->side));
}

/* With no baseline there is no verdict, but a wrong answer still fails the gate. */
void judge_pair(Comparison *self, const Timing *baseline, const Timing *timing) {
  const bool had_time = baseline && baseline->outcome == CASE_TIMED;
  const bool has_time = timing->outcome == CASE_TIMED;
  if (had_time && has_time) {
    judge_times(self, baseline, timing);
  } else if (baseline) {
    Buffer *reason = leave_unmatched(self, timing);
    if (!had_time) add_outcome(self, baseline, reason);
    if (!had_time && !has_time) buffer_add(reason, "; ");
    if (!has_time) add_outcome(self, timing, reason);
  }
  const bool broke = timing->outcome == CASE_WRONG || (timing->outcome == CASE_FAILED && had_time);
  if (broke && !isnan(self->options.fail_above))
    add_pair(self, SECTION_REGRESSIONS, baseline, timing, outcome_names[timing->outcome]);
}
