/* Two short races shortlist a block size and then a grid for each strategy. The best of many noisy
 * times flatters, so a final race on fresh samples decides, by intervals. */
#include "tune/search.h"

#include "base/append.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "device/registry.h"
#include "measure/stats.h"

#include <math.h>

enum {
  VARIANTS = 4,
  MAX_ENTRANTS = VARIANTS * MAX_CANDIDATES,
  SHORTLIST_REPS = 7,
  FINAL_REPS = 31
};
static const int BLOCKS[VARIANTS] = {128, 256, 512, 1024};
static const int BLOCKS_PER_SM[VARIANTS] = {1, 2, 4, 8};
static const int CALLS_TO_VERIFY = 8; /* roughly what checking an entrant costs */
static const double TIMEOUT_S = 10;

typedef struct {
  Search *search;
  const cb_problem *problem;
  const cb_strategy *automatic; /* `auto`, where the device has it */
  int candidate_count;
  Entrant best[MAX_CANDIDATES]; /* each candidate's best shape so far */
  double best_us[MAX_CANDIDATES];
  bool out_of_time;
  int count; /* of the present race */
  Entrant entrants[MAX_ENTRANTS];
  RunRow rows[MAX_ENTRANTS];
} Trial;

static void find_candidates(Trial *trial) {
  const bool on_cpu = device_info(trial->search->device)->index == DEVICE_CPU;
  const unsigned needed = CB_CAN_SHAPE | CB_REPRODUCIBLE;
  for (const cb_strategy *const *next = registry_strategies(on_cpu); *next; next++) {
    const cb_strategy *strategy = *next;
    char reason[200];
    if (!strategy_admits(strategy, trial->problem, reason, sizeof reason)) continue;
    if (same_name(strategy->name, "auto")) {
      trial->automatic = strategy;
    } else if ((strategy->flags & needed) == needed && trial->candidate_count < MAX_CANDIDATES) {
      trial->best_us[trial->candidate_count] = INFINITY;
      trial->best[trial->candidate_count++] = (Entrant){.strategy = strategy};
    }
  }
}

static Status race_entrants(Trial *trial, int reps, Error *error) {
  if (interrupted()) return STATUS_INTERRUPTED;
  Search *search = trial->search;
  const double start_s = now_s();
  const int calls = trial->count * (reps + CALLS_TO_VERIFY);
  trial->out_of_time |= start_s + (calls * search->call_s) > search->deadline_s;
  if (trial->out_of_time) return STATUS_OK;
  /* Emptying a CPU's cache would take far longer than the calls themselves. */
  const bool on_cpu = device_info(search->device)->index == DEVICE_CPU;
  const Race race = {.problem = *trial->problem,
                     .cache = on_cpu ? CACHE_WARM : CACHE_COLD,
                     .entrants = trial->entrants,
                     .entrant_count = trial->count,
                     .reps = reps,
                     .time_limit_s = TIMEOUT_S,
                     .timeout_s = TIMEOUT_S,
                     .seed = 1};
  bool finished[MAX_ENTRANTS] = {false};
  TRY(race_run(search->device, &race, trial->rows, finished, error));
  search->call_s = (now_s() - start_s) / calls;
  for (int i = 0; i < trial->count; i++) {
    const Entrant *entrant = &trial->entrants[i];
    if (trial->rows[i].status == ROW_WRONG)
      return fail(error, STATUS_WRONG, "%s is wrong with block %d and grid %d: %s",
                  entrant->strategy->name, entrant->block, entrant->grid, trial->rows[i].note);
  }
  return STATUS_OK;
}

static double median_us(const RunRow *row) {
  return row->status == ROW_OK ? row->time.median : INFINITY;
}

static Status shortlist(Trial *trial, bool vary_grid, Error *error) {
  const int sm_count = device_info(trial->search->device)->limits.sm_count;
  trial->count = VARIANTS * trial->candidate_count;
  for (int i = 0; i < trial->count; i++) {
    trial->entrants[i] = trial->best[i / VARIANTS];
    if (vary_grid)
      trial->entrants[i].grid = sm_count * BLOCKS_PER_SM[i % VARIANTS];
    else
      trial->entrants[i].block = BLOCKS[i % VARIANTS];
  }
  TRY(race_entrants(trial, SHORTLIST_REPS, error));
  for (int i = 0; i < trial->count && !trial->out_of_time; i++) {
    if (median_us(&trial->rows[i]) >= trial->best_us[i / VARIANTS]) continue;
    trial->best_us[i / VARIANTS] = median_us(&trial->rows[i]);
    trial->best[i / VARIANTS] = trial->entrants[i];
  }
  return STATUS_OK;
}

/* Each candidate's default and then its best shape, and last `auto`. */
static Status race_final(Trial *trial, Error *error) {
  trial->count = 0;
  for (int i = 0; i < trial->candidate_count; i++) {
    trial->entrants[trial->count++] = (Entrant){.strategy = trial->best[i].strategy};
    trial->entrants[trial->count++] = trial->best[i];
  }
  if (trial->automatic) trial->entrants[trial->count++] = (Entrant){.strategy = trial->automatic};
  return race_entrants(trial, FINAL_REPS, error);
}

static bool beats(const RunRow *challenger, const RunRow *holder) {
  return challenger->status == ROW_OK &&
         (holder->status != ROW_OK || clearly_faster(&challenger->time, &holder->time));
}

static void keep(const Trial *trial, int winner, const RunRow *holder, Rule rule,
                 Findings *findings) {
  const Entrant *entrant = &trial->entrants[winner];
  APPEND(rule.strategy, "%s", entrant->strategy->name);
  rule.block = entrant->block;
  rule.grid = entrant->grid;
  findings->speedups[findings->count] =
      holder->status == ROW_OK ? median_us(holder) / median_us(&trial->rows[winner]) : NAN;
  findings->rules[findings->count++] = rule;
}

static void decide(const Trial *trial, Cell cell, Findings *findings) {
  const RunRow *rows = trial->rows;
  int fastest = 0;
  int plain = 0;
  for (; plain < 2 * trial->candidate_count; plain += 2) {
    const RunRow *shaped = &rows[plain + 1];
    const bool same_launch = shaped->block == rows[plain].block && shaped->grid == rows[plain].grid;
    const int winner = plain + (!same_launch && beats(shaped, &rows[plain]));
    if (winner != plain) keep(trial, winner, &rows[plain], (Rule){.cell = cell}, findings);
    if (median_us(&rows[winner]) < median_us(&rows[fastest])) fastest = winner;
  }
  static const RunRow absent = {.status = ROW_SKIPPED};
  const RunRow *automatic = trial->automatic ? &rows[plain] : &absent;
  if (beats(&rows[fastest], automatic))
    keep(trial, fastest, automatic, (Rule){.pick = true, .cell = cell}, findings);
  findings->complete = rows[fastest].status == ROW_OK;
}

Status search_problem(Search *search, const cb_problem *problem, Cell cell, Findings *findings,
                      Error *error) {
  *findings = (Findings){0};
  Trial trial = {.search = search, .problem = problem};
  find_candidates(&trial);
  if (!trial.candidate_count) return STATUS_OK;
  TRY(shortlist(&trial, false, error));
  TRY(shortlist(&trial, true, error));
  TRY(race_final(&trial, error));
  if (!trial.out_of_time) decide(&trial, cell, findings);
  return STATUS_OK;
}
