#include "engine/race/probes.h"

#include "engine/race/stages.h"

/* The first probes edit one place each, which is the least that a kept answer could notice. The two
 * ends come before those, because a head or a tail often has code of its own. */
enum { ENDS = 2, FEWEST_SINGLE_PLACES = 1, MOST_SINGLE_PLACES = 32 };

/* Every element shows in a sum, but a min or max shows only its winner, so it gets more probes.
 * Ignoring one element in 16 escapes this many winners, one in each stretch of the input, with a
 * probability below exp(-336 / 16), or 1e-9. */
enum { WINNER_PLACES = 336 };

enum { SAMPLE_PLACES = 3, MOST_CHECKED_BATCHES = 8, OUTPUTS_TO_CHECK = 1 << 26 };

/* Probes that have one edit in each stretch of the input between them. */
typedef struct {
  uint64_t width, stretches, probes;
} Cover;

static uint64_t greater(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* How many times to check the outputs of some calls. Large outputs are slow, and get fewer. */
static uint64_t affordable(const Race *race, int calls, uint64_t fewest, uint64_t most) {
  return lesser(greater(OUTPUTS_TO_CHECK / race->output->shape.count / calls, fewest), most);
}

static Cover cover_with(const Race *race, uint64_t places) {
  const uint64_t width = greater(race->task.problem.n / places, 1);
  const uint64_t stretches = groups_of(width, race->task.problem.n);
  return (Cover){width, stretches, stretches};
}

static Cover single_cover(const Race *race) {
  return cover_with(race, affordable(race, 1, FEWEST_SINGLE_PLACES, MOST_SINGLE_PLACES));
}

/* One call can test several winners, if they are so far apart that each has an output to itself. */
static Cover winner_cover(const Race *race) {
  const cb_problem *problem = &race->task.problem;
  Cover cover = cover_with(race, WINNER_PLACES);
  const uint64_t apart = 1 + groups_of(cover.width, problem->n / race->output->shape.count);
  cover.probes = lesser(cover.stretches, greater(apart, groups_of(MAX_EDITS, cover.stretches)));
  return cover;
}

int probe_count(const Race *race) {
  const uint64_t winners = race->task.problem.op == CB_SUM ? 0 : winner_cover(race).probes;
  return ENDS + (int)(single_cover(race).probes + winners);
}

Edits probe_edits(const Race *race, int probe) {
  if (probe < ENDS) return (Edits){1, .width = 1, .first = probe ? race->task.problem.n - 1 : 0};
  probe -= ENDS;
  const Cover singles = single_cover(race);
  const bool is_single = (uint64_t)probe < singles.probes;
  const Cover cover = is_single ? singles : winner_cover(race);
  const uint64_t first = probe - (is_single ? 0 : singles.probes);
  return (Edits){(int)groups_of(cover.probes, cover.stretches - first), cover.width, first,
                 cover.probes};
}

int checked_batch_count(const Race *race) {
  return (int)affordable(race, calls_per_sample(race), 1, MOST_CHECKED_BATCHES);
}

Edits sample_edits(const Race *race) {
  const uint64_t n = race->task.problem.n;
  const uint64_t width = groups_of(SAMPLE_PLACES, n);
  return (Edits){(int)groups_of(width, n), width, .stride = 1};
}
