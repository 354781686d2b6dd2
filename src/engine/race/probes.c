#include "engine/race/probes.h"

#include "engine/race/stages.h"

/* A min or max shows only its winner. Ignoring one element in 16 escapes this many winners, one in
 * each stretch of the input, with a probability below exp(-336 / 16), or 1e-9. */
enum { EXTREME_PLACES = 336 };

/* Every element shows in a sum, so it needs few. */
enum { FEWEST_SUM_PLACES = 2, MOST_SUM_PLACES = 32 };

enum { SAMPLE_PLACES = 3, MOST_CHECKED_BATCHES = 8, OUTPUTS_TO_CHECK = 1 << 26 };

static uint64_t greater(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* How many times to check the outputs of some calls. Large outputs are slow, and get fewer. */
static uint64_t affordable(const Race *race, int calls, uint64_t fewest, uint64_t most) {
  return lesser(greater(OUTPUTS_TO_CHECK / race->output->shape.count / calls, fewest), most);
}

int checked_batch_count(const Race *race) {
  return (int)affordable(race, calls_per_sample(race), 1, MOST_CHECKED_BATCHES);
}

static uint64_t stretch_width(const Race *race) {
  const cb_problem *problem = &race->task.problem;
  const uint64_t places = problem->op == CB_SUM
                              ? affordable(race, 1, FEWEST_SUM_PLACES, MOST_SUM_PLACES)
                              : EXTREME_PLACES;
  return greater(problem->n / places, 1);
}

/* One call can test several winners, if they are so far apart that each has an output to itself. */
int probe_count(const Race *race) {
  const cb_problem *problem = &race->task.problem;
  const uint64_t width = stretch_width(race);
  const uint64_t stretches = groups_of(width, problem->n);
  if (problem->op == CB_SUM) return (int)stretches;
  const uint64_t apart = 1 + groups_of(width, problem->n / race->output->shape.count);
  return (int)lesser(stretches, greater(apart, groups_of(MAX_EDITS, stretches)));
}

Edits probe_edits(const Race *race, int probe) {
  Edits edits = {.width = stretch_width(race), .first = probe, .stride = probe_count(race)};
  edits.count = (int)groups_of(edits.stride, groups_of(edits.width, race->task.problem.n) - probe);
  return edits;
}

Edits sample_edits(const Race *race) {
  const uint64_t n = race->task.problem.n;
  const uint64_t width = groups_of(SAMPLE_PLACES, n);
  return (Edits){(int)groups_of(width, n), width, .stride = 1};
}
