#include "engine/run/run.h"

#include "core/problem.h"
#include "engine/tune/profile.h"

#include <inttypes.h>
#include <stdio.h>

/* Every candidate holds scratch memory, and a race's rows wait for its end, so races stay small. */
enum { MAX_RACED = 32 };

/* The cases of one setup that wait for their race. */
typedef struct {
  Sweep *sweep;
  const Profile *profile;
  const Runs *runs;
  const Run *run;
  Setup setup;
  char grid_name[48]; /* of cg, as HxW; or empty */
  int count;
  Case cases[MAX_RACED];
  const TuningRule *rules[MAX_RACED]; /* what the profile says of each, or NULL */
  RunRow failed[MAX_RACED]; /* the wrong or error row of each from a race that was cut short */
} Pending;

/* A case takes a fixed time plus a time for each byte; on a GPU they are equal near 200 MB. */
static double work_in(const Case *one, const cb_problem *problem, bool on_cpu) {
  const double bytes = (double)problem->n * (double)cb_dtype_size(problem->dtype) * problem->steps;
  return one->refusal[0] ? 0 : 1 + (fmin(bytes, 1e11) / (on_cpu ? 1e7 : 2e8));
}

static void count_setup(const Run *run, const Setup *setup, bool on_cpu, Census *census) {
  const cb_problem *problem = &setup->problem;
  CaseWalk walk = {.run = run, .setup = setup, .on_cpu = on_cpu};
  const int before = census->cases;
  for (Case next; census->cases <= MAX_CASES && next_case(&walk, &next); census->cases++) {
    census->work += work_in(&next, problem, on_cpu);
    census->last_setup = *setup;
  }
  if (census->cases > before || is_artefact_of_all(run, problem) || census->left_out++) return;
  char reason[REASON_SIZE] = "no strategy of this device does it";
  setup_is_valid(setup, reason);
  snprintf(census->why_left_out, sizeof census->why_left_out, "%s: %s", name_problem(problem).text,
           reason);
}

Status take_census(const Runs *runs, const List *devices, Census *census, Error *error) {
  *census = (Census){0};
  for (int device = 0; device < devices->count; device++) {
    census->left_out = 0;
    for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
      for (int i = 0; i < setup_count(run); i++) {
        const Setup setup = setup_at(run, i);
        count_setup(run, &setup, devices->items[device] == DEVICE_CPU, census);
        if (census->cases + census->left_out > MAX_CASES)
          return fail(error, STATUS_USAGE,
                      "the lists multiply to more than %d cases, the most that a sweep holds",
                      MAX_CASES);
      }
    }
  }
  return STATUS_OK;
}

/* Names the row as the user asked for it, whatever a profile made of the case. */
static void name_row(const Pending *pending, const Case *one, RunRow *row) {
  row->strategy = one->name;
  row->problem.block = one->block;
  row->problem.grid = one->grid;
  row->input = pending->run->input;
  row->input2 = pending->setup.inputs[1] ? pending->run->input2 : NULL;
  row->origin.label = pending->run->label;
  if (!*pending->grid_name) return;
  row->shape = pending->grid_name;
  row->axis = NULL;
}

static Race *enter_cases(const Pending *pending) {
  Race *race = race_new(pending->sweep->device, &pending->setup);
  for (int i = 0; i < pending->count; i++) {
    const Case *one = &pending->cases[i];
    const TuningRule *rule = pending->rules[i];
    Candidate *candidate =
        rule ? race_enter(race, rule_strategy(pending->profile, rule), rule->block, rule->grid)
             : race_enter(race, one->strategy, one->block, one->grid);
    if (rule && rule->pick) candidate->row.picked = candidate->row.strategy;
    if (!rule && one->refusal[0]) CONCLUDE(&candidate->row, ROW_SKIPPED, "%s", one->refusal);
    name_row(pending, one, &candidate->row);
    if (pending->failed[i].status != ROW_OK) candidate->row = pending->failed[i];
  }
  return race;
}

/* A profile's shape may not fit a size at which it was not tuned. The default then takes over. */
static bool drop_failed_rules(Pending *pending, const Race *race) {
  bool dropped = false;
  for (int i = 0; i < pending->count; i++) {
    if (!pending->rules[i] || race->candidates.items[i].row.status != ROW_SKIPPED) continue;
    pending->rules[i] = NULL;
    dropped = true;
  }
  return dropped;
}

/* After an exception in one function, the cases that have not failed race again. */
static bool keep_failures(Pending *pending, const Race *race) {
  for (int i = 0; i < pending->count && race->can_restart; i++) {
    const RunRow *row = &race->candidates.items[i].row;
    if (row->status == ROW_WRONG || row->status == ROW_ERROR) pending->failed[i] = *row;
  }
  return race->can_restart;
}

static RunRow row_with_rule(const Pending *pending, const RunRow *raced, const TuningRule *rule) {
  RunRow row = *raced;
  if (!rule) return row;
  row.note[0] = 0;
  note_add(row.note, "%s%s by tuning profile %s", rule->pick ? raced->picked : "shaped",
           rule->pick ? ", picked" : "", pending->profile->name);
  note_add(row.note, "%s", raced->note);
  return row;
}

/* The dump goes first, as a closed pipe ends the process. Its failure does not cost the row. */
static Status deliver(const Pending *pending, const RunRow *row, Error *error) {
  NpyDump *dump = pending->runs->dump;
  const Status dumped = dump && row->status == ROW_OK ? npy_dump_commit(dump, error) : STATUS_OK;
  TRY(sweep_deliver(pending->sweep, row, row->strategy, row->status, row->note, error));
  if (row->status == ROW_WRONG)
    sweep_warn(pending->sweep, "%s is wrong on %s: %s", row->strategy,
               name_problem(&row->problem).text, row->note);
  return dumped;
}

static Status deliver_rows(const Pending *pending, const Race *race, Error *error) {
  Sweep *sweep = pending->sweep;
  for (int i = 0; i < pending->count; i++) {
    const Candidate *candidate = &race->candidates.items[i];
    if (is_live(candidate) && !race->complete) continue;
    const double work =
        work_in(&pending->cases[i], &pending->setup.problem, pending->profile->on_cpu);
    if (candidate->row.status == ROW_SKIPPED)
      sweep->work_due -= work;
    else
      sweep->work_done += work;
    RunRow row = row_with_rule(pending, &candidate->row, pending->rules[i]);
    const char *remark = *pending->grid_name ? NULL : pending->setup.geometry->remark;
    if (remark && is_live(candidate) && row.problem.segments == 1) note_add(row.note, "%s", remark);
    TRY(deliver(pending, &row, error));
    if (pending->runs->explain && is_live(candidate))
      pending->runs->explain(&row, &candidate->explanation, pending->run);
  }
  return STATUS_OK;
}

static Status race_pending(Pending *pending, Error *error) {
  TRY(sweep_announce(pending->sweep, name_problem(&pending->setup.problem).text, error));
  Race *race = NULL;
  Status status = STATUS_OK;
  do {
    race_free(race);
    race = enter_cases(pending);
    status = race_run(race, error);
  } while (keep_failures(pending, race) ||
           (status == STATUS_OK && drop_failed_rules(pending, race)));
  const Status delivered = deliver_rows(pending, race, error);
  race_free(race);
  pending->count = 0;
  return delivered != STATUS_OK ? delivered : status;
}

static void add_case(Pending *pending, const Case *one) {
  const cb_problem *problem = &pending->setup.problem;
  RunRow blank = blank_run_row(pending->sweep->device, &pending->setup);
  name_row(pending, one, &blank);
  if (sweep_resumes(pending->sweep, &blank, work_in(one, problem, pending->profile->on_cpu)))
    return;
  /* A shape that the user gave is never changed, and a profile is for a whole, idle GPU. */
  const bool tunable = !pending->run->no_tuning && !one->block && !one->grid &&
                       !pending->setup.busy && !pending->setup.sms;
  pending->rules[pending->count] = tunable ? find_rule(pending->profile, problem, one->name) : NULL;
  pending->failed[pending->count].status = ROW_OK;
  pending->cases[pending->count++] = *one;
}

/* A grid is one case whether --shape, --input or -n gave it. */
static void name_grid(Pending *pending) {
  const cb_problem *problem = &pending->setup.problem;
  *pending->grid_name = 0;
  if (problem->algo == CB_CG && gives_grid(pending->setup.geometry, problem))
    snprintf(pending->grid_name, sizeof pending->grid_name, "%" PRIu64 "x%" PRIu64,
             problem->n / problem->width, problem->width);
}

static Status race_setup(Pending *pending, int index, Error *error) {
  const Listener *listener = &pending->sweep->listener;
  Setup *setup = &pending->setup;
  *setup = setup_at(pending->run, index);
  name_grid(pending);
  setup->budget.should_stop = listener->should_stop;
  setup->dump = pending->runs->dump ? npy_dump_write : NULL;
  setup->dump_context = pending->runs->dump;
  CaseWalk walk = {pending->run, setup, pending->profile->on_cpu};
  for (Case next; next_case(&walk, &next);) {
    add_case(pending, &next);
    if (pending->count == MAX_RACED) TRY(race_pending(pending, error));
  }
  if (pending->count) TRY(race_pending(pending, error));
  /* The launch modes of a problem are neighbouring setups, and get one verdict. */
  if ((index + 1) % pending->run->lists[SWEPT_LAUNCH].count) return STATUS_OK;
  return listener->end_race(listener->context, error);
}

static bool wants_tuning(const Runs *runs) {
  for (int i = 0; i < runs->count; i++)
    if (!runs->items[i].no_tuning) return true;
  return false;
}

Status measure_runs(Sweep *sweep, void *what, Error *error) {
  const Runs *runs = what;
  Profile profile;
  Error damage;
  if (profile_load(&sweep->device->info, &profile, &damage) != STATUS_OK && wants_tuning(runs))
    sweep_warn(sweep, "ignoring a tuning profile: %s. `coopbench tune` replaces it",
               damage.message);
  Pending pending = {.sweep = sweep, .profile = &profile, .runs = runs};
  for (pending.run = runs->items; pending.run < runs->items + runs->count; pending.run++)
    for (int i = 0; i < setup_count(pending.run); i++) TRY(race_setup(&pending, i, error));
  return STATUS_OK;
}
