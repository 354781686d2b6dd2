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
  const bool has_steps = figure(first, FIELD_STEPS) > 1 && !record_is_cg(first);
  for (const Record *row = first; row < first + race->count && !has_steps; row++) {
    if (figure(row, FIELD_RESULT) < figure(least, FIELD_RESULT)) least = row;
    if (figure(row, FIELD_RESULT) > figure(most, FIELD_RESULT)) most = row;
  }
  const bool is_reduce = same_name(first->cells[FIELD_ALGO], algo_names[CB_REDUCE]);
  const char *which = is_reduce && figure(first, FIELD_SEGMENTS) == 1 ? "" : " (last output)";
  const char *op = first->cells[FIELD_OP];
  const bool is_index = same_name(op, op_names[CB_ARGMIN]) || same_name(op, op_names[CB_ARGMAX]);
  buffer_printf(out, "Result%s: %s%s", has_steps ? " (top row's last step)" : which,
                is_index ? "index " : "", least->cells[FIELD_RESULT]);
  if (most != least)
    buffer_printf(out, " to %s, as the order of adding changes the rounding",
                  most->cells[FIELD_RESULT]);
  const Record *exact = first;
  while (exact < first + race->count && figure(exact, FIELD_MAX_ULP_ERROR) != 0) exact++;
  if (exact < first + race->count && (most != least || !same_cell(exact, least, FIELD_RESULT)))
    buffer_printf(out, ". The true sum rounds to %s", exact->cells[FIELD_RESULT]);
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

/* A winner by a hair says less than how many come close. It takes two kernels to make a choice. */
static void add_spread(const RankedRace *race, const Standing *standings, Buffer *out) {
  size_t steady = 0, close = 0, kernels = 0;
  const Record *fastest = NULL;
  for (size_t i = 0; i < race->count; i++) {
    if (standings[i].place == PLACE_NOISY) continue;
    if (!steady++) fastest = &race->rows[i];
    if (standings[i].time.median > figure(fastest, FIELD_MEDIAN) * (1 + (CLOSE_PERCENT / 100.0)))
      continue;
    close++;
    kernels +=
        standings[i].place != PLACE_DUPLICATE && same_cell(&race->rows[i], fastest, FIELD_LAUNCH);
  }
  if (kernels < 2) return;
  if (close < steady)
    buffer_printf(out, "%zu of the %zu", close, steady);
  else if (close == 2)
    buffer_add(out, "Both");
  else
    buffer_printf(out, "All %zu", close);
  buffer_printf(out, " are within %d%% of each other, so the choice among them hardly matters.\n",
                CLOSE_PERCENT);
}

/* Names the candidate that gains most from a graph. */
static void add_graph_gain(const RankedRace *race, const Standing *standings, Buffer *out) {
  const Record *rows = race->rows, *gainer = NULL;
  double most = 0;
  for (size_t graph = 0; graph < race->count; graph++) {
    if (!same_name(rows[graph].cells[FIELD_LAUNCH], launch_names[LAUNCH_GRAPH])) continue;
    for (size_t other = 0; other < race->count; other++) {
      const Summary *time = &standings[graph].time, *plain = &standings[other].time;
      if (same_cell(&rows[graph], &rows[other], FIELD_LAUNCH) || !clearly_faster(time, plain) ||
          plain->median / time->median <= most ||
          !same_cells_of(&rows[graph], &rows[other], COLUMN_CANDIDATE, 0))
        continue;
      most = plain->median / time->median;
      gainer = &rows[graph];
    }
  }
  if (!gainer) return;
  add_candidate_title(gainer, out);
  buffer_printf(out, " gains most from a graph: it is %.2fx as fast as on a stream.\n", most);
}

static void add_limit(const Record *fastest, const char *subject, Buffer *out) {
  const double steps = figure(fastest, FIELD_STEPS), percent = figure(fastest, FIELD_PCT_CEILING);
  if (record_waited(fastest)) {
    buffer_printf(out, "%s " WAITED_REMARK ", whose stay sets the time.\n", subject);
    return;
  }
  if (record_is_cg(fastest)) {
    buffer_printf(out, "%s takes %.2f us for each iteration.\n", subject,
                  figure(fastest, FIELD_MEDIAN) / steps);
    return;
  }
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
    add_spread(race, standings, out);
  if (race->mixes_launches) add_graph_gain(race, standings, out);
  if (verdict.counted && verdict.kind != VERDICT_UNSURE)
    add_limit(&race->rows[verdict.fastest], race->count > 1 ? "The fastest" : "It", out);
  free(standings);
}
