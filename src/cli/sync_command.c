/* coopbench sync */
#include "base/interrupt.h"
#include "cli/devices.h"
#include "cli/output.h"
#include "measure/stats.h"
#include "sync/sweep.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_BLOCKS_PER_SM = 64 };

typedef struct {
  SyncSweep sweep;
  List devices;
  bool list;
  OutputFlags output;
} Settings;

static const char *mechanism_names[CB_MAX_MECHANISMS];
static Choices mechanism_choices = {.what = "mechanism", .names = mechanism_names};

/* Help and completion read the choices before any code of this command runs. */
__attribute__((constructor)) static void name_mechanisms(void) {
  for (const cb_mechanism *mechanism = cb_mechanisms; mechanism->name; mechanism++)
    mechanism_names[mechanism_choices.count++] = mechanism->name;
}

static const Option options[] = {
    {.name = "mechanism",
     .letter = 'm',
     .value = "LIST",
     .help = "the ways of synchronising",
     .preset = "all",
     .choices = &mechanism_choices,
     .read = read_choices,
     FIELD(Settings, sweep.mechanisms)},
    BLOCK_OPTION(Settings, sweep.blocks, "64,256,1024", "threads in a block"),
    {.name = "blocks-per-sm",
     .value = "LIST",
     .help = "blocks on each SM; without it, those of 1, 4 and 8 that fit",
     .min = 1,
     .max = MAX_BLOCKS_PER_SM,
     .read = read_numbers,
     FIELD(Settings, sweep.blocks_per_sm)},
    DEVICE_OPTION(Settings, devices),
    {.name = "reps",
     .value = "N",
     .help = "take exactly this many samples, instead of sampling until the interval is tight",
     .min = 1,
     .max = MAX_SAMPLES,
     .read = read_int,
     FIELD(Settings, sweep.method.reps)},
    {.name = "time-limit",
     .value = "SECONDS",
     .help = "stop sampling a case after this long",
     .preset = "0.1",
     .read = read_seconds,
     FIELD(Settings, sweep.method.time_limit_s)},
    {.name = "timeout",
     .value = "SECONDS",
     .help = "treat a kernel that runs for longer as hung",
     .preset = "60",
     .read = read_seconds,
     FIELD(Settings, sweep.timeout_s)},
    {.name = "remove-barrier",
     .help = "run each proof without its barrier, to see it fail: rows are wrong, with no times",
     .read = read_switch,
     FIELD(Settings, sweep.method.remove_barrier)},
    {.name = "list",
     .help = "describe the mechanisms and measure nothing",
     .read = read_switch,
     FIELD(Settings, list)},
    OUTPUT_OPTIONS(Settings, output),
    {0}};

static const Example examples[] = {
    {"coopbench sync", "Measure every mechanism at the usual shapes."},
    {"coopbench sync -m grid,software,launch --block 256 --blocks-per-sm 1..8",
     "Compare barriers across the grid with a kernel boundary."},
    {"coopbench sync -m multi-grid --device 0,0", "Join two half-size grids on one GPU."},
    {"coopbench sync -m block --remove-barrier", "See the data go stale without __syncthreads()."},
    {"coopbench sync --device cpu", "Measure OpenMP's barrier and fork/join."},
    {0}};

static Status list_mechanisms(const List *chosen, Error *error) {
  for (int i = 0; i < chosen->count; i++) {
    const cb_mechanism *mechanism = &cb_mechanisms[chosen->items[i]];
    printf("%-20s%-12s%s\n", mechanism->name, mechanism->scope, mechanism->summary);
  }
  if (fflush(stdout) == 0) return STATUS_OK;
  return fail(error, STATUS_FILE, "cannot write to standard output: %s", strerror(errno));
}

static Status check_flags(const Settings *settings, Error *error) {
  const SinkOptions *sink = &settings->output.sink;
  if (settings->list && sink->path)
    return fail(error, STATUS_USAGE, "--list measures nothing, so it has no rows for -o");
  /* A timed row would count as its proof's failure, and the run would pass having run nothing. */
  if (settings->sweep.method.remove_barrier && sink->resume)
    return fail(error, STATUS_USAGE,
                "--remove-barrier cannot be resumed: its rows name the same cases as timed ones");
  return STATUS_OK;
}

static Status run_sync(void *untyped, Operands operands, Error *error) {
  (void)operands;
  const Settings *settings = untyped;
  const OutputFlags *output = &settings->output;
  TRY(check_flags(settings, error));
  if (settings->list) return list_mechanisms(&settings->sweep.mechanisms, error);
  List devices;
  Sink *sink = NULL;
  TRY(resolve_devices(&settings->devices, &devices, error));
  TRY(check_sync_sweep(&settings->sweep, &devices, error));
  catch_interrupts();
  TRY(open_output(SCHEMA_SYNC, output, &devices, &sink, error));
  const Status status =
      run_sync_sweep(&settings->sweep, &devices, output->label, output->quiet, sink, error);
  return close_output(sink, status, error);
}

const Command sync_command = {
    .name = "sync",
    .summary = "Measure what each way of synchronising costs",
    .description =
        "Each mechanism first proves itself by passing data that would be stale without it. It is "
        "then timed at two repeat counts, and the difference gives the cost of one "
        "synchronisation in nanoseconds.\n"
        "multi-grid runs one grid for each entry of --device. The CPU device has one shape, a "
        "thread on each core, whatever --block and --blocks-per-sm say.",
    .options = options,
    .examples = examples,
    .settings_size = sizeof(Settings),
    .run = run_sync};
