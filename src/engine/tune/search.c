/* Two short races shortlist a block size and then a grid for each strategy. The best of many noisy
 * times looks better than it is, so a final race on fresh samples decides, by intervals. */
#include "engine/tune/search.h"

#include "core/clock.h"
#include "core/stats.h"
#include "device/registry.h"
#include "engine/race/race.h"

#include <stdio.h>

enum { SHAPES = 4, SHORTLIST_REPS = 7, FINAL_REPS = 31 };
static const int BLOCKS[SHAPES] = {128, 256, 512, 1024};
static const int BLOCKS_PER_SM[SHAPES] = {1, 2, 4, 8};
static const int CALLS_TO_VERIFY = 24; /* roughly what checking a candidate costs */
static const double TIMEOUT_S = 10;

/* A strategy's best shape so far. */
typedef struct {
  const cb_strategy *strategy;
  int block, grid;
  double us;
} BestShape;

typedef struct {
  Search *search;
  const cb_strategy *automatic;
  int count;
  BestShape best[MAX_TUNED];
  Race *race; /* the latest */
  bool out_of_time;
} Shortlist;

static bool is_on_cpu(const Search *search) {
  return search->sweep->device->info.index == DEVICE_CPU;
}

static void find_strategies(Shortlist *list) {
  const unsigned needed = CB_CAN_SHAPE | CB_REPRODUCIBLE;
  const cb_strategy *const *all = registry_strategies(is_on_cpu(list->search));
  list->automatic = find_strategy(all, "auto");
  for (const cb_strategy *const *next = all; *next; next++) {
    const cb_strategy *strategy = *next;
    char reason[REASON_SIZE];
    if (!strategy_admits(strategy, &list->search->problem, reason)) continue;
    if ((strategy->flags & (needed | CB_ONLY_BY_NAME)) == needed && list->count < MAX_TUNED)
      list->best[list->count++] = (BestShape){.strategy = strategy, .us = INFINITY};
  }
}

static void start_race(Shortlist *list, int reps) {
  const Search *search = list->search;
  /* Emptying a CPU's cache would take far longer than the calls themselves. */
  const Setup setup = {.problem = search->problem,
                       .cache = is_on_cpu(search) ? CACHE_WARM : CACHE_COLD,
                       .budget = {.reps = reps,
                                  .timeout_s = TIMEOUT_S,
                                  .should_stop = search->sweep->listener.should_stop},
                       .seed = 1,
                       .no_baseline = true};
  race_free(list->race);
  list->race = race_new(search->sweep->device, &setup);
}

static const RunRow *row_of(const Shortlist *list, int index) {
  return &list->race->candidates.items[index].row;
}

static Status run_if_time_allows(Shortlist *list, Error *error) {
  Search *search = list->search;
  const int count = (int)list->race->candidates.count;
  const int calls = count * (list->race->setup.budget.reps + CALLS_TO_VERIFY);
  const double start_s = now_s();
  list->out_of_time |= start_s + (calls * search->call_s) > search->deadline_s;
  if (list->out_of_time) return STATUS_OK;
  TRY(race_run(list->race, error));
  search->call_s = (now_s() - start_s) / calls;
  for (int i = 0; i < count; i++) {
    const RunRow *row = row_of(list, i);
    if (row->status == ROW_WRONG)
      return fail(error, STATUS_WRONG, "%s is wrong with block %d and grid %d: %s", row->strategy,
                  row->problem.block, row->problem.grid, row->note);
  }
  return STATUS_OK;
}

static double median_us(const RunRow *row) {
  return row->status == ROW_OK ? row->time.median : INFINITY;
}

static Status race_shapes(Shortlist *list, bool vary_grid, Error *error) {
  const int sm_count = list->search->sweep->device->info.limits.sm_count;
  start_race(list, SHORTLIST_REPS);
  for (int i = 0; i < SHAPES * list->count; i++) {
    const BestShape *best = &list->best[i / SHAPES];
    race_enter(list->race, best->strategy, vary_grid ? best->block : BLOCKS[i % SHAPES],
               vary_grid ? sm_count * BLOCKS_PER_SM[i % SHAPES] : 0);
  }
  TRY(run_if_time_allows(list, error));
  for (int i = 0; i < SHAPES * list->count && !list->out_of_time; i++) {
    BestShape *best = &list->best[i / SHAPES];
    const RunRow *row = row_of(list, i);
    if (median_us(row) < best->us)
      *best = (BestShape){best->strategy, row->problem.block, row->problem.grid, median_us(row)};
  }
  return STATUS_OK;
}

/* Each strategy's default and then its best shape, and last `auto`. */
static Status race_final(Shortlist *list, Error *error) {
  start_race(list, FINAL_REPS);
  for (const BestShape *best = list->best; best < list->best + list->count; best++) {
    race_enter(list->race, best->strategy, 0, 0);
    race_enter(list->race, best->strategy, best->block, best->grid);
  }
  race_enter(list->race, list->automatic, 0, 0);
  return run_if_time_allows(list, error);
}

/* `usual` is what runs without a profile. */
static bool beats(const RunRow *challenger, const RunRow *usual) {
  return challenger->status == ROW_OK &&
         (usual->status != ROW_OK || clearly_faster(&challenger->time, &usual->time));
}

static void keep(const RunRow *winner, const RunRow *usual, TuningRule rule, Gains *gains) {
  snprintf(rule.strategy, sizeof rule.strategy, "%s", winner->strategy);
  rule.block = winner->problem.block;
  rule.grid = winner->problem.grid;
  gains->speedups[gains->count] = usual->time.median / winner->time.median;
  gains->rules[gains->count++] = rule;
}

static void decide(const Shortlist *list, Gains *gains) {
  const Coverage covers = list->search->covers;
  const RunRow *fastest = row_of(list, 0);
  for (int i = 0; i < list->count; i++) {
    const RunRow *plain = row_of(list, 2 * i);
    const RunRow *shaped = row_of(list, (2 * i) + 1);
    const bool same_launch = shaped->block == plain->block && shaped->grid == plain->grid;
    const RunRow *winner = !same_launch && beats(shaped, plain) ? shaped : plain;
    if (winner == shaped) keep(shaped, plain, (TuningRule){.covers = covers}, gains);
    if (median_us(winner) < median_us(fastest)) fastest = winner;
  }
  const RunRow *automatic = row_of(list, 2 * list->count);
  if (beats(fastest, automatic))
    keep(fastest, automatic, (TuningRule){.pick = true, .covers = covers}, gains);
  gains->complete = fastest->status == ROW_OK;
}

static Status race_thrice(Shortlist *list, Gains *gains, Error *error) {
  TRY(race_shapes(list, false, error));
  TRY(race_shapes(list, true, error));
  TRY(race_final(list, error));
  if (!list->out_of_time) decide(list, gains);
  return STATUS_OK;
}

Status search_problem(Search *search, Gains *gains, Error *error) {
  *gains = (Gains){0};
  Shortlist list = {.search = search};
  find_strategies(&list);
  const Status status = list.count ? race_thrice(&list, gains, error) : STATUS_OK;
  race_free(list.race);
  return status;
}
