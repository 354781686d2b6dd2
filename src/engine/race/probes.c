#include "engine/race/probes.h"

#include "engine/race/stages.h"

/* The first probes edit one place each, which is the least that a kept answer could notice. The two
 * ends come before those, because a head or a tail often has code of its own. */
enum { ENDS = 2, FEWEST_SINGLE_PLACES = 1, MOST_SINGLE_PLACES = 32 };

/* Every element shows in a sum, but a min or max shows only its winner, so it gets more probes.
 * Ignoring one element in 16 escapes this many winners, one in each stretch of the input, with a
 * probability below exp(-336 / 16), or 1e-9. */
enum { WINNER_PLACES = 336 };

/* A scan's NaN or bool needs a call for each place, so a large output gets fewer. */
enum { FEWEST_UNBEATABLE_PLACES = 32 };

enum { SAMPLE_PLACES = 3, MOST_CHECKED_BATCHES = 8, OUTPUTS_TO_CHECK = 1 << 26 };

/* An f32 result shows one element among this many. With fewer hands, leaving an element out of a
 * variance could change it as little as leaving it out of the count does. */
enum { HAND_SIZE = 1 << 15, FEWEST_HANDS = 8 };

/* The cost of all the hands grows with the square of a row's length. An output costs as much as
 * three elements, so these limits allow reductions of 2^21 on the host and 2^24 on a GPU. */
static const double DEALT_ON_HOST = 0x1p27, DEALT_ON_GPU = 0x1p33, COST_OF_OUTPUT = 3;

/* Inputs up to these sizes get every variant of the hard sums, and larger ones a share. */
static const double HARD_SUMS_ON_HOST = 0x1p20, HARD_SUMS_ON_GPU = 0x1p27;

/* A plugin's reference goes over the whole input again for each probe and each hand. */
enum { PROBED_BY_PLUGIN = 1 << 26, FEWEST_FOR_PLUGIN = 2 };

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
  /* The operator may be a kind of max, so it gets as many places as one. */
  if (race->task.problem.op == CB_PLUGIN_OP)
    return cover_with(
        race,
        lesser(greater(PROBED_BY_PLUGIN / race->task.problem.n, FEWEST_FOR_PLUGIN), WINNER_PLACES));
  return cover_with(race, affordable(race, 1, FEWEST_SINGLE_PLACES, MOST_SINGLE_PLACES));
}

/* How far apart two elements can lie that share a row. */
static uint64_t row_reach(const Race *race) {
  return race->rows.longest * greater(race->task.problem.stride, 1);
}

/* One call can test several winners, if they are so far apart that each has an output to itself.
 * In a scan a later one can beat an earlier one, unless nothing can: then they need a row each. */
static Cover winner_cover(const Race *race, bool is_unbeatable) {
  const bool scans = race->task.problem.algo != CB_REDUCE;
  const bool needs_row = !scans || is_unbeatable;
  Cover cover = cover_with(race, scans && needs_row
                                     ? affordable(race, 1, FEWEST_UNBEATABLE_PLACES, WINNER_PLACES)
                                     : WINNER_PLACES);
  const uint64_t apart = 1 + groups_of(cover.width, needs_row ? row_reach(race) : 1);
  cover.probes = lesser(cover.stretches, greater(apart, groups_of(MAX_EDITS, cover.stretches)));
  return cover;
}

enum { COVER_SINGLES, COVER_WINNERS, COVER_NANS, COVER_COUNT };

static Cover cover_of(const Race *race, int kind) {
  const cb_problem *problem = &race->task.problem;
  if (kind == COVER_SINGLES) return single_cover(race);
  const bool applies =
      kind == COVER_NANS ? cb_propagates_nan(problem) : cb_op_is_extreme(problem->op);
  return applies ? winner_cover(race, kind == COVER_NANS || problem->dtype == CB_BOOL) : (Cover){0};
}

int probe_count(const Race *race) {
  int count = ENDS;
  for (int kind = 0; kind < COVER_COUNT; kind++) count += (int)cover_of(race, kind).probes;
  return count;
}

Edits probe_edits(const Race *race, int probe) {
  if (probe < ENDS) return (Edits){1, .width = 1, .first = probe ? race->task.problem.n - 1 : 0};
  uint64_t first = probe - ENDS;
  int kind = 0;
  while (first >= cover_of(race, kind).probes) first -= cover_of(race, kind++).probes;
  const Cover cover = cover_of(race, kind);
  return (Edits){(int)groups_of(cover.probes, cover.stretches - first), cover.width, first,
                 cover.probes, .plants_nan = kind == COVER_NANS};
}

uint64_t hand_count(const Race *race) {
  if (cb_output_dtype(&race->task.problem) == CB_F64) return FEWEST_HANDS;
  return greater(groups_of(HAND_SIZE, race->rows.longest), FEWEST_HANDS);
}

uint64_t checked_hand_count(const Race *race) {
  const uint64_t hands = hand_count(race);
  const bool by_plugin = race->task.problem.op == CB_PLUGIN_OP;
  const bool on_host = by_plugin || race->device->info.index == DEVICE_CPU;
  const double outputs = (double)(race->output->shape.count - 1);
  const double cost = (double)hands * ((double)race->task.problem.n + (COST_OF_OUTPUT * outputs));
  if (cost <= (on_host ? DEALT_ON_HOST : DEALT_ON_GPU)) return hands;
  const uint64_t fewest = by_plugin ? FEWEST_FOR_PLUGIN : FEWEST_HANDS;
  return lesser(hands, fewest + race->setup.check_calls);
}

uint64_t hard_sum_turns(const Race *race, Pattern pattern) {
  const cb_problem *problem = &race->task.problem;
  const double size = race->device->info.index == DEVICE_CPU ? HARD_SUMS_ON_HOST : HARD_SUMS_ON_GPU;
  const double turns = (double)groups_of(problem->segments, variant_count(pattern));
  return (uint64_t)ceil(turns * fmin(size / (double)problem->n, 1)) + race->setup.check_calls;
}

int checked_batch_count(const Race *race) {
  return (int)affordable(race, calls_per_sample(race), 1, MOST_CHECKED_BATCHES);
}

Edits sample_edits(const Race *race) {
  const uint64_t n = race->task.problem.n;
  const uint64_t width = groups_of(SAMPLE_PLACES, n);
  return (Edits){(int)groups_of(width, n), width, .stride = 1};
}
