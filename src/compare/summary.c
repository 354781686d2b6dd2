/* The answer on one screen: who is faster, at which sizes, and the cases that differ most. */
#include "compare/comparison.h"
#include "core/stats.h"
#include "results/naming.h"

#include <math.h>
#include <stdlib.h>

enum { CHANGES_EACH_WAY = 3 };

typedef ARRAY(Pair) Pairs;

/* For each race and side, a pair of the two lowest medians among the cases that both timed. */
static void pair_the_fastest(const Pairs *cases, Pairs *races) {
  SCOPED(intern_free) InternTable keys = {0};
  for (size_t i = 0; i < cases->count; i++) {
    const Pair *pair = &cases->items[i];
    const uint64_t key[] = {pair->timing.side, pair->timing.setting, pair->timing.n};
    const uint32_t id = intern(&keys, key, sizeof key);
    if (id >= races->count) PUSH(*races, *pair);
    Pair *race = &races->items[id];
    race->timing.time.median = fmin(race->timing.time.median, pair->timing.time.median);
    race->baseline_median = fmin(race->baseline_median, pair->baseline_median);
  }
}

static void add_means(Comparison *self, const Pairs *pairs, bool by_kind, uint32_t candidate,
                      RatioMeans *means) {
  for (size_t i = 0; i < pairs->count; i++) {
    MeanKey key = mean_key(self, &pairs->items[i]);
    if (!by_kind) key.kind = NO_ID;
    if (!self->by_strategy) key.candidate = candidate;
    add_to_mean(means, key, &pairs->items[i]);
  }
}

static int fastest_first(const void *left, const void *right) {
  const double a = mean_ratio(left, BAND_ALL), b = mean_ratio(right, BAND_ALL);
  return (a > b) - (a < b);
}

/* The broadest means come first. GPUs are judged by their fastest strategies, as those are what a
 * user would run. The mechanisms of `sync` do different jobs, so there every case counts. */
static void gather_means(Comparison *self, RatioMeans *means) {
  Pairs cases = {0}, races = {0};
  for (size_t i = 0; i < self->pairs.count; i++)
    if (!self->pairs.items[i].is_noisy && isfinite(log(pair_ratio(&self->pairs.items[i]))))
      PUSH(cases, self->pairs.items[i]);
  const bool by_fastest = !self->by_strategy && self->schema == SCHEMA_RUN;
  if (by_fastest) pair_the_fastest(&cases, &races);
  const Pairs *pairs = by_fastest ? &races : &cases;
  const uint32_t candidate = by_fastest ? FASTEST_CANDIDATE : NO_ID;
  add_means(self, pairs, false, candidate, means);
  if (means->all.count) qsort(means->all.items, means->all.count, sizeof(RatioMean), fastest_first);
  if (!self->by_strategy && self->kinds.keys.count > 1)
    add_means(self, pairs, true, candidate, means);
  if (by_fastest && cases.count > races.count) add_means(self, &cases, false, NO_ID, means);
  free(cases.items);
  free(races.items);
}

static void list_sizes(Comparison *self, const RatioMeans *means) {
  static const char *const bands[BAND_COUNT][2] = {
      {"small", "n <= 2^20"}, {"middle", "between"}, {"large", "n >= 1e8"}, {"overall", NULL}};
  Section *section = start_section(self, SECTION_SIZES,
                                   "How many times as fast as the baseline (geometric means)");
  add_mean_headings(self, section);
  for (SizeBand band = 0; band < BAND_COUNT; band++)
    add_heading(section, bands[band][0], STYLE_SPEED)->shown = bands[band][1];
  add_heading(section, "count", STYLE_COUNT);
  for (size_t i = 0; i < means->all.count; i++) {
    const RatioMean *mean = &means->all.items[i];
    add_mean_cells(self, mean->key, section);
    for (SizeBand band = 0; band < BAND_COUNT; band++)
      add_real(section, 1 / mean_ratio(mean, band));
    add_count(section, mean->counts[BAND_ALL]);
  }
}

/* Names the faster of the mean's two sides. */
static void add_lead(Comparison *self, const RatioMean *mean) {
  const double ratio = mean_ratio(mean, BAND_ALL);
  const char *side = side_name(self, mean->key.side);
  const char *baseline = side_name(self, mean->key.baseline);
  char speed[NUMBER_SIZE];
  buffer_printf(&self->headline, "%s is %s as fast as %s%s.\n", ratio > 1 ? baseline : side,
                format_speed(fmax(ratio, 1 / ratio), speed), ratio > 1 ? side : baseline,
                mean->key.candidate == NO_ID ? "" : ", each with its fastest strategies");
}

/* Of many sides, the fastest and the slowest get a sentence. */
static void add_leads(Comparison *self, const RatioMeans *means) {
  const RatioMean *all = means->all.items;
  size_t sides = 0;
  while (sides < means->all.count && all[sides].key.kind == NO_ID &&
         all[sides].key.candidate == all[0].key.candidate)
    sides++;
  if (sides) add_lead(self, &all[0]);
  if (sides > 1) add_lead(self, &all[sides - 1]);
}

static void add_counts(Comparison *self) {
  size_t changes[CHANGE_COUNT] = {0}, noisy = 0, failed = 0;
  for (size_t i = 0; i < self->pairs.count; i++) {
    changes[self->pairs.items[i].change] += !self->pairs.items[i].is_noisy;
    noisy += self->pairs.items[i].is_noisy;
  }
  for (size_t i = 0; i < self->timings.count; i++)
    failed += self->timings.items[i].outcome == CASE_WRONG ||
              self->timings.items[i].outcome == CASE_FAILED;
  Buffer *out = &self->headline;
  if (self->pairs.count) {
    const bool is_duel = self->sides.count == 2 && !self->by_strategy;
    if (is_duel)
      buffer_printf(out, "Cases in which %s is faster",
                    side_name(self, self->pairs.items[0].timing.side));
    else
      buffer_add(out, "Cases that are faster than their baseline");
    buffer_printf(out, ": %zu; slower: %zu; the same: %zu", changes[CHANGE_FASTER],
                  changes[CHANGE_SLOWER], changes[CHANGE_SAME]);
    if (changes[CHANGE_UNSURE]) buffer_printf(out, "; unsure: %zu", changes[CHANGE_UNSURE]);
    buffer_add(out, ".\n");
  }
  if (noisy)
    buffer_printf(out, "Cases too noisy to count (over +/-%d%%): %zu.\n", NOISY_PERCENT, noisy);
  if (failed) buffer_printf(out, "Cases with a wrong answer or an error: %zu.\n", failed);
}

static int by_ratio(const void *left, const void *right) {
  const double a = pair_ratio(left), b = pair_ratio(right);
  return (a > b) - (a < b);
}

static void add_change(const Comparison *self, const Pair *pair, Section *section) {
  char n[NUMBER_SIZE];
  const Record record = case_of(self, &pair->timing, n);
  add_cell(section, side_name(self, pair->timing.side));
  add_cell(section, baseline_name(self, pair->baseline));
  add_race_name(&record, start_cell(section));
  add_cell(section, candidate_title(self, pair->timing.candidate));
  add_real(section, pair->timing.time.median);
  add_real(section, pair_ratio(pair));
}

static void list_changes(Comparison *self) {
  Section *section = start_section(self, SECTION_CHANGES, "The largest changes");
  add_heading(section, "side", STYLE_CONTEXT);
  add_heading(section, "baseline", STYLE_CONTEXT);
  add_heading(section, "case", STYLE_TEXT);
  add_heading(section, schema_column(self->schema, FIELD_STRATEGY)->name, STYLE_TEXT);
  add_heading(section, "median", STYLE_TIME);
  add_heading(section, "ratio", STYLE_RATIO)->shown = "as fast";
  for (Change change = CHANGE_FASTER; change <= CHANGE_SLOWER; change++) {
    Pairs changed = {0};
    for (size_t i = 0; i < self->pairs.count; i++) {
      const Pair *pair = &self->pairs.items[i];
      if (pair->change == change && !pair->is_noisy && pair_ratio(pair) > 0) PUSH(changed, *pair);
    }
    if (changed.count) qsort(changed.items, changed.count, sizeof(Pair), by_ratio);
    for (size_t i = 0; i < changed.count; i++)
      if ((change == CHANGE_FASTER ? i : changed.count - 1 - i) < CHANGES_EACH_WAY)
        add_change(self, &changed.items[i], section);
    free(changed.items);
  }
}

void summarize_pairs(Comparison *self) {
  SCOPED(means_free) RatioMeans means = {0};
  gather_means(self, &means);
  list_sizes(self, &means);
  if (!self->by_strategy) add_leads(self, &means);
  add_counts(self);
  list_changes(self);
}
