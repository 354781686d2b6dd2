/* Geometric means of the pairs' ratios. */
#include "compare/comparison.h"

#include <math.h>
#include <stdlib.h>

MeanKey mean_key(Comparison *self, const Pair *pair) {
  const Timing *timing = &pair->timing;
  const uint32_t kind = intern_text(&self->kinds, interned(&self->settings, timing->setting));
  return (MeanKey){timing->side, pair->baseline, kind, timing->candidate};
}

void add_to_mean(RatioMeans *means, MeanKey key, const Pair *pair) {
  const uint32_t id = intern(&means->keys, &key, sizeof key);
  if (id == means->all.count) PUSH(means->all, (RatioMean){.key = key});
  RatioMean *mean = &means->all.items[id];
  mean->changes[pair->change]++;
  const double log_ratio = log(pair_ratio(pair));
  for (SizeBand band = 0; band < BAND_COUNT && isfinite(log_ratio); band++) {
    if (band != BAND_ALL && (!pair->timing.n || band != size_band(pair->timing.n))) continue;
    mean->counts[band]++;
    mean->log_ratio_sums[band] += log_ratio;
  }
}

void means_free(RatioMeans *means) {
  intern_free(&means->keys);
  free(means->all.items);
}

double mean_ratio(const RatioMean *mean, SizeBand band) {
  return exp(mean->log_ratio_sums[band] / (double)mean->counts[band]);
}

void add_mean_headings(const Comparison *self, Section *section) {
  add_heading(section, "side", STYLE_CONTEXT);
  add_heading(section, "baseline", STYLE_CONTEXT);
  add_heading(section, self->columns[0]->name, STYLE_CONTEXT);
  add_heading(section, schema_column(self->schema, FIELD_STRATEGY)->name, STYLE_TEXT);
}

void add_mean_cells(const Comparison *self, MeanKey key, Section *section) {
  add_cell(section, side_name(self, key.side));
  add_cell(section, baseline_name(self, key.baseline));
  add_cell(section, key.kind == NO_ID ? "all" : interned(&self->kinds, key.kind));
  if (key.candidate == FASTEST_CANDIDATE)
    add_cell(section, "fastest");
  else
    add_cell(section, key.candidate == NO_ID ? "all" : candidate_title(self, key.candidate));
}

static void add_mean(const Comparison *self, const RatioMean *mean, Section *section) {
  add_mean_cells(self, mean->key, section);
  add_real(section, mean_ratio(mean, BAND_ALL));
  for (Change change = 0; change < CHANGE_COUNT; change++)
    add_count(section, mean->changes[change]);
}

void list_means(Comparison *self) {
  SCOPED(means_free) RatioMeans gathered = {0};
  for (size_t i = 0; i < self->pairs.count; i++) {
    const Pair *pair = &self->pairs.items[i];
    MeanKey key = mean_key(self, pair);
    add_to_mean(&gathered, key, pair);
    key.kind = NO_ID;
    if (!self->by_strategy) key.candidate = NO_ID;
    add_to_mean(&gathered, key, pair);
  }
  Section *section = start_section(
      self, SECTION_MEANS, "Geometric means of the speed, and how many cases had each verdict");
  add_mean_headings(self, section);
  add_heading(section, "ratio", STYLE_RATIO)->shown = "as fast";
  for (Change change = 0; change < CHANGE_COUNT; change++)
    add_heading(section, change_names[change], STYLE_COUNT);
  const RatioMean *means = gathered.all.items;
  for (size_t i = 0; i < gathered.all.count; i++)
    if (means[i].key.kind != NO_ID) add_mean(self, &means[i], section);
  /* Where each strategy has one algo or scope, its overall mean would only repeat that row. */
  const bool repeats =
      self->by_strategy && (self->kinds.keys.count == 1 || self->schema == SCHEMA_SYNC);
  for (size_t i = 0; i < gathered.all.count && !repeats; i++)
    if (means[i].key.kind == NO_ID) add_mean(self, &means[i], section);
}
