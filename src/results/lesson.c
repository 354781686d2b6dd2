#include "results/lesson.h"

#include "core/intern.h"
#include "core/stats.h"
#include "core/verdict.h"
#include "results/naming.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_NAMED = 12, NAMED_OF_MANY = 3, CLOSE_PERCENT = 2 };

/* A ceiling above the first share of the memory's peak is bound by memory. One below the second
 * spends its time starting and ending. */
static const double MEMORY_BOUND = 0.7, LATENCY_BOUND = 0.3;

static double figure(const Record *row, Field field) { return cell_value(row->cells[field]); }

/* A step's weight is a hash of the last result, so strategies that round differently end far apart.
 */
static void add_result(const RankedRace *race, Buffer *out) {
  const Record *first = race->rows, *least = first, *most = first;
  if (!*first->cells[FIELD_RESULT]) return;
  const bool has_steps = figure(first, FIELD_STEPS) > 1;
  for (const Record *row = first; row < first + race->count && !has_steps; row++) {
    if (figure(row, FIELD_RESULT) < figure(least, FIELD_RESULT)) least = row;
    if (figure(row, FIELD_RESULT) > figure(most, FIELD_RESULT)) most = row;
  }
  const bool is_reduce = same_name(first->cells[FIELD_ALGO], algo_names[CB_REDUCE]);
  const char *which = is_reduce && figure(first, FIELD_SEGMENTS) == 1 ? "" : " (last output)";
  buffer_printf(out, "Result%s: %s", has_steps ? " (top row's last step)" : which,
                least->cells[FIELD_RESULT]);
  if (most != least)
    buffer_printf(out, " to %s, as the order of adding changes the rounding",
                  most->cells[FIELD_RESULT]);
  buffer_add(out, ".\n");
}

/* Lists the candidates in that place, as "a, b and c", and returns how many there are. */
static size_t add_names(const Standing *standings, size_t count, Place place, Buffer *out) {
  size_t total = 0, named = 0;
  for (size_t i = 0; i < count; i++) total += standings[i].place == place;
  for (size_t i = 0; i < count && (total <= MAX_NAMED || named < NAMED_OF_MANY); i++) {
    if (standings[i].place != place) continue;
    if (named++) buffer_add(out, named == total ? " and " : ", ");
    buffer_add(out, standings[i].title);
  }
  if (named < total) buffer_printf(out, " and %zu more", total - named);
  return total;
}

static void add_winner(const Standing *winner, Buffer *out) {
  const Standing *second = winner + 1;
  while (second->place != PLACE_BEATEN) second++;
  const double speed = second->time.median / winner->time.median;
  buffer_printf(out, "Winner: %s, %.*fx as fast as %s.\n", winner->title, speed < 1.01 ? 3 : 2,
                speed, second->title);
}

static void add_verdict(Verdict verdict, const Standing *standings, size_t count, Buffer *out) {
  SCOPED(buffer_free) Buffer noisy = {0};
  if (add_names(standings, count, PLACE_NOISY, &noisy))
    buffer_printf(out,
                  "Too noisy to judge (over +/-%d%%): %s. Try more --reps on an idle device.\n",
                  NOISY_PERCENT, buffer_text(&noisy));
  switch (verdict.kind) {
  case VERDICT_UNOPPOSED: break;
  case VERDICT_UNSURE:
    if (verdict.counted < 2)
      buffer_add(out, "No verdict: it takes two steady times.\n");
    else
      buffer_printf(out, "No verdict: a 95%% interval needs at least %d samples.\n",
                    SAMPLES_FOR_INTERVAL);
    break;
  case VERDICT_WINNER: add_winner(&standings[verdict.fastest], out); break;
  case VERDICT_TIE:
    buffer_add(out, "Tie: ");
    add_names(standings, count, PLACE_LEADING, out);
    buffer_add(out, " (their intervals overlap).\n");
    break;
  }
}

/* A winner by a hair says less than how many come close. */
static void add_spread(const Standing *standings, size_t count, Buffer *out) {
  size_t steady = 0, close = 0, kernels = 0;
  double fastest = NAN;
  for (const Standing *standing = standings; standing < standings + count; standing++) {
    if (standing->place == PLACE_NOISY) continue;
    if (!steady++) fastest = standing->time.median;
    if (standing->time.median > fastest * (1 + (CLOSE_PERCENT / 100.0))) continue;
    close++;
    kernels += standing->place != PLACE_DUPLICATE;
  }
  if (kernels < 2) return;
  buffer_printf(out,
                "%zu of the %zu are within %d%% of each other, so the choice among them "
                "hardly matters.\n",
                close, steady, CLOSE_PERCENT);
}

static void add_limit(const Record *fastest, const char *subject, Buffer *out) {
  const double steps = figure(fastest, FIELD_STEPS), percent = figure(fastest, FIELD_PCT_CEILING);
  if (steps > 1) {
    buffer_printf(out, "%s takes %.2f us for each of the %.0f steps.\n", subject,
                  figure(fastest, FIELD_MEDIAN) / steps, steps);
    return;
  }
  if (isnan(percent)) return;
  const double ceiling_share = figure(fastest, FIELD_PCT_PEAK) / percent;
  const bool is_cold = same_name(fastest->cells[FIELD_CACHE], cache_names[CACHE_COLD]);
  const char *limit = "the ceiling";
  if (ceiling_share < LATENCY_BOUND)
    limit = "the ceiling. At this size latency sets the time, not bandwidth";
  if (is_cold && ceiling_share > MEMORY_BOUND && ceiling_share <= 1)
    limit = "what the memory allows (the ceiling)";
  buffer_printf(out, "%s runs at %.0f%% of %s.\n", subject, percent, limit);
}

void add_lesson(const RankedRace *race, Buffer *out) {
  if (!race->count) return;
  SCOPED(intern_free) InternTable titles = {0};
  Standing *standings = allocate(race->count, sizeof *standings);
  for (size_t i = 0; i < race->count; i++) {
    const Record *row = &race->rows[i];
    SCOPED(buffer_free) Buffer title = {0};
    add_candidate_title(row, &title);
    if (race->mixes_launches) buffer_printf(&title, " (%s)", row->cells[FIELD_LAUNCH]);
    /* The verdict rests on the times as they are saved, so that the file gives the same one. */
    standings[i] = (Standing){.title = interned(&titles, intern_text(&titles, buffer_text(&title))),
                              .strategy = row->cells[FIELD_STRATEGY],
                              .picked = row->cells[FIELD_PICKED],
                              .time = record_time(row)};
  }
  const Verdict verdict = judge_race(standings, race->count);
  add_result(race, out);
  add_verdict(verdict, standings, race->count, out);
  if (verdict.kind == VERDICT_WINNER || verdict.kind == VERDICT_TIE)
    add_spread(standings, race->count, out);
  if (verdict.counted && verdict.kind != VERDICT_UNSURE)
    add_limit(&race->rows[verdict.fastest], race->count > 1 ? "The fastest" : "It", out);
  free(standings);
}
