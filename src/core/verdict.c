#include "core/verdict.h"

#include "core/stats.h"

#include <stdlib.h>

/* `auto` runs the kernel of the strategy that it picked. If both counted they would tie, and hide
 * that this kernel won. `auto` still counts if it is clearly faster, as a tuned shape can be. */
static bool is_duplicate(const Standing *standing, const Standing *standings, size_t count) {
  if (!*standing->picked) return false;
  for (const Standing *other = standings; other < standings + count; other++)
    if (!*other->picked && same_name(other->strategy, standing->picked) &&
        !clearly_faster(&standing->time, &other->time))
      return true;
  return false;
}

Verdict judge_race(Standing *standings, size_t count) {
  Verdict verdict = {0};
  size_t counted = 0;
  bool is_unsure = false;
  for (size_t i = 0; i < count; i++) {
    Standing *standing = &standings[i];
    standing->place = is_duplicate(standing, standings, count) ? PLACE_DUPLICATE : PLACE_LEADING;
    if (standing->place == PLACE_DUPLICATE) continue;
    if (!counted++ || standing->time.median < standings[verdict.fastest].time.median)
      verdict.fastest = i;
    is_unsure |= !has_interval(&standing->time);
  }
  size_t leaders = 0;
  for (Standing *standing = standings; standing < standings + count; standing++) {
    if (standing->place == PLACE_DUPLICATE) continue;
    if (clearly_faster(&standings[verdict.fastest].time, &standing->time))
      standing->place = PLACE_BEATEN;
    else
      leaders++;
  }
  if (counted < 2)
    verdict.kind = VERDICT_UNOPPOSED;
  else if (is_unsure)
    verdict.kind = VERDICT_UNSURE;
  else
    verdict.kind = leaders == 1 ? VERDICT_WINNER : VERDICT_TIE;
  return verdict;
}

static int by_median(const void *left, const void *right) {
  const double a = ((const Standing *)left)->time.median;
  const double b = ((const Standing *)right)->time.median;
  return (a > b) - (a < b);
}

static void add_winner(Buffer *out, const Standing *winner) {
  const Standing *second = winner + 1;
  while (second->place != PLACE_BEATEN) second++;
  const double ratio = second->time.median / winner->time.median;
  buffer_printf(out, "Winner: %s, %.*fx as fast as %s.", winner->title, ratio < 1.01 ? 3 : 2, ratio,
                second->title);
}

static void add_tie(Buffer *out, const Standing *first, const Standing *last) {
  while (last->place != PLACE_LEADING) last--;
  buffer_printf(out, "Tie: %s", first->title);
  for (const Standing *standing = first + 1; standing < last; standing++)
    if (standing->place == PLACE_LEADING) buffer_printf(out, ", %s", standing->title);
  buffer_printf(out, " and %s (their intervals overlap).", last->title);
}

void add_verdict(Buffer *out, Standing *standings, size_t count) {
  if (!count) return;
  qsort(standings, count, sizeof *standings, by_median);
  const Verdict verdict = judge_race(standings, count);
  switch (verdict.kind) {
  case VERDICT_UNOPPOSED: break;
  case VERDICT_UNSURE:
    buffer_printf(out, "No verdict: a 95%% interval needs at least %d samples.",
                  SAMPLES_FOR_INTERVAL);
    break;
  case VERDICT_WINNER: add_winner(out, &standings[verdict.fastest]); break;
  case VERDICT_TIE: add_tie(out, &standings[verdict.fastest], &standings[count - 1]); break;
  }
}
