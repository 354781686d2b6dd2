/* `coopbench sync`: what each way of synchronising costs. */
#include "cli/console.h"
#include "cli/devices.h"
#include "core/stats.h"
#include "engine/sync/sync.h"

#include <stdio.h>

enum { MAX_BLOCKS_PER_SM = 64 };

typedef struct {
  SyncCases cases;
  List devices;
  bool list;
  OutputFlags output;
} Settings;

static Settings settings;

static const char *mechanism_names[CB_MAX_MECHANISMS];
static Choices mechanism_choices = {.what = "mechanism", .names = mechanism_names};

/* Help and completion read the choices before any code of this command runs. */
__attribute__((constructor)) static void name_mechanisms(void) {
  for (const cb_mechanism *mechanism = cb_mechanisms; mechanism->name; mechanism++)
    mechanism_names[mechanism_choices.count++] = mechanism->name;
}

// clang-format off
static const Option options[] = {
    {"mechanism", 'm', NAMES(mechanism_choices), FIELD(Settings, cases.mechanisms), .preset = "all",
     .help = "the ways of synchronising", .topic = "What to measure"},
    {"block", VALUE("LIST", read_blocks), FIELD(Settings, cases.blocks), .preset = "64,256,1024",
     .help = "threads in a block"},
    {"blocks-per-sm", NUMBERS(1, MAX_BLOCKS_PER_SM), FIELD(Settings, cases.blocks_per_sm),
     .help = "blocks on each SM (multiprocessor); without it, those of 1, 4 and 8 that fit"},
    DEVICE_OPTION(Settings, devices),
    {"list", SWITCH, FIELD(Settings, list),
     .help = "describe the mechanisms and measure nothing"},
    {"reps", COUNT(1, MAX_SAMPLES), FIELD(Settings, cases.budget.reps),
     .help = "samples of each case; by default, until the median is known to 0.5%",
     .topic = "Timing and checking"},
    {"time-limit", SECONDS, FIELD(Settings, cases.budget.time_limit_s), .preset = "0.1",
     .help = "stop sampling a case after this long"},
    {"timeout", SECONDS, FIELD(Settings, cases.budget.timeout_s), .preset = "60",
     .help = "report a call that takes longer as hung"},
    {"remove-barrier", SWITCH, FIELD(Settings, cases.remove_barrier),
     .help = "leave each barrier out, to see the check fail: rows are wrong, with no times"},
    OUTPUT_OPTIONS(Settings, output),
    {0}};
// clang-format on

static const Example examples[] = {
    {"coopbench sync", "Measure every mechanism at the usual shapes."},
    {"coopbench sync -m grid,software,launch --block 256 --blocks-per-sm 1..8",
     "Compare barriers across the grid with a kernel boundary."},
    {"coopbench sync -m multi-grid --device 0,0", "Join two half-size grids on one GPU."},
    {"coopbench sync -m block --remove-barrier", "See the data go stale without __syncthreads()."},
    {"coopbench sync --device cpu", "Measure OpenMP's barrier and fork/join."},
    {0}};

static Status list_mechanisms(const List *chosen) {
  for (int i = 0; i < chosen->count; i++) {
    const cb_mechanism *mechanism = &cb_mechanisms[chosen->items[i]];
    printf("%-20s%-12s%s\n", mechanism->name, mechanism->scope, mechanism->summary);
  }
  return STATUS_OK;
}

static Status run_sync(Arguments arguments, Error *error) {
  (void)arguments;
  SyncCases *cases = &settings.cases;
  if (settings.list && settings.output.sink.path)
    return fail(error, STATUS_USAGE, "--list measures nothing, so it has no rows for -o");
  /* The timed rows in the file would pass for these, so no proof would run. */
  if (cases->remove_barrier && settings.output.sink.resume)
    return fail(error, STATUS_USAGE,
                "--remove-barrier cannot be resumed: its rows name the same cases as timed ones");
  if (settings.list) return list_mechanisms(&cases->mechanisms);
  cases->label = settings.output.label;
  TRY(resolve_devices(&settings.devices, &cases->devices, error));
  TRY(check_sync_cases(cases, error));

  Console console;
  console_start(&console, &settings.output, count_sync_cases(cases));
  Status status = console_open_files(&console, SCHEMA_SYNC, &cases->devices, error);
  if (status == STATUS_OK)
    status = sweep_devices(&console.sweep, &cases->devices, measure_sync, cases, error);
  status = console_finish(&console, status, error);
  if (status != STATUS_WRONG) return status;
  const int wrong = console.sweep.rows[ROW_WRONG];
  return fail(error, status, "%d case%s read stale data%s", wrong, wrong == 1 ? "" : "s",
              cases->remove_barrier ? ", as expected with --remove-barrier" : "");
}

const Command sync_command = {
    .name = "sync",
    .summary = "Measure what each way of synchronising costs",
    .description =
        "Each mechanism is first checked, by passing data that would be stale without it. It is "
        "then timed at two repeat counts, and the difference gives the cost of one "
        "synchronisation in nanoseconds.\n"
        "multi-grid runs one grid for each entry of --device. The CPU device has one shape, a "
        "thread on each core, whatever --block and --blocks-per-sm say.",
    .options = options,
    .examples = examples,
    .settings = &settings,
    .run = run_sync};
