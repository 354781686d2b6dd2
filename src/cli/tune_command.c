/* `coopbench tune`: searches a ladder of problems against the clock, and saves the profile. */
#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/devices.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/run/cases.h"
#include "tune/search.h"

#include <math.h>
#include <stdio.h>

/* Sizes rise eightfold from 2^10: to 2^28 on a GPU, and to 2^22 on the CPU. */
enum { FIRST_SIZE = 1024, RUNG_FACTOR = 8, GPU_RUNGS = 7, CPU_RUNGS = 5 };

/* One dtype stands for each element size. The most used come first, in case time runs out. */
static const cb_dtype DTYPES[] = {CB_F32, CB_F64, CB_F16, CB_U8};
enum { DTYPE_COUNT = sizeof DTYPES / sizeof *DTYPES };

/* The rest is for a race that overruns its estimate, and for saving. */
static const double SHARE_FOR_SEARCH = 0.93;

typedef struct {
  List devices;
  double time_limit_s;
  bool quiet;
} TuneSettings;

typedef struct {
  Search search;
  Profile profile;
  Progress progress;
  int rungs, searched, kept;
  double call_s[GPU_RUNGS]; /* as last seen on each rung */
} Tuning;

/* Neighbouring cells meet at 3n, near the geometric middle of their rungs. */
static Cell cell_around(const cb_problem *problem, int rung, int rungs) {
  return (Cell){.scan = problem->algo != CB_REDUCE,
                .element_bytes = (int)cb_dtype_size(problem->dtype),
                .first_n = rung ? (3 * problem->n / RUNG_FACTOR) + 1 : 1,
                .last_n = rung < rungs - 1 ? 3 * problem->n : UINT64_MAX};
}

static void print_findings(const char *problem, const Findings *findings) {
  for (int i = 0; i < findings->count; i++) {
    const Rule *rule = &findings->rules[i];
    printf("%s: %s%s", problem, rule->pick ? "auto picks " : "", rule->strategy);
    if (rule->block) printf(", block %d", rule->block);
    if (rule->grid) printf(", grid %d", rule->grid);
    if (!isnan(findings->speedups[i])) printf(": %.2fx the default", findings->speedups[i]);
    putchar('\n');
  }
}

/* The progress follows whichever is further on: the problems or the clock. */
static void show_progress(Tuning *tuning, int index, const char *problem) {
  Progress *progress = &tuning->progress;
  const double time_share =
      (now_s() - progress->started_s) / (tuning->search.deadline_s - progress->started_s);
  progress_advance(progress, fmax(index, time_share * progress->total) - progress->done);
  progress_show(progress, "tuning %s", problem);
}

static Status tune_problem(Tuning *tuning, int index, Error *error) {
  const int rung = index / 2 % tuning->rungs;
  const cb_problem problem = {.algo = index % 2 ? CB_INCLUSIVE_SCAN : CB_REDUCE,
                              .dtype = DTYPES[index / 2 / tuning->rungs],
                              .n = FIRST_SIZE * (uint64_t)pow(RUNG_FACTOR, rung),
                              .segments = 1,
                              .steps = 1};
  char name[80];
  describe_problem(&problem, name, sizeof name);
  show_progress(tuning, index, name);

  double *call_s = &tuning->call_s[rung];
  tuning->search.call_s = *call_s > 0 || !rung ? *call_s : RUNG_FACTOR * call_s[-1];
  const Cell cell = cell_around(&problem, rung, tuning->rungs);
  Findings findings;
  const Status status = search_problem(&tuning->search, &problem, cell, &findings, error);
  *call_s = tuning->search.call_s;
  progress_clear(&tuning->progress);
  if (status != STATUS_OK || !findings.complete) return status;
  profile_replace(&tuning->profile, cell, findings.rules, findings.count);
  print_findings(name, &findings);
  tuning->searched++;
  tuning->kept += findings.count;
  return STATUS_OK;
}

static Status tune_open_device(Device *device, double deadline_s, bool quiet, Error *error) {
  const DeviceInfo *info = device_info(device);
  Tuning tuning = {.search = {.device = device, .deadline_s = deadline_s},
                   .rungs = info->index == DEVICE_CPU ? CPU_RUNGS : GPU_RUNGS};
  Error damage;
  if (profile_load(info, &tuning.profile, &damage) != STATUS_OK)
    print_message("ignoring a tuning profile, which the search will replace: %s", damage.message);
  TRY(profile_check_writable(&tuning.profile, error));

  const int problems = 2 * tuning.rungs * DTYPE_COUNT;
  tuning.progress = progress_start(problems, quiet);
  Status status = STATUS_OK;
  for (int i = 0; i < problems && status == STATUS_OK; i++)
    status = tune_problem(&tuning, i, error);
  if (status == STATUS_INTERRUPTED) fail(error, status, "interrupted");
  if (status == STATUS_OK && !tuning.searched)
    status = fail(error, STATUS_DEVICE, "nothing could be tuned in the time: raise --time-limit");
  if (!tuning.searched) return status;
  TRY(profile_save(&tuning.profile, error));
  printf("%s: searched %d of %d problems and kept %d choices, in %s/%s\n", info->origin.device,
         tuning.searched, problems, tuning.kept, tuning.profile.folder, tuning.profile.name);
  return status;
}

static Status tune(void *untyped, Operands operands, Error *error) {
  (void)operands;
  const TuneSettings *settings = untyped;
  const double start_s = now_s();
  List devices;
  TRY(resolve_distinct_devices(&settings->devices, &devices, error));
  catch_interrupts();
  for (int i = 0; i < devices.count; i++) {
    const double deadline_s = (i ? now_s() : start_s) + (SHARE_FOR_SEARCH * settings->time_limit_s);
    Device *device = NULL;
    TRY(device_open((int)devices.items[i], &device, error));
    const Status status = tune_open_device(device, deadline_s, settings->quiet, error);
    device_close(device);
    TRY(status);
  }
  return STATUS_OK;
}

static const Option options[] = {DEVICE_OPTION(TuneSettings, devices),
                                 {.name = "time-limit",
                                  .value = "SECONDS",
                                  .preset = "120",
                                  .read = read_seconds,
                                  .help = "the longest that the search may take on one device",
                                  FIELD(TuneSettings, time_limit_s)},
                                 QUIET_OPTION(TuneSettings, quiet),
                                 {0}};

static const Example examples[] = {
    {"coopbench tune", "Tune GPU 0. Later runs on that model use the profile."},
    {"coopbench tune -d 1 --time-limit 30", "Tune the most used types on GPU 1, in half a minute."},
    {0}};

const Command tune_command = {
    .name = "tune",
    .summary = "Search launch shapes for this GPU and save them",
    .description = "A choice is kept only where it clearly beats the built-in default. The profile "
                   "goes to the coopbench folder of XDG_CACHE_HOME, or of ~/.cache. A row's note "
                   "says when a profile shaped it, and run --no-tuning ignores profiles.",
    .options = options,
    .examples = examples,
    .settings_size = sizeof(TuneSettings),
    .run = tune,
};
