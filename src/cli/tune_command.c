/* `coopbench tune`: searches launch shapes, and says what it kept. */
#include "cli/console.h"
#include "cli/devices.h"
#include "core/clock.h"
#include "core/problem.h"
#include "engine/tune/tune.h"

#include <stdio.h>

typedef struct {
  List devices;
  Tuning tuning;
  OutputFlags output;
} TuneSettings;

static void print_gains(void *console, const cb_problem *problem, const Gains *gains) {
  clear_progress(console);
  for (int i = 0; i < gains->count; i++) {
    const TuningRule *rule = &gains->rules[i];
    printf("%s: %s%s", name_problem(problem).text, rule->pick ? "auto picks " : "", rule->strategy);
    if (rule->block) printf(", block %d", rule->block);
    if (rule->grid) printf(", grid %d", rule->grid);
    if (!isnan(gains->speedups[i])) printf(": %.2fx as fast as the default", gains->speedups[i]);
    putchar('\n');
  }
}

static void print_saved(void *console, const DeviceInfo *device, const Tuned *tuned) {
  clear_progress(console);
  printf("%s: searched %d of %d problems and kept %d choices, in %s\n", device->origin.device,
         tuned->searched, tuned->problems, tuned->kept, tuned->profile.path);
}

static TuneSettings settings = {.tuning = {.searched = print_gains, .saved = print_saved}};

static Status tune(Arguments arguments, Error *error) {
  (void)arguments;
  settings.tuning.started_s = now_s();
  List devices;
  TRY(resolve_devices(&settings.devices, &devices, error));
  Console console;
  console_start(&console, &settings.output, 0);
  const Status status =
      sweep_devices(&console.sweep, &devices, measure_tuning, &settings.tuning, error);
  return console_finish(&console, status, error);
}

// clang-format off
static const Option options[] = {
    DEVICE_OPTION(TuneSettings, devices),
    {"time-limit", SECONDS, FIELD(TuneSettings, tuning.time_limit_s), .preset = "120",
     .help = "the longest that the search may take on one device"},
    {"force", SWITCH, FIELD(TuneSettings, tuning.allow_shared),
     .help = "save a profile even though the GPU is shared with other work"},
    QUIET_OPTION(TuneSettings, output.quiet),
    {0}};
// clang-format on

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
    .settings = &settings,
    .run = tune,
};
