/* Finds the cards that are slower than others of their model. Here each side is one card. */
#include "compare/comparison.h"
#include "core/stats.h"

#include <math.h>
#include <stdlib.h>

/* How much slower than its peers a card may be. Healthy cards differ by about 3%. The upper bound
 * keeps a few slow cards in a small group from passing as its usual spread. */
static const double MIN_MARGIN = 0.04, MAX_MARGIN = 0.08;

/* For normal data, a standard deviation is 1.4826 median absolute deviations. */
static const double THREE_SIGMA_IN_DEVIATIONS = 3 * 1.4826;

/* Some figure of one card. Sorted by model, those of peers lie together. */
typedef struct {
  uint32_t model, side;
  double value;
  const Timing *timing;
} CardFigure;

typedef struct {
  size_t cases, far_slower_cases, failures;
  double log_ratio_sum, worst_ratio, ratio, margin;
} Card;

typedef struct {
  Comparison *comparison;
  Card *cards;
  ARRAY(CardFigure) figures;
} Fleet;

static int by_model_and_value(const void *left, const void *right) {
  const CardFigure *a = left;
  const CardFigure *b = right;
  if (a->model != b->model) return a->model < b->model ? -1 : 1;
  if (a->value != b->value) return a->value < b->value ? -1 : 1;
  return (a->side > b->side) - (a->side < b->side);
}

static void add_figure(Fleet *fleet, uint32_t side, double value, const Timing *timing) {
  const uint32_t model = fleet->comparison->sides.items[side].texts[SIDE_MODEL];
  PUSH(fleet->figures, (CardFigure){model, side, value, timing});
}

static void sort_figures(CardFigure *figures, size_t count) {
  if (count) qsort(figures, count, sizeof *figures, by_model_and_value);
}

/* Passes on the sorted figures of each model that has several, then empties the list. */
static void for_each_model(Fleet *fleet, void (*judge)(Fleet *, CardFigure *, size_t)) {
  CardFigure *figures = fleet->figures.items;
  sort_figures(figures, fleet->figures.count);
  for (size_t start = 0, end = 0; start < fleet->figures.count; start = end) {
    while (end < fleet->figures.count && figures[end].model == figures[start].model) end++;
    if (end - start > 1) judge(fleet, &figures[start], end - start);
  }
  fleet->figures.count = 0;
}

/* The reference is the lower median, so that of two cards it is the faster. */
static void score_case(Fleet *fleet, CardFigure *peers, size_t count) {
  const Summary *typical = &peers[(count - 1) / 2].timing->time;
  for (const CardFigure *peer = peers; peer < peers + count; peer++) {
    Card *card = &fleet->cards[peer->side];
    const double ratio = peer->value / typical->median;
    card->cases++;
    card->log_ratio_sum += log(ratio);
    card->ratio = exp(card->log_ratio_sum / (double)card->cases);
    card->worst_ratio = fmax(card->worst_ratio, ratio);
    card->far_slower_cases +=
        clearly_faster(typical, &peer->timing->time) && ratio > 1 + (2 * card->margin);
  }
}

static void score_cards(Fleet *fleet) {
  for (Card *card = fleet->cards; card < fleet->cards + fleet->comparison->sides.count; card++)
    *card = (Card){.margin = card->margin, .worst_ratio = NAN, .ratio = NAN};
  for (TimingGroup group = {0}; next_group(fleet->comparison, same_case, &group);) {
    for (const Timing *timing = group.first; timing < group.end; timing++) {
      fleet->cards[timing->side].failures +=
          timing->outcome == CASE_WRONG || timing->outcome == CASE_FAILED;
      if (timing->time.median > 0) add_figure(fleet, timing->side, timing->time.median, timing);
    }
    for_each_model(fleet, score_case);
  }
}

/* Uses the median absolute deviation, which the outliers themselves do not move. */
static void set_margin(Fleet *fleet, CardFigure *peers, size_t count) {
  const double centre = peers[(count - 1) / 2].value;
  for (size_t i = 0; i < count; i++) peers[i].value = fabs(peers[i].value - centre);
  sort_figures(peers, count);
  const double usual = THREE_SIGMA_IN_DEVIATIONS * peers[(count - 1) / 2].value;
  const double asked = fleet->comparison->options.spread / 100;
  for (size_t i = 0; i < count; i++)
    fleet->cards[peers[i].side].margin =
        isnan(asked) ? fmin(fmax(usual, MIN_MARGIN), MAX_MARGIN) : asked;
}

/* Faulty memory slows only the large cases, which the mean would hide. So a quarter of the cases
 * are enough if they are far slower. */
static bool is_slow(const Card *card) {
  return card->cases &&
         (card->ratio > 1 + card->margin || 4 * card->far_slower_cases >= card->cases);
}

static const char *verdict_of(const Card *card) {
  if (card->failures) return "failed";
  if (!card->cases) return "no peers";
  return is_slow(card) ? "slow" : "ok";
}

static bool fails_gate(const Card *card, double fail_above) {
  const double ratio = card->ratio > 1 + card->margin ? card->ratio : card->worst_ratio;
  return card->failures || (is_slow(card) && ratio > 1 + (fail_above / 100));
}

/* Lists the figures' cards in their order: all, or for the regressions those that fail. */
static void list_cards(const Fleet *fleet, SectionId id, const char *title) {
  Comparison *self = fleet->comparison;
  Section *section = start_section(self, id, title);
  add_heading(section, "device", STYLE_CONTEXT);
  add_heading(section, "host", STYLE_TEXT);
  add_heading(section, "device_id", STYLE_TEXT);
  add_heading(section, "cases", STYLE_COUNT);
  add_heading(section, "ratio", STYLE_RATIO)->shown = "as fast";
  add_heading(section, "worst", STYLE_RATIO);
  add_heading(section, "limit", STYLE_RATIO);
  add_heading(section, "verdict", STYLE_TEXT);
  for (size_t i = 0; i < fleet->figures.count; i++) {
    const uint32_t side = fleet->figures.items[i].side;
    const Card *card = &fleet->cards[side];
    if (id == SECTION_REGRESSIONS && !fails_gate(card, self->options.fail_above)) continue;
    add_cell(section, side_text(self, side, SIDE_MODEL));
    add_cell(section, side_text(self, side, SIDE_HOST));
    add_cell(section, side_text(self, side, SIDE_DEVICE_ID));
    add_count(section, card->cases);
    add_real(section, card->ratio);
    add_real(section, card->worst_ratio);
    add_real(section, card->cases ? 1 + card->margin : NAN);
    add_cell(section, verdict_of(card));
  }
}

/* A job that died early, or memory that was in use, leaves a card with only its small cases. */
static void warn_of_partial(Fleet *fleet, CardFigure *peers, size_t count) {
  const double usual = peers[count / 2].value;
  for (const CardFigure *peer = peers; peer->value < usual; peer++)
    add_warning(
        fleet->comparison,
        lasting_text("%s is judged on only %.0f of the %.0f cases that are usual for its model",
                     side_name(fleet->comparison, peer->side), peer->value, usual));
}

void find_outliers(Comparison *self) {
  const size_t count = self->sides.count;
  Card *cards = allocate(count, sizeof *cards);
  Fleet fleet = {.comparison = self, .cards = cards};
  score_cards(&fleet);
  for (uint32_t side = 0; side < count; side++)
    if (cards[side].cases) add_figure(&fleet, side, cards[side].ratio, NULL);
  if (!fleet.figures.count) self->no_match = "no two cards of one model timed the same case";
  for_each_model(&fleet, set_margin);
  score_cards(&fleet); /* again, now that each card has its margin */

  for (uint32_t side = 0; side < count; side++)
    add_figure(&fleet, side, (double)cards[side].cases, NULL);
  for_each_model(&fleet, warn_of_partial);

  for (uint32_t side = 0; side < count; side++)
    add_figure(&fleet, side, cards[side].cases ? -cards[side].ratio : 0, NULL);
  sort_figures(fleet.figures.items, count);
  list_cards(&fleet, SECTION_CARDS,
             "Each card against the median of its model, model by model and slowest first");
  if (!isnan(self->options.fail_above)) list_cards(&fleet, SECTION_REGRESSIONS, "Regressions");
  size_t slow = 0, failed = 0;
  for (const Card *card = cards; card < cards + count; card++) {
    failed += card->failures > 0;
    slow += !card->failures && is_slow(card);
  }
  if (!self->no_match)
    buffer_printf(&self->headline, "Of %zu cards, %zu %s slow and %zu failed.\n", count, slow,
                  slow == 1 ? "is" : "are", failed);
  free(cards);
  free(fleet.figures.items);
}
