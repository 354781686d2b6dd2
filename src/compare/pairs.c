/* Judges times against their baselines, case by case and on average. */
#include "compare/comparison.h"
#include "core/stats.h"

#include <math.h>

typedef enum { CHANGE_FASTER, CHANGE_SLOWER, CHANGE_SAME, CHANGE_UNSURE, CHANGE_COUNT } Change;

static const char *const change_names[CHANGE_COUNT] = {"faster", "slower", "same", "unsure"};
static const char *const outcome_names[] = {[CASE_WRONG] = "wrong",
                                            [CASE_FAILED] = "error",
                                            [CASE_SKIPPED] = "skipped",
                                            [CASE_UNTIMED] = "not timed"};

/* What a mean is over. The kind is the algo or scope. NO_ID for it or the candidate means all. */
typedef struct {
  uint32_t side, baseline, kind, candidate;
} MeanKey;

struct RatioMean {
  MeanKey key;
  size_t changes[CHANGE_COUNT], ratio_count;
  double log_ratio_sum;
};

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
  add_heading(section, "ratio", STYLE_RATIO);
  add_heading(section, "verdict", STYLE_TEXT);
}

void start_pairs(Comparison *self) {
  start_pair_section(self, SECTION_CASES,
                     "Each case against its baseline (a ratio below 1 is less time)");
  if (!isnan(self->options.fail_above))
    start_pair_section(self, SECTION_REGRESSIONS, "Regressions");
  Section *unmatched = start_section(self, SECTION_UNMATCHED, "Not compared");
  add_case_headings(self, OF_CASE, unmatched);
  add_heading(unmatched, "reason", STYLE_TEXT);
}

static uint32_t baseline_id(const Comparison *self, const Timing *baseline) {
  return self->by_strategy ? baseline->candidate : baseline->side;
}

static const char *baseline_name(const Comparison *self, uint32_t id) {
  return self->by_strategy ? candidate_title(self, id) : side_name(self, id);
}

static double time_ratio(Summary time, Summary baseline) {
  return time.median > 0 && baseline.median > 0 ? time.median / baseline.median : NAN;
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
  add_real(section, time_ratio(timing->time, before));
  add_cell(section, verdict);
}

static void add_to_mean(Comparison *self, MeanKey key, Change change, double ratio) {
  const uint32_t id = intern(&self->mean_keys, &key, sizeof key);
  if (id == self->means.count) PUSH(self->means, (RatioMean){.key = key});
  RatioMean *mean = &self->means.items[id];
  mean->changes[change]++;
  if (!isfinite(log(ratio))) return;
  mean->ratio_count++;
  mean->log_ratio_sum += log(ratio);
}

static Change change_between(const Summary *before, const Summary *after) {
  if (!has_interval(before) || !has_interval(after)) return CHANGE_UNSURE;
  if (clearly_faster(after, before)) return CHANGE_FASTER;
  return clearly_faster(before, after) ? CHANGE_SLOWER : CHANGE_SAME;
}

static void judge_times(Comparison *self, const Timing *baseline, const Timing *timing) {
  const Summary before = baseline->time, after = timing->time;
  const Change change = change_between(&before, &after);
  add_pair(self, SECTION_CASES, baseline, timing, change_names[change]);
  const double allowed = fabs(before.median) * self->options.fail_above / 100;
  /* An unsure case counts too, or taking few samples would be a way through the gate. */
  if ((change == CHANGE_SLOWER || change == CHANGE_UNSURE) &&
      after.median - before.median > allowed)
    add_pair(self, SECTION_REGRESSIONS, baseline, timing, change_names[change]);

  const uint32_t kind = intern_text(&self->kinds, interned(&self->settings, timing->setting));
  MeanKey key = {timing->side, baseline_id(self, baseline), kind, timing->candidate};
  add_to_mean(self, key, change, time_ratio(after, before));
  key.kind = NO_ID;
  if (!self->by_strategy) key.candidate = NO_ID;
  add_to_mean(self, key, change, time_ratio(after, before));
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

static void add_mean(const Comparison *self, const RatioMean *mean, Section *section) {
  const MeanKey key = mean->key;
  add_cell(section, side_name(self, key.side));
  add_cell(section, baseline_name(self, key.baseline));
  add_cell(section, key.kind == NO_ID ? "all" : interned(&self->kinds, key.kind));
  add_cell(section, key.candidate == NO_ID ? "all" : candidate_title(self, key.candidate));
  add_real(section, exp(mean->log_ratio_sum / (double)mean->ratio_count));
  for (Change change = 0; change < CHANGE_COUNT; change++)
    add_count(section, mean->changes[change]);
}

void list_means(Comparison *self) {
  Section *section = start_section(
      self, SECTION_MEANS, "Geometric means of the ratio, and how many cases had each verdict");
  add_heading(section, "side", STYLE_CONTEXT);
  add_heading(section, "baseline", STYLE_CONTEXT);
  add_heading(section, self->columns[0]->name, STYLE_TEXT);
  add_heading(section, schema_column(self->schema, FIELD_STRATEGY)->name, STYLE_TEXT);
  add_heading(section, "ratio", STYLE_RATIO);
  for (Change change = 0; change < CHANGE_COUNT; change++)
    add_heading(section, change_names[change], STYLE_COUNT);
  const RatioMean *means = self->means.items;
  for (size_t i = 0; i < self->means.count; i++)
    if (means[i].key.kind != NO_ID) add_mean(self, &means[i], section);
  /* Where each strategy has one algo or scope, its overall mean would only repeat that row. */
  const bool repeats =
      self->by_strategy && (self->kinds.keys.count == 1 || self->schema == SCHEMA_SYNC);
  for (size_t i = 0; i < self->means.count && !repeats; i++)
    if (means[i].key.kind == NO_ID) add_mean(self, &means[i], section);
}
