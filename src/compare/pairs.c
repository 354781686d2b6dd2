#include "compare/pairs.h"

#include "compare/describe.h"

#include <math.h>
#include <stdlib.h>

static const char *const verdict_names[VERDICT_COUNT] = {"faster", "slower", "same", "unsure"};
static const char *const outcome_names[] = {[WRONG] = "wrong",
                                            [TIMED] = "timed",
                                            [FAILED] = "error",
                                            [SKIPPED] = "skipped",
                                            [UNTIMED] = "not timed"};

/* What a mean is over. NO_ID as the kind (the algo or scope) or the entrant means all of them. */
typedef struct {
  uint32_t side, baseline, kind, entrant;
} TallyKey;

static void add_pair_headings(const Dataset *data, Section *section) {
  add_case_headings(data, section);
  add_heading(section, "side", STYLE_CONTEXT);
  add_heading(section, "baseline", STYLE_CONTEXT);
  add_time_heading(section, "baseline", data->schema, STYLE_TIME);
  add_time_heading(section, "baseline_ci_low", data->schema, STYLE_DETAIL);
  add_time_heading(section, "baseline_ci_high", data->schema, STYLE_DETAIL);
  add_time_heading(section, "median", data->schema, STYLE_TIME);
  add_time_heading(section, "ci_low", data->schema, STYLE_DETAIL);
  add_time_heading(section, "ci_high", data->schema, STYLE_DETAIL);
  add_heading(section, "ratio", STYLE_RATIO);
  add_heading(section, "verdict", STYLE_TEXT);
}

Pairs pairs_start(const Dataset *data, bool by_strategy, Report *report) {
  Section *sections = report->sections;
  sections[SECTION_CASES].title = "Each case against its baseline (a ratio below 1 is less time)";
  add_pair_headings(data, &sections[SECTION_CASES]);
  sections[SECTION_UNMATCHED].title = "Not compared";
  add_case_headings(data, &sections[SECTION_UNMATCHED]);
  add_heading(&sections[SECTION_UNMATCHED], "reason", STYLE_TEXT);
  if (!isnan(data->options->fail_above)) {
    sections[SECTION_REGRESSIONS].title = "Regressions";
    add_pair_headings(data, &sections[SECTION_REGRESSIONS]);
  }
  return (Pairs){.data = data, .report = report, .by_strategy = by_strategy};
}

static uint32_t baseline_id(const Pairs *pairs, const Timing *baseline) {
  return pairs->by_strategy ? baseline->entrant : baseline->side;
}

static void add_baseline_cell(const Pairs *pairs, uint32_t id, Section *section) {
  if (id == NO_ID)
    add_cell(section, "");
  else if (pairs->by_strategy)
    add_entrant_cell(pairs->data, id, section);
  else
    add_cell(section, side_name(&pairs->data->sides, id));
}

static void add_times(const Timing *timing, Section *section) {
  add_real(section, timing->median);
  add_real(section, timing->low);
  add_real(section, timing->high);
}

static void add_pair(const Pairs *pairs, SectionId id, const Timing *baseline, const Timing *timing,
                     const char *verdict) {
  Section *section = &pairs->report->sections[id];
  add_case_cells(pairs->data, timing, section);
  add_cell(section, side_name(&pairs->data->sides, timing->side));
  add_baseline_cell(pairs, baseline_id(pairs, baseline), section);
  add_times(baseline, section);
  add_times(timing, section);
  add_real(section, time_ratio(timing->median, baseline->median));
  add_cell(section, verdict);
}

static void count_in(Pairs *pairs, TallyKey key, Verdict verdict, double log_ratio) {
  const uint32_t id = intern(&pairs->tally_keys, &key, sizeof key);
  if (id == pairs->tallies.count) PUSH(pairs->tallies, (Tally){0});
  Tally *tally = &pairs->tallies.items[id];
  tally->verdicts[verdict]++;
  if (!isfinite(log_ratio)) return;
  tally->ratio_count++;
  tally->log_ratio_sum += log_ratio;
}

static void judge_times(Pairs *pairs, const Timing *baseline, const Timing *timing) {
  Verdict verdict = beats(baseline, timing) ? SLOWER : SAME;
  if (beats(timing, baseline)) verdict = FASTER;
  if (!can_judge(baseline, timing)) verdict = UNSURE;
  add_pair(pairs, SECTION_CASES, baseline, timing, verdict_names[verdict]);
  const double allowed = fabs(baseline->median) * pairs->data->options->fail_above / 100;
  /* Taking too few samples must not be a way through the gate. */
  if ((verdict == SLOWER || verdict == UNSURE) && timing->median - baseline->median > allowed)
    add_pair(pairs, SECTION_REGRESSIONS, baseline, timing, verdict_names[verdict]);

  const double log_ratio = log(time_ratio(timing->median, baseline->median));
  const char *kind = interned(&pairs->data->settings, timing->setting);
  TallyKey key = {timing->side, baseline_id(pairs, baseline), intern_text(&pairs->kinds, kind),
                  timing->entrant};
  count_in(pairs, key, verdict, log_ratio);
  key.kind = NO_ID;
  if (!pairs->by_strategy) key.entrant = NO_ID;
  count_in(pairs, key, verdict, log_ratio);
}

void pairs_leave_unmatched(Pairs *pairs, const Timing *timing, Buffer *reason) {
  Section *section = &pairs->report->sections[SECTION_UNMATCHED];
  add_case_cells(pairs->data, timing, section);
  add_cell(section, buffer_text(reason));
  buffer_free(reason);
}

static void add_outcome(const Pairs *pairs, const Timing *timing, Buffer *reason) {
  if (timing->outcome == TIMED) return;
  if (reason->size) buffer_add(reason, "; ");
  if (pairs->by_strategy) buffer_printf(reason, "%s ", entrant_name(pairs->data, timing->entrant));
  buffer_printf(reason, "%s in %s", outcome_names[timing->outcome],
                side_name(&pairs->data->sides, timing->side));
}

static void gate_outcome(const Pairs *pairs, const Timing *baseline, const Timing *timing) {
  const bool broke =
      timing->outcome == WRONG || (timing->outcome == FAILED && baseline->outcome == TIMED);
  if (broke && !isnan(pairs->data->options->fail_above))
    add_pair(pairs, SECTION_REGRESSIONS, baseline, timing, outcome_names[timing->outcome]);
}

void pairs_judge(Pairs *pairs, const Timing *baseline, const Timing *timing) {
  if (baseline->outcome == TIMED && timing->outcome == TIMED) {
    judge_times(pairs, baseline, timing);
    return;
  }
  Buffer reason = {0};
  add_outcome(pairs, baseline, &reason);
  add_outcome(pairs, timing, &reason);
  pairs_leave_unmatched(pairs, timing, &reason);
  gate_outcome(pairs, baseline, timing);
}

void pairs_judge_alone(Pairs *pairs, const Timing *timing) {
  const Timing none = {0, NO_ID, NO_ID, NO_ID, UNTIMED, 0, NAN, NAN, NAN};
  gate_outcome(pairs, &none, timing);
}

static void add_mean(const Pairs *pairs, TallyKey key, const Tally *tally, Section *section) {
  add_cell(section, side_name(&pairs->data->sides, key.side));
  add_baseline_cell(pairs, key.baseline, section);
  add_cell(section, key.kind == NO_ID ? "all" : interned(&pairs->kinds, key.kind));
  if (key.entrant == NO_ID)
    add_cell(section, "all");
  else
    add_entrant_cell(pairs->data, key.entrant, section);
  add_real(section, exp(tally->log_ratio_sum / (double)tally->ratio_count));
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    add_count(section, tally->verdicts[verdict]);
}

void pairs_finish(Pairs *pairs) {
  const SchemaId schema = pairs->data->schema;
  Section *section = &pairs->report->sections[SECTION_MEANS];
  section->title = "Geometric means of the ratio, and how many cases had each verdict";
  add_heading(section, "side", STYLE_CONTEXT);
  add_heading(section, "baseline", STYLE_CONTEXT);
  add_heading(section, schema_column(schema, setting_fields[schema][0])->name, STYLE_TEXT);
  add_heading(section, schema_column(schema, FIELD_STRATEGY)->name, STYLE_TEXT);
  add_heading(section, "ratio", STYLE_RATIO);
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    add_heading(section, verdict_names[verdict], STYLE_COUNT);
  /* The overall means come last, unless each strategy has just one algo or scope. */
  const bool has_one_kind = pairs->kinds.keys.count == 1 || schema == SCHEMA_SYNC;
  for (int overall = 0; overall < (pairs->by_strategy && has_one_kind ? 1 : 2); overall++) {
    for (uint32_t id = 0; id < pairs->tallies.count; id++) {
      TallyKey key;
      memcpy(&key, interned(&pairs->tally_keys, id), sizeof key);
      if ((key.kind == NO_ID) == overall) add_mean(pairs, key, &pairs->tallies.items[id], section);
    }
  }
  intern_free(&pairs->tally_keys);
  intern_free(&pairs->kinds);
  free(pairs->tallies.items);
}
