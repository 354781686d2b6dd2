/* The sentences that open the summary. */
#include "compare/comparison.h"
#include "core/stats.h"
#include "core/utf8.h"

#include <math.h>

enum { FEW_SIDES = 4 };

/* Two means this close print as 1.00x. */
static const double LEVEL = 1.005;

/* A line end in a name would start a sentence of its own. */
static const char *on_one_line(const char *name) {
  SCOPED(buffer_free) Buffer line = {0};
  utf8_add_printable(&line, name);
  return lasting_text("%s", buffer_text(&line));
}

static void add_gate(Comparison *self) {
  if (isnan(self->options.fail_above) || self->no_match) return;
  char percent[NUMBER_SIZE];
  buffer_printf(&self->headline, "Regressions (over %s%% slower, wrong or failing): %zu.\n",
                format_real(self->options.fail_above, percent),
                row_count(&self->sections[SECTION_REGRESSIONS]));
}

/* The overall figure hides that sizes differ, so their own follow it. */
static void add_bands(const RatioMean *mean, double power, Buffer *out) {
  static const char *const names[BAND_ALL] = {"up to n = 2^20", "at middle sizes", "from n = 1e8"};
  const char *joint = ":\n  ";
  for (SizeBand band = 0; band < BAND_ALL; band++) {
    if (!mean->counts[band] || mean->counts[band] == mean->counts[BAND_ALL]) continue;
    char speed[NUMBER_SIZE];
    buffer_printf(out, "%s%s %s", joint, format_speed(pow(mean_ratio(mean, band), power), speed),
                  names[band]);
    joint = ", ";
  }
}

/* The faster of two sides is the subject. Among strategies it is always the one that is judged. */
static void add_lead(Comparison *self, const RatioMean *mean) {
  const double ratio = mean_ratio(mean, BAND_ALL);
  const MeanKey key = mean->key;
  const char *names[] = {self->by_strategy ? candidate_title(self, key.candidate)
                                           : side_name(self, key.side),
                         baseline_name(self, key.baseline)};
  const bool is_turned = ratio >= LEVEL && !self->by_strategy;
  const double power = is_turned ? 1 : -1;
  char speed[NUMBER_SIZE];
  const bool is_level = fmax(ratio, 1 / ratio) < LEVEL;
  buffer_printf(&self->headline, "%s is %s as fast as %s overall", on_one_line(names[is_turned]),
                is_level ? "about" : format_speed(pow(ratio, power), speed),
                on_one_line(names[!is_turned]));
  add_bands(mean, power, &self->headline);
  buffer_add(&self->headline, ".\n");
}

/* The overall means come first, from the fastest to the slowest. Of many sides, those two get a
 * sentence. */
static void add_leads(Comparison *self, const RatioMeans *means) {
  const RatioMean *all = means->all.items;
  size_t sides = 0;
  while (sides < means->all.count && all[sides].key.kind == NO_ID &&
         all[sides].key.candidate == all[0].key.candidate)
    sides++;
  if (sides && (!self->by_strategy || self->schema == SCHEMA_RUN)) add_lead(self, &all[0]);
  if (sides > 1 && !self->by_strategy) add_lead(self, &all[sides - 1]);
}

static void add_counts(Comparison *self) {
  if (!self->pairs.count) return;
  size_t changes[CHANGE_COUNT] = {0}, noisy = 0;
  for (size_t i = 0; i < self->pairs.count; i++)
    ++*(self->pairs.items[i].is_noisy ? &noisy : &changes[self->pairs.items[i].change]);
  Buffer *out = &self->headline;
  const bool is_duel = self->sides.count == 2 && !self->by_strategy;
  buffer_printf(
      out, "Case by case, %s faster in %zu, slower in %zu and level in %zu",
      is_duel
          ? lasting_text("%s is", on_one_line(side_name(self, self->pairs.items[0].timing.side)))
          : "the baseline's rivals are",
      changes[CHANGE_FASTER], changes[CHANGE_SLOWER], changes[CHANGE_SAME]);
  if (changes[CHANGE_UNSURE]) buffer_printf(out, "; %zu are unsure", changes[CHANGE_UNSURE]);
  buffer_add(out, ".\n");
  if (noisy)
    buffer_printf(out, "Cases too noisy to count (over +/-%d%%): %zu.\n", NOISY_PERCENT, noisy);
}

static void add_failures(Comparison *self) {
  const Timing *first = NULL;
  size_t count = 0;
  for (size_t i = 0; i < self->timings.count; i++) {
    const Timing *timing = &self->timings.items[i];
    if ((timing->outcome == CASE_WRONG || timing->outcome == CASE_FAILED) && !count++)
      first = timing;
  }
  if (first)
    buffer_printf(&self->headline, "Wrong answers or errors: %zu, the first from %s on %s.\n",
                  count, on_one_line(candidate_title(self, first->candidate)),
                  on_one_line(side_name(self, first->side)));
}

void write_headline(Comparison *self, const RatioMeans *means) {
  add_gate(self);
  add_leads(self, means);
  add_counts(self);
  add_failures(self);
  if (self->sides.count > FEW_SIDES && self->options.by == BY_AUTO)
    buffer_printf(&self->headline,
                  "These are %zu sides: --by model pools them, and --outliers finds slow cards.\n",
                  self->sides.count);
}
