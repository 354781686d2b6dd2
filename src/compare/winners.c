#include "compare/winners.h"

#include "compare/describe.h"

typedef struct {
  const Timing *first, *end;
  const Timing *left_out; /* or NULL */
} Lineup;

static bool contends(Lineup race, const Timing *timing) {
  return timing->outcome == TIMED && timing != race.left_out;
}

/* NULL if the entrant has no time in the race. */
static const Timing *time_of(Lineup race, uint32_t entrant) {
  for (const Timing *timing = race.first; timing < race.end; timing++)
    if (timing->entrant == entrant && timing->outcome == TIMED) return timing;
  return NULL;
}

/* NULL unless at least two contend. */
static const Timing *fastest(Lineup race) {
  const Timing *best = NULL;
  size_t contenders = 0;
  for (const Timing *timing = race.first; timing < race.end; timing++) {
    if (!contends(race, timing)) continue;
    contenders++;
    if (!best || timing->median < best->median) best = timing;
  }
  return contenders > 1 ? best : NULL;
}

/* `auto` is another strategy under a second name, so it is left out of a race among the others,
 * unless it beats them all: then its pick is not one of them. */
static Lineup line_up(const Dataset *data, const Timing *first, size_t count) {
  Lineup race = {first, first + count, NULL};
  for (const Timing *timing = first; timing < race.end; timing++)
    if (strcmp(entrant_name(data, timing->entrant), "auto") == 0) race.left_out = timing;
  const Timing *best = race.left_out ? fastest(race) : NULL;
  if (!best || beats(race.left_out, best)) race.left_out = NULL;
  return race;
}

static void add_best(const Dataset *data, Lineup race, const Timing *best, Section *section) {
  add_cell(section, side_name(&data->sides, best->side));
  add_race_cells(data, best, section);
  add_entrant_cell(data, best->entrant, section);
  add_real(section, best->median);
  const size_t start = section->cells.size;
  for (const Timing *timing = race.first; timing < race.end; timing++) {
    if (timing == best || !contends(race, timing) || beats(best, timing)) continue;
    if (section->cells.size > start) buffer_add(&section->cells, ", ");
    add_entrant_title(data, timing->entrant, &section->cells);
  }
  add_cell(section, "");
}

/* An entrant's first and latest times as leader. */
typedef struct {
  const Timing *first, *latest;
} Reign;

/* Whether the leader never clearly beat `rival`, and so led only by the luck of a tie. */
static bool only_tied(const Dataset *data, Reign reign, uint32_t rival) {
  const Timing *start = reign.first;
  while (start > data->timings.items && same_race_on_side(start - 1, start)) start--;
  for (size_t count = 0; start <= reign.latest; start += count) {
    count = run_length(data, (size_t)(start - data->timings.items), same_race_on_side);
    const Lineup race = {start, start + count, NULL};
    const Timing *leader = time_of(race, reign.first->entrant);
    const Timing *other = time_of(race, rival);
    if (leader && (!other || beats(leader, other))) return false;
  }
  return true;
}

/* A leader keeps its place until another's interval lies wholly below its own, so that noise among
 * tied strategies makes no crossovers. Returns the reign after this race. */
static Reign follow_leader(const Dataset *data, Reign reign, Lineup race, const Timing *best,
                           Section *section) {
  const Timing *leader = reign.latest;
  const Reign next = {best, best};
  if (!leader || leader->side != best->side || leader->setting != best->setting) return next;
  const Timing *now = time_of(race, leader->entrant);
  if (!now) return next;
  if (!beats(best, now)) return (Reign){reign.first, now};
  if (only_tied(data, reign, best->entrant)) return next;
  add_cell(section, side_name(&data->sides, best->side));
  add_setting_cells(data, best, section);
  add_entrant_cell(data, leader->entrant, section);
  add_count(section, leader->n);
  add_entrant_cell(data, best->entrant, section);
  add_count(section, best->n);
  return next;
}

static void start_sections(const Dataset *data, Section *best, Section *crossovers) {
  best->title = "The fastest in each race";
  add_heading(best, "side", STYLE_CONTEXT);
  add_race_headings(data, best);
  add_heading(best, "best", STYLE_TEXT);
  add_time_heading(best, "median", data->schema, STYLE_TIME);
  add_heading(best, "tied_with", STYLE_TEXT);
  crossovers->title = "Sizes where the winner changes";
  add_heading(crossovers, "side", STYLE_CONTEXT);
  add_setting_headings(data, crossovers);
  add_heading(crossovers, "before", STYLE_TEXT);
  add_heading(crossovers, "up_to_n", STYLE_COUNT);
  add_heading(crossovers, "after", STYLE_TEXT);
  add_heading(crossovers, "from_n", STYLE_COUNT);
}

void find_winners(const Dataset *data, Report *report) {
  Section *sections = report->sections;
  start_sections(data, &sections[SECTION_BEST], &sections[SECTION_CROSSOVERS]);
  Reign reign = {0};
  for (size_t at = 0, count = 0; at < data->timings.count; at += count) {
    count = run_length(data, at, same_race_on_side);
    const Lineup race = line_up(data, &data->timings.items[at], count);
    const Timing *best = fastest(race);
    if (!best) continue;
    add_best(data, race, best, &sections[SECTION_BEST]);
    reign = follow_leader(data, reign, race, best, &sections[SECTION_CROSSOVERS]);
  }
}
