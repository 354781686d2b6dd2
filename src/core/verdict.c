#include "core/verdict.h"

#include "core/stats.h"

/* `auto` runs the kernel of the strategy that it picked. If both counted they would tie, and hide
 * that this kernel won. `auto` still counts if it is clearly faster, as a tuned shape can be. */
static bool is_duplicate(const Standing *standing, const Standing *standings, size_t count) {
  if (!*standing->picked) return false;
  for (const Standing *other = standings; other < standings + count; other++)
    if (!*other->picked && same_name(other->strategy, standing->picked) &&
        !is_noisy(&other->time) && !clearly_faster(&standing->time, &other->time))
      return true;
  return false;
}

Verdict judge_race(Standing *standings, size_t count) {
  Verdict verdict = {0};
  bool lacks_interval = false, has_noise = false;
  for (size_t i = 0; i < count; i++) {
    Standing *standing = &standings[i];
    standing->place = is_duplicate(standing, standings, count) ? PLACE_DUPLICATE : PLACE_LEADING;
    if (is_noisy(&standing->time)) standing->place = PLACE_NOISY;
    has_noise |= standing->place == PLACE_NOISY;
    if (standing->place != PLACE_LEADING) continue;
    if (!verdict.counted++ || standing->time.median < standings[verdict.fastest].time.median)
      verdict.fastest = i;
    lacks_interval |= !has_interval(&standing->time);
  }
  size_t leaders = 0;
  for (Standing *standing = standings; standing < standings + count; standing++) {
    if (standing->place != PLACE_LEADING) continue;
    if (clearly_faster(&standings[verdict.fastest].time, &standing->time))
      standing->place = PLACE_BEATEN;
    else
      leaders++;
  }
  if (verdict.counted < 2)
    verdict.kind = has_noise && count > 1 ? VERDICT_UNSURE : VERDICT_UNOPPOSED;
  else if (lacks_interval)
    verdict.kind = VERDICT_UNSURE;
  else
    verdict.kind = leaders == 1 ? VERDICT_WINNER : VERDICT_TIE;
  return verdict;
}
