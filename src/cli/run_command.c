/* `coopbench run`: checks everything that can fail early, then sweeps. */
#include "cli/devices.h"
#include "cli/explain.h"
#include "cli/operators.h"
#include "cli/run.h"
#include "cli/strategies.h"
#include "device/registry.h"
#include "engine/run/run.h"
#include "io/npy_input.h"
#include "io/terminal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static RunSettings settings;
static uint64_t on_command_line; /* the flags given there */
static Runs runs;
static int suite_setups;
static NpyInput inputs[MAX_SUITE_RUNS][2]; /* --input and --input2 of each run */
static NpyDump dump;
static Console console;

static uint64_t bit_of(const char *flag) { return CB_BIT(run_option(flag) - run_options); }

static bool is_among(uint64_t given, const char *flag) { return given & bit_of(flag); }

/* Whether a flag was given, with anything but the one value that the input file has. */
static bool disagrees(uint64_t given, const char *flag, const List *list, int64_t value) {
  return is_among(given, flag) && (list->count > 1 || list->items[0] != value);
}

static Status adopt_input(Run *run, uint64_t given, NpyInput *input, Error *error) {
  TRY(npy_input_open(run->input, input, error));
  List *sizes = &run->lists[SWEPT_SIZE];
  List *dtypes = &run->lists[SWEPT_DTYPE];
  if (disagrees(given, "size", sizes, (int64_t)input->count))
    return fail(error, STATUS_USAGE, "--input sets the size, to %" PRIu64 ": leave out --size",
                input->count);
  if (input->dtype == CB_BF16 && (dtypes->count > 1 || dtypes->items[0] != CB_BF16))
    return fail(error, STATUS_USAGE,
                "'%s' holds void values (V2): if they are bf16, say so with -t bf16", run->input);
  if (disagrees(given, "dtype", dtypes, input->dtype))
    return fail(error, STATUS_USAGE, "--input sets the dtype, to %s: leave out --dtype",
                dtype_names[input->dtype]);
  *sizes = (List){.count = 1, .items = {(int64_t)input->count}};
  *dtypes = (List){.count = 1, .items = {input->dtype}};
  run->common.inputs[0] = input->elements;
  return STATUS_OK;
}

static const char *describe_array(const NpyInput *input) {
  SCOPED(buffer_free) Buffer shape = {0};
  return lasting_text("%s of shape (%s)", dtype_names[input->dtype],
                      format_shape(&input->shape, &shape));
}

static Status adopt_input2(Run *run, const NpyInput *a, NpyInput *b, Error *error) {
  if (!run->input)
    return fail(error, STATUS_USAGE, "--input2 gives b, so it needs --input for a: '%s' is alone",
                run->input2);
  TRY(npy_input_open(run->input2, b, error));
  if (strcmp(describe_array(a), describe_array(b)) != 0)
    return fail(error, STATUS_USAGE,
                "--input2: '%.300s' holds %.150s, but '%.300s' holds %.150s: a and b must have the "
                "same type and shape",
                run->input2, describe_array(b), run->input, describe_array(a));
  run->common.inputs[1] = b->elements;
  return STATUS_OK;
}

/* The name of an operator of the run that takes two arrays, or NULL. */
static const char *operator_of_two(const Run *run) {
  for (int i = 0; i < setup_count(run); i++) {
    const cb_problem problem = setup_at(run, i).problem;
    if (cb_operand_count(&problem) == 2) return op_name_of(&problem);
  }
  return NULL;
}

/* Without --op, the operators of plugins take the place of the sum. cg has no operator, and a suite
 * keeps the sum on a line that they cannot run. */
static void default_to_plugins(Run *run) {
  List *operators = &run->lists[SWEPT_OP];
  if (!*registry_operators() || list_find(&run->lists[SWEPT_ALGO], CB_CG) >= 0) return;
  for (operators->count = 0; registry_operators()[operators->count]; operators->count++)
    operators->items[operators->count] = CB_OP_COUNT + operators->count;
  if (settings.suite && check_run(run, &(Error){""}) != STATUS_OK)
    *operators = (List){.count = 1, .items = {CB_SUM}};
}

/* They race, and get a row even where they cannot, unless --strategy picks among them. */
static Status add_brought_strategies(uint64_t given, TextList *strategies, Error *error) {
  const TextList *brought = brought_strategies();
  for (int i = 0; i < brought->count; i++)
    if (find_text(strategies, brought->items[i]) >= 0) return STATUS_OK;
  TextList added = *brought;
  if (added.count > 0 && !is_among(given, "strategy")) added.items[added.count++] = "auto";
  return parse_strategies(&added, strategies, error);
}

/* Without --dtype, plain kernels get the types of their signatures. */
static void default_to_signatures(Run *run) {
  List dtypes = {0};
  for (int i = 0; i < brought_strategies()->count; i++) {
    const uint64_t mask =
        find_strategy(registry_strategies(false), brought_strategies()->items[i])->dtypes;
    if (__builtin_popcountll(mask) == 1)
      list_add_once(&dtypes, __builtin_ctzll(mask), &(Error){""});
  }
  if (!dtypes.count) return;
  run->lists[SWEPT_DTYPE] = dtypes;
  run->is_default[SWEPT_DTYPE] = false;
}

static Status add_run(const RunSettings *flags, uint64_t given, Error *error) {
  const int index = runs.count++;
  Run *run = &runs.items[index];
  *run = flags->run;
  run->label = flags->output.label;
  run->common.profile = flags->profile;
  run->common.explain = flags->explain;
  TRY(parse_strategies(&flags->strategies, &run->strategies, error));
  TRY(add_brought_strategies(given, &run->strategies, error));
  TRY(parse_operators(&flags->operators, &run->lists[SWEPT_OP], error));
  NpyInput *input = run->input ? inputs[index] : NULL;
  if (input) TRY(adopt_input(run, given, input, error));
  if (run->input2) TRY(adopt_input2(run, input, &inputs[index][1], error));
  TRY(make_geometries(&flags->rows, input, is_among(given, "size"), run, error));
  run->is_default[SWEPT_ALGO] = !is_among(given, "algo");
  run->is_default[SWEPT_DTYPE] = !is_among(given, "dtype") && !input;
  run->is_default[SWEPT_SIZE] = !is_among(given, "size") && !input;
  run->is_default[SWEPT_STEPS] = !is_among(given, "steps");
  if (run->is_default[SWEPT_DTYPE]) default_to_signatures(run);
  if (!is_among(given, "op")) default_to_plugins(run);
  TRY(check_run(run, error));
  const char *needs_b = input && !run->input2 ? operator_of_two(run) : NULL;
  if (!needs_b) return STATUS_OK;
  return fail(error, STATUS_USAGE, "'%s' takes two arrays: --input gives a, so add --input2 for b",
              needs_b);
}

static void drop_rows(RunSettings *line) {
  line->rows.shapes.count = line->rows.ragged.count = 0;
  if (settings.rows.ragged.count) line->rows.axes.count = 0;
  line->run.lists[SWEPT_SEGMENTS] = settings.run.lists[SWEPT_SEGMENTS];
}

/* A flag on the command line replaces the same flag on every line of the suite. */
static Status add_suite_run(RunSettings *line, uint64_t on_line, Error *error) {
  if (settings.rows.shapes.count || settings.rows.ragged.count) drop_rows(line);
  for (int row = 0; run_options[row].name; row++) {
    const Option *option = &run_options[row];
    if (on_command_line >> row & 1)
      memcpy((char *)line + option->offset, (char *)&settings + option->offset, option->size);
  }
  /* --input stands for --size and --dtype, and some rows for --size, so they replace those. */
  if (sets_size(&settings.rows) && !is_among(on_command_line, "size")) {
    on_line &= ~bit_of("size");
    line->run.lists[SWEPT_SIZE].count = 1;
  }
  if (settings.run.input) on_line &= ~(bit_of("size") | bit_of("dtype"));
  TRY(add_run(line, on_command_line | on_line, error));
  suite_setups += setup_count(&runs.items[runs.count - 1]);
  if (suite_setups <= MAX_CASES) return STATUS_OK;
  return fail(error, STATUS_USAGE, "the suite has more than %d cases, the most that a sweep holds",
              MAX_CASES);
}

static Status gather_runs(Error *error) {
  TRY(load_plugins(&settings.plugins, error));
  runs.items = allocate(settings.suite ? MAX_SUITE_RUNS : 1, sizeof *runs.items);
  if (!settings.suite) return add_run(&settings, on_command_line, error);
  char *text = NULL;
  TRY(load_suite(settings.suite, &text, error));
  return read_suite(settings.suite, text, add_suite_run, error);
}

/* An operator of one array leaves --input2 aside, but some run must use each file. */
static Status check_input2_is_used(Error *error) {
  const Run *end = runs.items + runs.count;
  for (const Run *run = runs.items; run < end; run++) {
    if (!run->input2) continue;
    const Run *user = runs.items;
    while (user < end && !(user->input2 == run->input2 && operator_of_two(user))) user++;
    if (user == end)
      return fail(error, STATUS_USAGE,
                  "--input2: '%s' needs an --op that takes two arrays, such as dot or recurrence",
                  run->input2);
  }
  return STATUS_OK;
}

static Status count_cases(const List *devices, Census *census, Error *error) {
  TRY(take_census(&runs, devices, census, error));
  if (!settings.dump || census->cases <= 1) return STATUS_OK;
  return fail(error, STATUS_USAGE,
              "--dump saves a single case, but these flags make %d: name one strategy, and give "
              "every list one value",
              census->cases);
}

static Status keep_from_csv(const List *devices, const char *flag, const char *path, Error *error) {
  if (!is_output_file(&console, devices, path)) return STATUS_OK;
  return fail(error, STATUS_USAGE, "'%s' is the file of both --csv and --%s", path, flag);
}

static Status open_files(const List *devices, const Setup *dumped, Error *error) {
  for (const Run *run = runs.items; run < runs.items + runs.count; run++) {
    TRY(keep_from_csv(devices, "input", run->input, error));
    TRY(keep_from_csv(devices, "input2", run->input2, error));
    for (int i = 0; i < run->lists[SWEPT_GEOMETRY].count; i++)
      if (run->geometries[i].offsets)
        TRY(keep_from_csv(devices, "ragged", run->geometries[i].ragged_name, error));
  }
  for (int i = 0; i < settings.plugins.files.count; i++)
    TRY(keep_from_csv(devices, "plugin", settings.plugins.files.items[i], error));
  TRY(keep_from_csv(devices, "suite", settings.suite, error));
  if (settings.dump) {
    TRY(npy_dump_open(settings.dump, settings.output.sink.force, &dumped->problem, dumped->geometry,
                      &dump, error));
    runs.dump = &dump;
  }
  TRY(console_open_files(&console, SCHEMA_RUN, devices, error));
  /* Two spellings of a new file's name are known to be one only once it exists. */
  return keep_from_csv(devices, "dump", settings.dump, error);
}

static void explain_row(const RunRow *row, const Explanation *found, const Run *run) {
  add_explanation(row, found, console.sweep.device->info.index, run, &settings.plugins,
                  &console.postscript);
}

static Status check_and_sweep(Error *error) {
  if (settings.explain && settings.profile)
    return fail(error, STATUS_USAGE, "--explain needs times, so it cannot go with --profile");
  if (settings.explain) runs.explain = explain_row;
  TRY(gather_runs(error));
  TRY(check_input2_is_used(error));
  if (settings.dump && (settings.profile || settings.output.sink.resume))
    return fail(error, STATUS_USAGE, "--dump needs a verified run, so it cannot go with %s",
                settings.profile ? "--profile" : "--resume");
  Census census;
  List devices;
  TRY(count_cases(&settings.devices, &census, error)); /* usage errors need no driver */
  TRY(resolve_distinct_devices(&settings.devices, &devices, error));
  TRY(count_cases(&devices, &census, error));
  if (!census.cases) return fail(error, STATUS_DEVICE, "no case can run: %s", census.why_left_out);
  console_start(&console, &settings.output, census.work);
  TRY(open_files(&devices, &census.last_setup, error));
  if (census.left_out && !settings.output.quiet)
    print_message("leaving out %d combination%s %s", census.left_out,
                  census.left_out == 1 ? "," : "s, such as", census.why_left_out);
  return sweep_devices(&console.sweep, &devices, measure_runs, &runs, error);
}

static Status run(Arguments arguments, Error *error) {
  on_command_line = arguments.flags_given;
  const Status status = console_finish(&console, check_and_sweep(error), error);
  staged_discard(&dump.file);
  return status;
}

/* Work that hung may still be reading the inputs. */
void forget_run(void) {
  for (int i = 0; i < runs.count && !any_device_hung(); i++) {
    npy_input_close(&inputs[i][0]);
    npy_input_close(&inputs[i][1]);
  }
  free(runs.items);
  memset(&settings, 0, sizeof settings);
  memset(&console, 0, sizeof console);
  runs = (Runs){0};
  suite_setups = 0;
}

static const Example examples[] = {
    {"coopbench", "Race every strategy on an f32 sum of 1e8 elements."},
    {"coopbench --strategy grid-sync -n 1e8", "Time one strategy beside CUB and the ceiling."},
    {"coopbench -a scan -t i32,f64 -n 2^10..2^30 -o scan.csv", "Sweep sizes and keep the CSV."},
    {"coopbench -s grid-sync,cub --steps 100 -n 2^16 --launch all",
     "Time a solver's dependent steps, launched plainly and from a graph."},
    {"coopbench -s auto -a scan --input x.npy --dump y.npy", "Scan your own array."},
    {"coopbench -a scan --shape 16384x4096 --axis 0", "Scan down the columns of a matrix."},
    {"coopbench --input values.npy --ragged indptr.npy", "Sum the rows of a CSR matrix."},
    {"coopbench --op dot --input a.npy --input2 b.npy", "Time the dot product of your own arrays."},
    {"coopbench -a cg -t f64 -n 2^14..2^24:x4 --launch all",
     "Time conjugate gradient on grids from 128x128 to 4096x4096."},
    {"coopbench --plugin mine.cu --kernel reduce --explain",
     "Race a plain kernel of your own, and say what holds it back."},
    {"coopbench -s torch,auto -a scan --shape 32x128256", "See how torch.cumsum does on a shape."},
    {"coopbench --suite standard -d all -o '%h-%d.csv'", "Measure every GPU of this node."},
    {"coopbench --device cpu -n 1e6", "Try it with no GPU."},
    {0}};

const Command run_command = {
    .name = "run",
    .summary = "Time ways of computing a reduction or scan, and check their answers",
    .description =
        "A reduction turns an array into one value, such as its sum. A scan, or prefix "
        "sum, gives the running total at every element. Each strategy synchronises the "
        "GPU's blocks in its own way, and is timed beside CUB, NVIDIA's library for these "
        "jobs, and the ceiling, which only reads and writes the same bytes.\n"
        "A LIST is comma-separated or a repeated flag, and lists multiply into a sweep. "
        "Names ignore letter case, and _ equals -. With --suite, a flag given here "
        "replaces the same flag on each of the suite's lines.",
    .options = run_options,
    .examples = examples,
    .settings = &settings,
    .run = run,
};
