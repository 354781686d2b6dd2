/* The answer on one screen: who is faster, at which sizes, and the cases that differ most. */
#include "compare/comparison.h"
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

static bool has_several_models(const Comparison *self) {
  for (size_t i = 1; i < self->sides.count; i++)
    if (self->sides.items[i].texts[SIDE_MODEL] != self->sides.items[0].texts[SIDE_MODEL])
      return true;
  return false;
}

/* The broadest means come first. Models are judged by their fastest strategies, as those are what a
 * user would run. Between two runs of one model that would hide a strategy that became slower, and
 * the mechanisms of `sync` do different jobs, so there every case counts. */
static void gather_means(Comparison *self, RatioMeans *means) {
  Pairs cases = {0}, races = {0};
  for (size_t i = 0; i < self->pairs.count; i++)
    if (!self->pairs.items[i].is_noisy && isfinite(log(pair_ratio(&self->pairs.items[i]))))
      PUSH(cases, self->pairs.items[i]);
  const bool by_fastest =
      !self->by_strategy && self->schema == SCHEMA_RUN && has_several_models(self);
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
      {"small", "n <= 2^20"}, {"middle", NULL}, {"large", "n >= 1e8"}, {"overall", NULL}};
  Section *section =
      start_section(self, SECTION_SIZES,
                    means->all.count && means->all.items[0].key.candidate == FASTEST_CANDIDATE
                        ? "Times as fast as the baseline, by each side's fastest strategy in a "
                          "race (geometric means)"
                        : "Times as fast as the baseline (geometric means)");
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
  add_real(section, pair->baseline_median);
  add_real(section, pair->timing.time.median);
  add_real(section, pair_ratio(pair));
}

static void list_changes(Comparison *self) {
  Section *section = start_section(self, SECTION_CHANGES, "The largest changes");
  add_heading(section, "side", STYLE_CONTEXT);
  add_heading(section, "baseline", STYLE_CONTEXT);
  add_heading(section, "case", STYLE_TEXT);
  add_heading(section, schema_column(self->schema, FIELD_STRATEGY)->name, STYLE_TEXT);
  add_heading(section, "baseline", STYLE_TIME);
  add_heading(section, "median", STYLE_TIME);
  add_heading(section, "ratio", STYLE_RATIO)->shown = "as fast";
  for (Change change = CHANGE_FASTER; change <= CHANGE_SLOWER; change++) {
    Pairs changed = {0};
    for (size_t i = 0; i < self->pairs.count; i++) {
      const Pair *pair = &self->pairs.items[i];
      if (pair->change == change && pair_ratio(pair) > 0) PUSH(changed, *pair);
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
  write_headline(self, &means);
  list_changes(self);
}
