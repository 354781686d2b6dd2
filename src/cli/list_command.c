/* `coopbench list`: what can run here, and why the rest cannot. */
#include "cli/devices.h"
#include "cli/run.h"
#include "cli/strategies.h"
#include "core/text_table.h"
#include "device/call.h"
#include "device/registry.h"
#include "engine/sync/limits.h"

#include <stdio.h>
#include <string.h>

enum { TOPIC_STRATEGIES, TOPIC_DEVICES, TOPIC_OPERATORS, TOPIC_SUITES, TOPIC_COUNT };
static const char *const topic_names[TOPIC_COUNT] = {"strategies", "devices", "operators",
                                                     "suites"};
static const Choices topics = {"topic", topic_names, TOPIC_COUNT, NULL};

typedef struct {
  List devices;
  PluginFlags plugins;
} ListSettings;

static ListSettings settings;

static const TextTable strategy_table = {
    (TextColumn[]){{.gap = 2, .width = 17}, {.gap = 1, .width = 17}, {.gap = 1}}, .count = 3};
static const TextTable fact_table = {(TextColumn[]){{.gap = 2, .width = 36}, {.gap = 1}},
                                     .count = 2};
static const TextTable suite_table = {(TextColumn[]){{.gap = 2, .width = 9}, {.gap = 1}},
                                      .count = 2};

static void print_row(const TextTable *table, const char *const *cells) {
  SCOPED(buffer_free) Buffer line = {0};
  text_table_add_row(table, cells, &line);
  fputs(buffer_text(&line), stdout);
}

static void print_entry(const char *name, unsigned flags, const char *summary) {
  const char *jobs = "";
  for (const Job *const *job = cb_jobs; *job; job++)
    if (flags & (*job)->capability)
      jobs = lasting_text("%s%s%s", jobs, *jobs ? ", " : "",
                          (*job)->capability == CB_CAN_CG ? algo_names[CB_CG] : (*job)->name);
  print_row(&strategy_table, (const char *[]){name, jobs, summary});
}

static void print_strategy(const cb_strategy *strategy) {
  const char *promise = strategy->flags & CB_EXACT ? " (promises exact sums)" : "";
  print_entry(strategy->name, strategy->flags, lasting_text("%s%s", strategy->summary, promise));
}

/* Plans a typical problem, since only a strategy's plan can tell what the device lacks. */
static void print_obstacle(const cb_strategy *strategy, const DeviceInfo *info) {
  if (!strategy->flags) return;                      /* the build lacks it, as its summary says */
  if (strategy->ops == CB_BIT(CB_PLUGIN_OP)) return; /* it is not meant to add */
  Call call = {strategy, {.n = 1 << 16, .segments = 1, .steps = 1}};
  while (!(strategy->flags & cb_job_of(&call.problem)->capability)) call.problem.algo++;
  if (call.problem.algo == CB_CG) call.problem.width = 1 << 8;
  const bool admitted = strategy_admits(strategy, &call.problem, call.plan.note);
  const int code = admitted ? call_plan(&call, &info->limits) : CB_SKIP;
  call_release(&call);
  if (code == CB_OK) return;
  const char *why =
      code == CB_SKIP
          ? lasting_text("skips %s here: %s", call.problem.width ? "cg in f32" : "an f32 sum",
                         call.plan.note)
          : lasting_text("cannot run here: planning fails with CUDA error %d", code);
  print_row(&strategy_table, (const char *[]){"", "", why});
}

static void list_strategies(const DeviceInfo *info) {
  const cb_strategy *const *strategies = registry_strategies(info->index == DEVICE_CPU);
  for (const cb_strategy *const *strategy = strategies; *strategy; strategy++) {
    print_strategy(*strategy);
    print_obstacle(*strategy, info);
  }
  int missing = 0;
  for (int i = 0; i < strategy_names.count; i++)
    if (!find_strategy(strategies, strategy_names.names[i]))
      printf("%s%s", missing++ ? ", " : "  Not on this device: ", strategy_names.names[i]);
  if (missing) putchar('\n');
}

static void print_fact(const char *name, const char *value) {
  if (*value) print_row(&fact_table, (const char *[]){name, value});
}

static void print_amount(const char *name, double amount, const char *unit) {
  if (amount > 0) print_fact(name, lasting_text("%.5g%s", amount, unit));
}

static Status list_device(Device *device, Error *error) {
  const DeviceInfo *info = &device->info;
  print_fact("id", info->origin.device_id);
  print_fact("compute capability", info->origin.cc);
  print_amount(info->index == DEVICE_CPU ? "threads" : "SMs", info->limits.sm_count, "");
  print_amount("memory", (double)(info->memory_bytes >> 27) / 8, " GiB");
  print_amount(info->index == DEVICE_CPU ? "cache" : "L2 cache",
               (double)info->limits.l2_bytes / (1 << 20), " MiB");
  print_amount("peak bandwidth", (double)(int)info->limits.peak_gbps, " GB/s");
  print_fact("driver", info->origin.driver);
  print_fact("runtime", info->origin.runtime);
  print_fact("CUB", info->origin.cub_version);
  return try_limits(device, print_fact, error);
}

static Status list_one(int index, int topic, Error *error) {
  Device *device = NULL;
  Status status = device_open(index, &device, error);
  printf("Device %s: %s\n", index == DEVICE_CPU ? "cpu" : lasting_text("%d", index),
         status == STATUS_OK ? device->info.origin.device : "cannot be used");
  TRY(status);
  if (topic == TOPIC_STRATEGIES)
    list_strategies(&device->info);
  else
    status = list_device(device, error);
  device_close(device);
  return status;
}

/* Without --device: the first GPU's strategies or every GPU's facts, and then the CPU's. */
static Status choose_devices(int topic, List *devices, Error *error) {
  if (settings.devices.count) return resolve_distinct_devices(&settings.devices, devices, error);
  int gpus = 0;
  Error cause;
  if (gpu_count(&gpus, &cause) != STATUS_OK) {
    gpus = 0;
    printf("No GPU can be used: %s\n", cause.message);
    for (const cb_strategy *const *next = registry_strategies(false); *next; next++)
      if (topic == TOPIC_STRATEGIES) print_strategy(*next);
    putchar('\n');
  }
  for (int i = 0; i < gpus && (!i || topic == TOPIC_DEVICES); i++) TRY(list_add(devices, i, error));
  return list_add(devices, DEVICE_CPU, error);
}

/* A busy or faulty GPU must not hide the others. */
static Status list_by_device(int topic, Error *error) {
  List devices = {0};
  TRY(choose_devices(topic, &devices, error));
  Status status = STATUS_OK;
  for (int i = 0; i < devices.count; i++) {
    if (i) putchar('\n');
    if (list_one((int)devices.items[i], topic, error) == STATUS_OK) continue;
    printf("  Failed: %s\n", error->message);
    status = STATUS_DEVICE;
  }
  return status;
}

static const char *describe_operator(const cb_operator *op) {
  const char *text = op->input_count == 2 ? "a plugin's, of two arrays" : "a plugin's";
  const char *joint = ":";
  for (cb_dtype dtype = CB_F32; dtype < CB_DTYPE_COUNT; dtype++) {
    if (!(op->dtypes & CB_BIT(dtype))) continue;
    text = lasting_text("%s%s %s", text, joint, dtype_names[dtype]);
    joint = ",";
  }
  return text;
}

/* The flags of the jobs for which a built-in operator is valid. */
static unsigned jobs_of(cb_op op) {
  unsigned flags = 0;
  for (cb_algo algo = CB_REDUCE; algo < CB_CG; algo++) {
    const cb_problem problem = {.algo = algo, .op = op, .n = 1, .segments = 1, .steps = 1};
    char reason[REASON_SIZE];
    if (cb_is_valid(&problem, reason)) flags |= cb_job_of(&problem)->capability;
  }
  return flags;
}

static void list_operators(void) {
  static const char *const summaries[CB_OP_COUNT] = {
      [CB_SUM] = "the sum; integers wrap",
      [CB_MIN] = "the least element",
      [CB_MAX] = "the greatest element",
      [CB_ARGMIN] = "the first index of the least element",
      [CB_ARGMAX] = "the first index of the greatest element",
      [CB_DOT] = "floats: the sum of a[i] * b[i]",
      [CB_VARIANCE] = "floats: the population variance, in one stable pass",
      [CB_LOGSUMEXP] = "floats: the log of the sum of exp(a[i]), without overflow",
      [CB_RECURRENCE] = "floats: y[i] = a[i] * y[i - 1] + b[i], from zero"};
  puts("Operators:");
  for (cb_op op = CB_SUM; op < CB_OP_COUNT; op++)
    print_entry(op_names[op], jobs_of(op), summaries[op] ? summaries[op] : "");
  for (const cb_operator *const *op = registry_operators(); *op; op++)
    print_entry((*op)->name, (*op)->flags, describe_operator(*op));
}

static void list_suites(void) {
  puts("Suites:");
  for (int i = 0; i < suite_names.count; i++) {
    const char *comment = suite_texts[i] + strspn(suite_texts[i], "# ");
    const char *summary = lasting_text("%.*s", (int)strcspn(comment, "\n"), comment);
    print_row(&suite_table, (const char *[]){suite_names.names[i], summary});
  }
}

static Status list(Arguments arguments, Error *error) {
  List wanted = {0};
  for (int i = 0; i < arguments.operand_count; i++)
    TRY(add_choice(&(Option){.choices = &topics}, arguments.operands[i], &wanted, error));
  TRY(load_plugins(&settings.plugins, error));
  Status status = STATUS_OK;
  for (int topic = 0, listed = 0; topic < TOPIC_COUNT; topic++) {
    if (wanted.count && list_find(&wanted, topic) < 0) continue;
    if (listed++) putchar('\n');
    if (topic == TOPIC_SUITES)
      list_suites();
    else if (topic == TOPIC_OPERATORS)
      list_operators();
    else if (list_by_device(topic, error) != STATUS_OK)
      status = STATUS_DEVICE;
  }
  return status;
}

// clang-format off
static const Option options[] = {
    {"device", 'd', LIST_OF(add_device), FIELD(ListSettings, devices), .choices = &device_words,
     .help = "describe only these devices, by index or as"},
    PLUGIN_OPTIONS(ListSettings, plugins),
    {0}};
// clang-format on

static const Example examples[] = {
    {"coopbench list devices", "Show each GPU, with its cooperative launch and cluster limits."},
    {"coopbench list strategies --plugin mine.so", "Check that your plugin's strategies load."},
    {0}};

const Command list_command = {
    .name = "list",
    .summary = "Show what can run here, and why the rest cannot",
    .operands = "[strategies|devices|operators|suites]",
    .operand_choices = &topics,
    .options = options,
    .examples = examples,
    .settings = &settings,
    .run = list,
};
