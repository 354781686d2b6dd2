#include "cli/run/sweep.h"

#include "base/append.h"
#include "base/interrupt.h"
#include "device/timing.h"
#include "measure/stats.h"

#include <math.h>

/* Every entrant holds scratch memory, and a race's rows wait for its end, so races stay small. */
enum { MAX_HEAT = 32 };

/* Up to MAX_HEAT cases of one setup on one open device, with their rows. */
typedef struct {
  Sweep *sweep;
  Device *device;
  const Profile *profile;
  const Run *run;
  Race setup;
  int count;
  Case cases[MAX_HEAT];
  Tuned tuned[MAX_HEAT];
  RunRow rows[MAX_HEAT];
  bool finished[MAX_HEAT];
} Heat;

/* A case takes a fixed time plus a time for each byte; on a GPU they are equal near 200 MB. */
static double work_of(const cb_problem *problem, bool on_cpu) {
  const double bytes = (double)problem->n * (double)cb_dtype_size(problem->dtype) * problem->steps;
  return 1 + (fmin(bytes, 1e11) / (on_cpu ? 1e7 : 2e8));
}

static void note_left_out(Census *census, const cb_problem *problem) {
  if (census->left_out++) return;
  char reason[REASON_SIZE] = "no strategy of this device does it";
  is_impossible(problem, reason);
  describe_problem(problem, census->why_left_out, sizeof census->why_left_out);
  APPEND(census->why_left_out, ": %s", reason);
}

Census take_census(const Sweep *sweep, bool on_cpu) {
  Census census = {0};
  for (const Run *run = sweep->runs; run < sweep->runs + sweep->run_count; run++) {
    for (int i = 0; i < setup_count(run) && census.cases + census.left_out <= MAX_CASES; i++) {
      const cb_problem problem = setup_at(run, i).problem;
      CaseWalk walk = {.run = run, .problem = &problem, .on_cpu = on_cpu};
      const int before = census.cases;
      for (Case next; census.cases <= MAX_CASES && next_case(&walk, &next); census.cases++) {
        census.work += next.refusal[0] ? 0 : work_of(&problem, on_cpu);
        census.last_problem = problem;
      }
      if (census.cases == before && !is_artefact_of_all(run, &problem))
        note_left_out(&census, &problem);
    }
  }
  return census;
}

static bool is_on_cpu(const Heat *heat) { return device_info(heat->device)->index == DEVICE_CPU; }

/* Names the row as the user asked for it, whatever a profile made of the entrant. */
static void identify(const Heat *heat, const Case *one, RunRow *row) {
  row->strategy = one->strategy;
  row->problem.block = one->entrant.block;
  row->problem.grid = one->entrant.grid;
  row->input = heat->run->flags.input;
  row->origin.label = heat->run->label;
}

static RunRow unraced_row(const Heat *heat, const Case *one) {
  RunRow row = race_blank_row(heat->device, &heat->setup);
  row.status = ROW_SKIPPED;
  APPEND(row.note, "%s", one->refusal);
  identify(heat, one, &row);
  return row;
}

static RunRow raced_row(const Heat *heat, int i, const RunRow *raced) {
  RunRow row = *raced;
  identify(heat, &heat->cases[i], &row);
  const char *tuning = heat->tuned[i].note;
  row.note[0] = 0;
  APPEND(row.note, "%s%s%s", tuning, tuning[0] && raced->note[0] ? "; " : "", raced->note);
  return row;
}

static Status race_once(Heat *heat, Error *error) {
  Entrant entrants[MAX_HEAT];
  int case_of[MAX_HEAT] = {0};
  Race race = heat->setup;
  for (int i = 0; i < heat->count; i++) {
    heat->finished[i] = heat->cases[i].refusal[0] && !heat->tuned[i].note[0];
    if (heat->finished[i]) {
      heat->rows[i] = unraced_row(heat, &heat->cases[i]);
      continue;
    }
    case_of[race.entrant_count] = i;
    entrants[race.entrant_count++] = heat->tuned[i].entrant;
  }
  if (!race.entrant_count) return STATUS_OK;
  race.entrants = entrants;
  RunRow rows[MAX_HEAT];
  bool finished[MAX_HEAT] = {false};
  const Status status = race_run(heat->device, &race, rows, finished, error);
  for (int i = 0; i < race.entrant_count; i++) {
    heat->finished[case_of[i]] = finished[i];
    if (finished[i]) heat->rows[case_of[i]] = raced_row(heat, case_of[i], &rows[i]);
  }
  return status;
}

/* A profile's shape may not fit a size at which it was not tuned. The default then takes over. */
static bool drop_failed_tuning(Heat *heat) {
  bool dropped = false;
  for (int i = 0; i < heat->count; i++) {
    if (!heat->tuned[i].note[0] || heat->rows[i].status != ROW_SKIPPED) continue;
    heat->tuned[i] = (Tuned){.entrant = heat->cases[i].entrant};
    dropped = true;
  }
  return dropped;
}

/* The dump goes first, as a closed pipe ends the process. Its failure does not cost the row. */
static Status write_row(const Sweep *sweep, const RunRow *row, Error *error) {
  const Status dumped =
      sweep->dump && row->status == ROW_OK ? npy_dump_commit(sweep->dump, error) : STATUS_OK;
  TRY(sink_write_run(sweep->sink, row, error));
  return dumped;
}

static Status write_rows(Heat *heat, Error *error) {
  Tally *tally = &heat->sweep->tally;
  for (int i = 0; i < heat->count; i++) {
    const RunRow *row = &heat->rows[i];
    if (!heat->finished[i]) continue;
    TRY(write_row(heat->sweep, row, error));
    if (tally->rows[row->status]++ == 0 && row->status == ROW_SKIPPED)
      APPEND(tally->first_skip, "%s: %s", row->strategy, row->note);
    if (row->status != ROW_WRONG) continue;
    char problem[80];
    describe_problem(&row->problem, problem, sizeof problem);
    print_message("%s is wrong on %s: %s", row->strategy, problem, row->note);
  }
  return STATUS_OK;
}

static Status run_heat(Heat *heat, Error *error) {
  if (interrupted()) return STATUS_INTERRUPTED;
  Progress *progress = &heat->sweep->progress;
  char problem[80];
  describe_problem(&heat->setup.problem, problem, sizeof problem);
  progress_show(progress, "%s", problem);
  Status status = race_once(heat, error);
  if (status == STATUS_OK && drop_failed_tuning(heat)) status = race_once(heat, error);
  progress_clear(progress);
  for (int i = 0; i < heat->count; i++) {
    if (heat->cases[i].refusal[0]) continue;
    const bool ran = heat->finished[i] && heat->rows[i].status != ROW_SKIPPED;
    (ran ? progress_advance : progress_skip)(progress,
                                             work_of(&heat->setup.problem, is_on_cpu(heat)));
  }
  TRY(write_rows(heat, error));
  heat->count = 0;
  return status;
}

static void enter(Heat *heat, const Case *one) {
  Sweep *sweep = heat->sweep;
  const cb_problem *problem = &heat->setup.problem;
  const RunRow key = unraced_row(heat, one);
  if (sink_has_run(sweep->sink, &key)) {
    sweep->tally.resumed++;
    if (!one->refusal[0]) progress_skip(&sweep->progress, work_of(problem, is_on_cpu(heat)));
    return;
  }
  char reason[REASON_SIZE];
  const bool tunable = !heat->run->flags.no_tuning && !is_impossible(problem, reason);
  heat->cases[heat->count] = *one;
  heat->tuned[heat->count++] =
      tunable ? profile_apply(heat->profile, problem, one->strategy, one->entrant)
              : (Tuned){.entrant = one->entrant};
}

static Status run_setup(Heat *heat, int index, Error *error) {
  Sweep *sweep = heat->sweep;
  heat->setup = setup_at(heat->run, index);
  heat->setup.profile = sweep->settings->profile;
  heat->setup.dump = sweep->dump ? npy_dump_write : NULL;
  heat->setup.dump_context = sweep->dump;
  CaseWalk walk = {.run = heat->run, .problem = &heat->setup.problem, .on_cpu = is_on_cpu(heat)};
  for (Case next; next_case(&walk, &next);) {
    enter(heat, &next);
    if (heat->count == MAX_HEAT) TRY(run_heat(heat, error));
  }
  if (heat->count) TRY(run_heat(heat, error));
  return sink_end_race(sweep->sink, error);
}

static Status run_setups(Heat *heat, Error *error) {
  const Sweep *sweep = heat->sweep;
  for (heat->run = sweep->runs; heat->run < sweep->runs + sweep->run_count; heat->run++)
    for (int i = 0; i < setup_count(heat->run); i++) TRY(run_setup(heat, i, error));
  return STATUS_OK;
}

Status sweep_device(Sweep *sweep, int device_index, Error *error) {
  Profile profile = {0};
  Heat heat = {.sweep = sweep, .profile = &profile};
  TRY(sink_select_device(sweep->sink, device_index, error));
  TRY(device_open(device_index, &heat.device, error));
  Error damage;
  if (!sweep->settings->cases.no_tuning &&
      profile_load(device_info(heat.device), &profile, &damage) != STATUS_OK)
    print_message("ignoring a tuning profile: %s. `coopbench tune` replaces it", damage.message);
  const Status status = run_setups(&heat, error);
  device_close(heat.device);
  return status;
}
