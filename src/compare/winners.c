/* Each side's fastest strategy in every race, and the sizes where that changes. */
#include "compare/comparison.h"
#include "core/stats.h"
#include "core/verdict.h"

/* Adds the race's row and returns its fastest timing, or NULL unless at least two have a time. */
static const Timing *add_best(const Comparison *self, TimingGroup race, Section *section) {
  static ARRAY(Standing) standings; /* both are used again for each race */
  static ARRAY(const Timing *) timed;
  standings.count = timed.count = 0;
  for (const Timing *timing = race.first; timing < race.end; timing++) {
    if (timing->outcome != CASE_TIMED) continue;
    PUSH(timed, timing);
    PUSH(standings, (Standing){.title = candidate_title(self, timing->candidate),
                               .strategy = candidate_name(self, timing->candidate),
                               .picked = interned(&self->picks, timing->picked),
                               .time = timing->time});
  }
  if (timed.count < 2) return NULL;
  const Verdict verdict = judge_race(standings.items, standings.count);
  /* Where noise leaves no verdict the race keeps its row, with the lowest median first. */
  const bool is_void = verdict.kind == VERDICT_UNSURE && verdict.counted < 2;
  size_t fastest = verdict.fastest;
  for (size_t i = 0; i < timed.count && is_void; i++)
    if (timed.items[i]->time.median < timed.items[fastest]->time.median) fastest = i;
  const Timing *best = timed.items[fastest];
  add_cell(section, side_name(self, best->side));
  add_case_cells(self, best, OF_RACE, section);
  add_cell(section, standings.items[fastest].title);
  add_real(section, best->time.median);
  Buffer *tied_with = start_cell(section);
  for (size_t i = 0, ties = 0; i < standings.count; i++)
    if (i != fastest && (is_void ? !clearly_faster(&best->time, &timed.items[i]->time)
                                 : standings.items[i].place == PLACE_LEADING))
      buffer_printf(tied_with, "%s%s", ties++ ? ", " : "", standings.items[i].title);
  return best;
}

/* NULL if the candidate has no time in the race. */
static const Timing *time_of(TimingGroup race, uint32_t candidate) {
  for (const Timing *timing = race.first; timing < race.end; timing++)
    if (timing->candidate == candidate && timing->outcome == CASE_TIMED) return timing;
  return NULL;
}

/* The candidate that leads as the size grows. */
typedef struct {
  const Timing *since;  /* the start of the race in which it took the lead */
  const Timing *latest; /* its time in the last race that it led */
} Leader;

/* Whether the leader never clearly beat `rival`, and so led it only by chance. */
static bool only_tied(const Comparison *self, Leader leader, uint32_t rival) {
  TimingGroup race = {.end = leader.since};
  while (race.end <= leader.latest && next_group(self, same_race_on_side, &race)) {
    const Timing *own = time_of(race, leader.latest->candidate);
    const Timing *other = time_of(race, rival);
    if (own && (!other || clearly_faster(&own->time, &other->time))) return false;
  }
  return true;
}

/* A leader stays until it is clearly beaten, so that noise among tied strategies makes no
 * crossovers. Returns the leader after this race. */
static Leader follow_leader(const Comparison *self, Leader leader, TimingGroup race,
                            const Timing *best, Section *crossovers) {
  const Timing *last = leader.latest;
  const Leader next = {race.first, best};
  if (!last || last->side != best->side || last->setting != best->setting) return next;
  const Timing *now = time_of(race, last->candidate);
  if (!now) return next;
  if (!clearly_faster(&best->time, &now->time)) return (Leader){leader.since, now};
  if (only_tied(self, leader, best->candidate)) return next;
  add_cell(crossovers, side_name(self, best->side));
  add_case_cells(self, best, OF_SETTING, crossovers);
  add_cell(crossovers, candidate_title(self, last->candidate));
  add_count(crossovers, last->n);
  add_cell(crossovers, candidate_title(self, best->candidate));
  add_count(crossovers, best->n);
  return next;
}

void find_winners(Comparison *self) {
  Section *bests = start_section(self, SECTION_BEST, "The fastest in each race");
  add_heading(bests, "side", STYLE_CONTEXT);
  add_case_headings(self, OF_RACE, bests);
  add_heading(bests, "best", STYLE_TEXT);
  add_heading(bests, "median", STYLE_TIME);
  add_heading(bests, "tied_with", STYLE_TEXT);
  Section *crossovers = start_section(self, SECTION_CROSSOVERS, "Sizes where the winner changes");
  add_heading(crossovers, "side", STYLE_CONTEXT);
  add_case_headings(self, OF_SETTING, crossovers);
  add_heading(crossovers, "before", STYLE_TEXT);
  add_heading(crossovers, "up_to_n", STYLE_COUNT);
  add_heading(crossovers, "after", STYLE_TEXT);
  add_heading(crossovers, "from_n", STYLE_COUNT);
  Leader leader = {0};
  for (TimingGroup race = {0}; next_group(self, same_race_on_side, &race);) {
    const Timing *best = add_best(self, race, bests);
    if (best) leader = follow_leader(self, leader, race, best, crossovers);
  }
}
