#include "engine/tune/tune.h"

#include "core/clock.h"
#include "core/problem.h"

#include <stdio.h>

/* Sizes rise eightfold from 2^10: to 2^28 on a GPU, and to 2^22 on the CPU. */
enum { FIRST_SIZE = 1024, RUNG_FACTOR = 8, GPU_RUNGS = 7, CPU_RUNGS = 5 };

/* One dtype stands for each element size. The most used come first, in case time runs out. */
static const cb_dtype DTYPES[] = {CB_F32, CB_F64, CB_F16, CB_U8};
static const cb_algo ALGOS[] = {CB_REDUCE, CB_INCLUSIVE_SCAN};
enum { DTYPE_COUNT = sizeof DTYPES / sizeof *DTYPES, ALGO_COUNT = sizeof ALGOS / sizeof *ALGOS };

/* The rest is for a race that overruns its estimate, and for saving. */
static const double SHARE_FOR_SEARCH = 0.93;

typedef struct {
  Sweep *sweep;
  const Tuning *tuning;
  Tuned tuned;
  int rungs;
  double call_s[GPU_RUNGS]; /* as last seen on each rung */
} Ladder;

/* Shapes that win beside other work would go on shaping every later run on an idle GPU. */
static Status check_alone(Ladder *ladder, Error *error) {
  const Sharing sharing = device_sharing(ladder->sweep->device);
  if (sharing == SHARING_NONE || sharing == SHARING_MIG || ladder->tuning->allow_shared)
    return STATUS_OK;
  ladder->tuned.searched = 0;
  return fail(error, STATUS_DEVICE,
              "%s, so no profile is saved: its choices might not hold on an idle GPU. Tune when "
              "the GPU is free, or add --force",
              describe_sharing(sharing));
}

static Search search_at(const Ladder *ladder, int index) {
  const int rung = index / ALGO_COUNT % ladder->rungs;
  const cb_problem problem = {.algo = ALGOS[index % ALGO_COUNT],
                              .dtype = DTYPES[index / ALGO_COUNT / ladder->rungs],
                              .n = FIRST_SIZE * (uint64_t)pow(RUNG_FACTOR, rung),
                              .segments = 1,
                              .steps = 1};
  /* Neighbouring rungs meet at 3n, near their geometric middle. */
  const uint64_t first_n = rung ? (3 * problem.n / RUNG_FACTOR) + 1 : 1;
  const uint64_t last_n = rung < ladder->rungs - 1 ? 3 * problem.n : UINT64_MAX;
  const double *call_s = &ladder->call_s[rung];
  const Tuning *tuning = ladder->tuning;
  return (Search){.sweep = ladder->sweep,
                  .problem = problem,
                  .covers = coverage_of(&problem, first_n, last_n),
                  .deadline_s = tuning->started_s + (SHARE_FOR_SEARCH * tuning->time_limit_s),
                  .call_s = *call_s > 0 || !rung ? *call_s : RUNG_FACTOR * call_s[-1]};
}

static Status tune_problem(Ladder *ladder, int index, Error *error) {
  Sweep *sweep = ladder->sweep;
  const Tuning *tuning = ladder->tuning;
  Tuned *tuned = &ladder->tuned;
  Search search = search_at(ladder, index);
  /* The progress follows whichever is further on: the problems or the clock. */
  const double time_share = (now_s() - tuning->started_s) / (search.deadline_s - tuning->started_s);
  sweep->work_due = tuned->problems;
  sweep->work_done = fmax(index, time_share * tuned->problems);
  char doing[sizeof(ProblemName) + 8];
  snprintf(doing, sizeof doing, "tuning %s", name_problem(&search.problem).text);
  TRY(sweep_announce(sweep, doing, error));

  Gains gains;
  TRY(search_problem(&search, &gains, error));
  ladder->call_s[index / ALGO_COUNT % ladder->rungs] = search.call_s;
  TRY(check_alone(ladder, error));
  if (!gains.complete) return STATUS_OK;
  profile_replace(&tuned->profile, search.covers, gains.rules, gains.count);
  tuning->searched(sweep->listener.context, &search.problem, &gains);
  tuned->searched++;
  tuned->kept += gains.count;
  return STATUS_OK;
}

Status measure_tuning(Sweep *sweep, void *what, Error *error) {
  Tuning *tuning = what;
  const DeviceInfo *info = &sweep->device->info;
  Ladder ladder = {sweep, tuning, .rungs = info->index == DEVICE_CPU ? CPU_RUNGS : GPU_RUNGS};
  Tuned *tuned = &ladder.tuned;
  tuned->problems = ALGO_COUNT * ladder.rungs * DTYPE_COUNT;
  TRY(check_alone(&ladder, error));
  Error damage;
  if (profile_load(info, &tuned->profile, &damage) != STATUS_OK)
    sweep_warn(sweep, "ignoring a tuning profile, which the search will replace: %s",
               damage.message);
  TRY(profile_check_writable(&tuned->profile, error));

  Status status = STATUS_OK;
  for (int i = 0; i < tuned->problems && status == STATUS_OK; i++)
    status = tune_problem(&ladder, i, error);
  tuning->started_s = now_s();
  if (status == STATUS_OK && !tuned->searched)
    return fail(error, STATUS_DEVICE, "nothing could be tuned in the time: raise --time-limit");
  if (!tuned->searched) return status;
  TRY(profile_save(&tuned->profile, error));
  tuning->saved(sweep->listener.context, info, tuned);
  return status;
}
