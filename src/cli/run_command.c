/* `coopbench run`: checks everything that can fail early, sweeps, and judges the outcome. */
#include "base/append.h"
#include "base/buffer.h"
#include "base/interrupt.h"
#include "cli/devices.h"
#include "cli/run/suite.h"
#include "cli/run/sweep.h"
#include "cli/strategies.h"

#include <stdlib.h>

typedef struct {
  Sweep sweep;
  Suite suite;
  Run *runs;
  List devices;
  NpyDump dump;
} Job;

static Status add_run(Job *job, const RunSettings *settings, uint64_t given, Error *error) {
  return run_prepare(settings, given, &job->runs[job->sweep.run_count++], error);
}

/* A flag on the command line replaces the same flag on every line of the suite. */
static Status add_suite_runs(Job *job, uint64_t given, Error *error) {
  const RunSettings *overrides = job->sweep.settings;
  TRY(suite_open(overrides->suite, &job->suite, error));
  for (int setups = 0; setups <= MAX_CASES;) {
    RunSettings line;
    uint64_t on_line = 0;
    TRY(suite_next(&job->suite, &line, &on_line, error));
    if (!on_line) return STATUS_OK;
    for (int row = 0; run_options[row].name; row++) {
      const Option *option = &run_options[row];
      if ((given >> row) & 1)
        memcpy((char *)&line + option->offset, (const char *)overrides + option->offset,
               option->size);
    }
    /* --input stands for --size and --dtype, so it replaces those too. */
    const uint64_t in_force = overrides->cases.input ? given : given | on_line;
    TRY(suite_blame(&job->suite, add_run(job, &line, in_force, error), error));
    setups += setup_count(&job->runs[job->sweep.run_count - 1]);
  }
  return fail(error, STATUS_USAGE, "the suite has more than %d cases, the most that a sweep holds",
              MAX_CASES);
}

static Status gather_runs(Job *job, uint64_t given, Error *error) {
  const RunSettings *settings = job->sweep.settings;
  TRY(load_plugins(&settings->plugins, error));
  job->sweep.runs = job->runs = allocate(settings->suite ? MAX_SUITE_RUNS : 1, sizeof *job->runs);
  return settings->suite ? add_suite_runs(job, given, error) : add_run(job, settings, given, error);
}

static Status count_cases(Job *job, const List *devices, Census *total, Error *error) {
  *total = (Census){0};
  for (int i = 0; i < devices->count; i++) {
    const Census earlier = *total;
    *total = take_census(&job->sweep, devices->items[i] == DEVICE_CPU);
    total->cases += earlier.cases;
    total->work += earlier.work;
    if (total->cases + total->left_out > MAX_CASES)
      return fail(error, STATUS_USAGE,
                  "the lists multiply to more than %d cases, the most that a sweep holds",
                  MAX_CASES);
  }
  if (job->sweep.settings->dump && total->cases > 1)
    return fail(error, STATUS_USAGE,
                "--dump saves a single case, but these flags make %d: name one strategy, and give "
                "every list one value",
                total->cases);
  return STATUS_OK;
}

static Status check_dump(const RunSettings *settings, Error *error) {
  if (!settings->dump || !(settings->profile || settings->output.sink.resume)) return STATUS_OK;
  return fail(error, STATUS_USAGE, "--dump needs a verified run, so it cannot go with %s",
              settings->profile ? "--profile" : "--resume");
}

static Status keep_from_csv(const Job *job, const char *flag, const char *path, Error *error) {
  if (!is_output_file(&job->sweep.settings->output, &job->devices, path)) return STATUS_OK;
  return fail(error, STATUS_USAGE, "'%s' is the file of both --csv and --%s", path, flag);
}

static Status keep_sources_from_csv(const Job *job, Error *error) {
  const RunSettings *settings = job->sweep.settings;
  for (int i = 0; i < job->sweep.run_count; i++)
    TRY(keep_from_csv(job, "input", job->runs[i].flags.input, error));
  for (int i = 0; i < settings->plugins.count; i++)
    TRY(keep_from_csv(job, "plugin", settings->plugins.items[i], error));
  return keep_from_csv(job, "suite", settings->suite, error);
}

static Status open_files(Job *job, const cb_problem *problem, Error *error) {
  const RunSettings *settings = job->sweep.settings;
  TRY(keep_sources_from_csv(job, error));
  if (settings->dump) {
    TRY(npy_dump_open(settings->dump, settings->output.sink.force, problem, &job->dump, error));
    job->sweep.dump = &job->dump;
  }
  TRY(open_output(SCHEMA_RUN, &settings->output, &job->devices, &job->sweep.sink, error));
  /* Two spellings of a new file's name are known to be one only once it exists. */
  const Status status = keep_from_csv(job, "dump", settings->dump, error);
  return status ? close_output(job->sweep.sink, status, error) : STATUS_OK;
}

static Status prepare(Job *job, uint64_t given, Error *error) {
  const RunSettings *settings = job->sweep.settings;
  TRY(gather_runs(job, given, error));
  TRY(check_dump(settings, error));
  Census census;
  TRY(count_cases(job, &settings->devices, &census, error)); /* usage errors need no driver */
  TRY(resolve_distinct_devices(&settings->devices, &job->devices, error));
  TRY(count_cases(job, &job->devices, &census, error));
  if (!census.cases) return fail(error, STATUS_DEVICE, "no case can run: %s", census.why_left_out);
  catch_interrupts();
  TRY(open_files(job, &census.last_problem, error));
  if (census.left_out && !settings->output.quiet)
    print_message("leaving out %d combination%s %s", census.left_out,
                  census.left_out == 1 ? "," : "s, such as", census.why_left_out);
  job->sweep.progress = progress_start(census.work, settings->output.quiet);
  return STATUS_OK;
}

static void explain_resuming(const Sweep *sweep, Status status, Error *error) {
  const SinkOptions *sink = &sweep->settings->output.sink;
  const bool past_error = sweep->tally.rows[ROW_ERROR] > 0;
  if (status == STATUS_INTERRUPTED) fail(error, status, "interrupted");
  if (status != STATUS_INTERRUPTED && !past_error) return;
  const char *rest = past_error ? "go on past the error row" : "run the rest";
  if (!sink->path)
    APPEND(error->message, "\nWith -o FILE, the same command with --resume would %s", rest);
  else
    APPEND(error->message,
           "\nThe rows so far are in '%s'. To %s, repeat the command with --resume%s", sink->path,
           rest, sink->force || sink->append ? " in place of --force or --append" : "");
}

static Status judge(const Sweep *sweep, Error *error) {
  const Tally *tally = &sweep->tally;
  const int wrong = tally->rows[ROW_WRONG];
  if (tally->resumed && !sweep->settings->output.quiet)
    print_message("resumed: %d of the cases were in the file already", tally->resumed);
  if (wrong) return fail(error, STATUS_WRONG, "%d wrong result%s", wrong, wrong == 1 ? "" : "s");
  if (tally->rows[ROW_ERROR]) return fail(error, STATUS_DEVICE, "a case failed: see its row");
  if (!tally->rows[ROW_OK] && !tally->resumed)
    return fail(error, STATUS_DEVICE, "no case could run. %s", tally->first_skip);
  return STATUS_OK;
}

static Status sweep_devices(Job *job, Error *error) {
  Status status = STATUS_OK;
  for (int i = 0; i < job->devices.count && status == STATUS_OK; i++)
    status = sweep_device(&job->sweep, (int)job->devices.items[i], error);
  explain_resuming(&job->sweep, status, error);
  TRY(close_output(job->sweep.sink, status, error));
  return judge(&job->sweep, error);
}

static Status run(void *settings, Operands operands, Error *error) {
  Job job = {.sweep.settings = settings};
  Status status = prepare(&job, operands.flags_given, error);
  if (status == STATUS_OK) status = sweep_devices(&job, error);
  staged_discard(&job.dump.file);
  for (int i = 0; i < job.sweep.run_count; i++) run_close(&job.runs[i]);
  free(job.runs);
  suite_close(&job.suite);
  return status;
}

static const Example examples[] = {
    {"coopbench", "Race every strategy on an f32 sum of 1e8 elements."},
    {"coopbench --strategy grid-sync -n 1e8", "Time one strategy beside CUB and the ceiling."},
    {"coopbench -a scan -t i32,f64 -n 2^10..2^30 -o scan.csv", "Sweep sizes and keep the CSV."},
    {"coopbench -s grid-sync,cub --steps 100 -n 2^16 --launch all",
     "Time a solver's dependent steps, launched plainly and from a graph."},
    {"coopbench -s auto -a scan --input x.npy --dump y.npy", "Scan your own array."},
    {"coopbench --suite standard -d all -o '%h-%d.csv'", "Measure every GPU of this node."},
    {"coopbench --device cpu -n 1e6", "Try it with no GPU."},
    {0}};

const Command run_command = {
    .name = "run",
    .summary =
        "Race reduction or scan strategies, verified, against CUB and the hardware's ceiling",
    .description = "A LIST is comma-separated or a repeated flag, and lists multiply into a sweep. "
                   "Names ignore letter case, and _ equals -. With --suite, a flag given here "
                   "replaces the same flag on each of the suite's lines.",
    .options = run_options,
    .examples = examples,
    .settings_size = sizeof(RunSettings),
    .run = run,
};
