#include "compare/outliers.h"

#include <math.h>
#include <stdlib.h>

/* Healthy cards differ by about 3%, so less than the floor is never news. The cap keeps a few sick
 * cards in a small group from passing as its usual spread. */
static const double spread_floor = 0.04;
static const double spread_cap = 0.08;
static const double three_sigma_per_deviation = 3 * 1.4826;

/* A number that belongs to a card, sorted by model so that peers lie together. */
typedef struct {
  uint32_t model, side;
  double value;
  const Timing *timing;
} Sample;

typedef struct {
  size_t cases, far_slower_cases, failures;
  double log_ratio_sum, worst_ratio, ratio, limit;
} Card;

typedef struct {
  const Dataset *data;
  Report *report;
  Card *cards;
  ARRAY(Sample) samples;
} Survey;

static int by_model_and_value(const void *left, const void *right) {
  const Sample *a = left;
  const Sample *b = right;
  if (a->model != b->model) return a->model < b->model ? -1 : 1;
  if (a->value != b->value) return a->value < b->value ? -1 : 1;
  return (a->side > b->side) - (a->side < b->side);
}

static void add_sample(Survey *survey, uint32_t side, double value, const Timing *timing) {
  PUSH(survey->samples, (Sample){survey->data->sides.all.items[side].model, side, value, timing});
}

static void sort_samples(Survey *survey) {
  if (survey->samples.count)
    qsort(survey->samples.items, survey->samples.count, sizeof(Sample), by_model_and_value);
}

/* Of two cards, the faster is the reference. */
static const Sample *lower_median(Sample *peers, size_t count) {
  qsort(peers, count, sizeof *peers, by_model_and_value);
  return &peers[(count - 1) / 2];
}

/* Passes on each model's samples where there are several, then forgets them all. */
static void for_each_model(Survey *survey, void (*judge)(Survey *, Sample *, size_t)) {
  Sample *samples = survey->samples.items;
  sort_samples(survey);
  for (size_t start = 0, end = 0; start < survey->samples.count; start = end) {
    while (end < survey->samples.count && samples[end].model == samples[start].model) end++;
    if (end - start > 1) judge(survey, &samples[start], end - start);
  }
  survey->samples.count = 0;
}

static void score_case(Survey *survey, Sample *peers, size_t count) {
  const Timing *typical = lower_median(peers, count)->timing;
  for (const Sample *peer = peers; peer < peers + count; peer++) {
    Card *card = &survey->cards[peer->side];
    const double ratio = peer->value / typical->median;
    card->cases++;
    card->log_ratio_sum += log(ratio);
    card->worst_ratio = fmax(card->worst_ratio, ratio);
    card->far_slower_cases += beats(typical, peer->timing) && ratio > 1 + (2 * card->limit);
  }
}

static void score_cards(Survey *survey) {
  const Dataset *data = survey->data;
  for (size_t side = 0; side < data->sides.all.count; side++)
    survey->cards[side] = (Card){.limit = survey->cards[side].limit, .worst_ratio = NAN};
  for (size_t at = 0, count = 0; at < data->timings.count; at += count) {
    count = run_length(data, at, same_case);
    for (size_t i = 0; i < count; i++) {
      const Timing *timing = &data->timings.items[at + i];
      survey->cards[timing->side].failures += timing->outcome == WRONG || timing->outcome == FAILED;
      if (timing->median > 0) add_sample(survey, timing->side, timing->median, timing);
    }
    for_each_model(survey, score_case);
  }
  for (Card *card = survey->cards; card < survey->cards + data->sides.all.count; card++)
    card->ratio = card->cases ? exp(card->log_ratio_sum / (double)card->cases) : NAN;
}

/* The median absolute deviation, unlike the standard one, is not moved by the outliers. */
static void set_limit(Survey *survey, Sample *peers, size_t count) {
  const double centre = lower_median(peers, count)->value;
  for (size_t i = 0; i < count; i++) peers[i].value = fabs(peers[i].value - centre);
  const double usual = three_sigma_per_deviation * lower_median(peers, count)->value;
  const double asked = survey->data->options->spread / 100;
  for (size_t i = 0; i < count; i++)
    survey->cards[peers[i].side].limit =
        isnan(asked) ? fmin(fmax(usual, spread_floor), spread_cap) : asked;
}

/* A fault in memory alone slows only the large cases, which the mean would hide. */
static bool is_slow(const Card *card) {
  return card->cases &&
         (card->ratio > 1 + card->limit || 4 * card->far_slower_cases >= card->cases);
}

static const char *verdict_of(const Card *card) {
  if (card->failures) return "failed";
  if (!card->cases) return "no peers";
  return is_slow(card) ? "slow" : "ok";
}

static bool fails_gate(const Card *card, double fail_above) {
  const double ratio = card->ratio > 1 + card->limit ? card->ratio : card->worst_ratio;
  return card->failures || (is_slow(card) && ratio > 1 + (fail_above / 100));
}

static void start_section(Section *section, const char *title) {
  section->title = title;
  add_heading(section, "device", STYLE_CONTEXT);
  add_heading(section, "host", STYLE_TEXT);
  add_heading(section, "device_id", STYLE_TEXT);
  add_heading(section, "cases", STYLE_COUNT);
  add_heading(section, "ratio", STYLE_RATIO);
  add_heading(section, "worst", STYLE_RATIO);
  add_heading(section, "limit", STYLE_RATIO);
  add_heading(section, "verdict", STYLE_TEXT);
}

static void add_card(const Survey *survey, uint32_t id, Section *section) {
  const Sides *sides = &survey->data->sides;
  const Side *side = &sides->all.items[id];
  const Card *card = &survey->cards[id];
  add_cell(section, interned(&sides->texts, side->model));
  add_cell(section, interned(&sides->texts, side->host));
  add_cell(section, interned(&sides->texts, side->device_id));
  add_count(section, card->cases);
  add_real(section, card->ratio);
  add_real(section, card->worst_ratio);
  add_real(section, card->cases ? 1 + card->limit : NAN);
  add_cell(section, verdict_of(card));
}

/* A job that died early, or memory that was in use, leaves a card with only its easy cases. */
static void warn_of_partial(Survey *survey, Sample *peers, size_t count) {
  const double usual = peers[count / 2].value;
  for (const Sample *peer = peers; peer->value < usual; peer++) {
    Buffer text = {0};
    buffer_printf(&text, "%s is judged on only %.0f of the %.0f cases that are usual for its model",
                  side_name(&survey->data->sides, peer->side), peer->value, usual);
    add_warning(survey->report, &text);
  }
}

static void list_cards(Survey *survey) {
  const double fail_above = survey->data->options->fail_above;
  Section *sections = survey->report->sections;
  start_section(&sections[SECTION_CARDS],
                "Each card against the median of its model, slowest first");
  if (!isnan(fail_above)) start_section(&sections[SECTION_REGRESSIONS], "Regressions");
  for (uint32_t side = 0; side < survey->data->sides.all.count; side++)
    add_sample(survey, side, survey->cards[side].cases ? -survey->cards[side].ratio : 0, NULL);
  sort_samples(survey);
  for (size_t i = 0; i < survey->samples.count; i++) {
    const uint32_t side = survey->samples.items[i].side;
    add_card(survey, side, &sections[SECTION_CARDS]);
    if (!isnan(fail_above) && fails_gate(&survey->cards[side], fail_above))
      add_card(survey, side, &sections[SECTION_REGRESSIONS]);
  }
}

size_t find_outliers(const Dataset *data, Report *report) {
  Survey survey = {
      .data = data, .report = report, .cards = allocate(data->sides.all.count, sizeof(Card))};
  score_cards(&survey);
  for (uint32_t side = 0; side < data->sides.all.count; side++)
    if (survey.cards[side].cases) add_sample(&survey, side, survey.cards[side].ratio, NULL);
  const size_t judged = survey.samples.count;
  for_each_model(&survey, set_limit);
  score_cards(&survey); /* again, now that each card has its limit */
  for (uint32_t side = 0; side < data->sides.all.count; side++)
    add_sample(&survey, side, (double)survey.cards[side].cases, NULL);
  for_each_model(&survey, warn_of_partial);
  list_cards(&survey);
  free(survey.cards);
  free(survey.samples.items);
  return judged;
}
