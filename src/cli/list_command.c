/* `coopbench list`: what can run here, and why the rest cannot. */
#include "base/names.h"
#include "cli/devices.h"
#include "cli/run/suite.h"
#include "cli/strategies.h"
#include "device/registry.h"
#include "sync/limits.h"

#include <stdio.h>
#include <string.h>

enum { TOPIC_STRATEGIES, TOPIC_DEVICES, TOPIC_SUITES, TOPIC_COUNT };
static const char *const topic_names[TOPIC_COUNT] = {"strategies", "devices", "suites"};
static const Choices topics = {"topic", topic_names, TOPIC_COUNT, NULL};

typedef struct {
  List devices;
  TextList plugins;
} ListSettings;

typedef Status DeviceLister(Device *device, Error *error);

static void print_heading(int index, const char *name) {
  if (index == DEVICE_CPU)
    printf("Device cpu: %s\n", name);
  else
    printf("Device %d: %s\n", index, name);
}

static void print_strategy(const cb_strategy *strategy) {
  static const char *const jobs[] = {"", "reduce", "scan", "reduce, scan"};
  printf("  %-17s %-13s %s\n", strategy->name,
         jobs[strategy->flags & (CB_CAN_REDUCE | CB_CAN_SCAN)],
         strategy->summary ? strategy->summary : "");
}

/* Only a strategy's own plan knows what it needs of a device. */
static void print_obstacle(const cb_strategy *strategy, const DeviceInfo *info) {
  const cb_problem typical = {.algo =
                                  strategy->flags & CB_CAN_REDUCE ? CB_REDUCE : CB_INCLUSIVE_SCAN,
                              .n = 1 << 16,
                              .segments = 1,
                              .steps = 1};
  cb_plan plan = {0};
  const int code = strategy->plan(&typical, &info->limits, &plan);
  if (code == CB_SKIP)
    printf("%34sskips an f32 sum here: %.*s\n", "", (int)sizeof plan.note, plan.note);
  else if (code != CB_OK)
    printf("%34scannot run here: planning fails with CUDA error %d\n", "", code);
}

static Status list_strategies(Device *device, Error *error) {
  (void)error;
  const DeviceInfo *info = device_info(device);
  const bool on_cpu = info->index == DEVICE_CPU;
  for (const cb_strategy *const *strategy = registry_strategies(on_cpu); *strategy; strategy++) {
    print_strategy(*strategy);
    print_obstacle(*strategy, info);
  }
  bool any_missing = false;
  for (int i = 0; i < strategy_names.count; i++) {
    if (find_strategy(registry_strategies(on_cpu), strategy_names.names[i])) continue;
    printf("%s%s", any_missing ? ", " : "  Not on this device: ", strategy_names.names[i]);
    any_missing = true;
  }
  if (any_missing) putchar('\n');
  return STATUS_OK;
}

static void print_fact(const char *name, const char *value) {
  if (*value) printf("  %-36s %s\n", name, value);
}

static void print_amount(const char *name, double amount, const char *unit) {
  if (amount > 0) printf("  %-36s %.5g%s\n", name, amount, unit);
}

static Status list_device(Device *device, Error *error) {
  const DeviceInfo *info = device_info(device);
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
  Limits limits = {0};
  TRY(try_limits(device, &limits, error));
  for (int i = 0; i < limits.count; i++) print_fact(limits.items[i].name, limits.items[i].value);
  return STATUS_OK;
}

static Status list_one(int index, DeviceLister *lister, Error *error) {
  Device *device = NULL;
  const Status opened = device_open(index, &device, error);
  print_heading(index, opened == STATUS_OK ? device_info(device)->origin.device : "cannot be used");
  TRY(opened);
  const Status status = lister(device, error);
  device_close(device);
  return status;
}

/* A busy or faulty GPU must not hide the others. */
static Status list_each(const List *devices, DeviceLister *lister, Error *error) {
  Status status = STATUS_OK;
  for (int i = 0; i < devices->count; i++) {
    if (i) putchar('\n');
    Error cause;
    if (list_one((int)devices->items[i], lister, &cause) == STATUS_OK) continue;
    printf("  Failed: %s\n", cause.message);
    status = fail(error, STATUS_DEVICE, "%s", cause.message);
  }
  return status;
}

/* Without --device: the first GPU's strategies or every GPU's facts, and then the CPU's. */
static Status list_by_device(const List *asked, int topic, Error *error) {
  DeviceLister *lister = topic == TOPIC_STRATEGIES ? list_strategies : list_device;
  List devices = {0};
  if (asked->count) {
    TRY(resolve_distinct_devices(asked, &devices, error));
    return list_each(&devices, lister, error);
  }
  int gpus = 0;
  Error cause;
  if (gpu_count(&gpus, &cause) != STATUS_OK) {
    gpus = 0;
    printf("No GPU can be used: %s\n", cause.message);
    for (const cb_strategy *const *next = registry_strategies(false); *next; next++)
      if (topic == TOPIC_STRATEGIES) print_strategy(*next);
    putchar('\n');
  }
  for (int i = 0; i < gpus && (!i || topic == TOPIC_DEVICES); i++)
    TRY(list_add(&devices, i, error));
  TRY(list_add(&devices, DEVICE_CPU, error));
  return list_each(&devices, lister, error);
}

static void list_suites(void) {
  puts("Suites:");
  for (int i = 0; i < suite_names.count; i++) {
    const char *summary = suite_texts[i] + strspn(suite_texts[i], "# ");
    printf("  %-9s %.*s\n", suite_names.names[i], (int)strcspn(summary, "\n"), summary);
  }
}

static Status list(void *untyped, Operands operands, Error *error) {
  const ListSettings *settings = untyped;
  bool wanted[TOPIC_COUNT] = {false};
  bool all = !operands.count;
  for (int i = 0; i < operands.count; i++) {
    if (same_name(operands.items[i], "all")) {
      all = true;
      continue;
    }
    int topic = 0;
    TRY(parse_choice(&topics, operands.items[i], &topic, error));
    wanted[topic] = true;
  }
  TRY(load_plugins(&settings->plugins, error));
  Status status = STATUS_OK;
  for (int topic = 0, listed = 0; topic < TOPIC_COUNT; topic++) {
    if (!all && !wanted[topic]) continue;
    if (listed++) putchar('\n');
    if (topic == TOPIC_SUITES)
      list_suites();
    else if (list_by_device(&settings->devices, topic, error) != STATUS_OK)
      status = STATUS_DEVICE;
  }
  return status;
}

static const Option options[] = {{.name = "device",
                                  .letter = 'd',
                                  .value = "LIST",
                                  .choices = &device_words,
                                  .help = "describe only these devices, by index or as",
                                  .read = read_devices,
                                  FIELD(ListSettings, devices)},
                                 PLUGIN_OPTION(ListSettings, plugins),
                                 {0}};

static const Example examples[] = {
    {"coopbench list devices", "Show each GPU, with its cooperative launch and cluster limits."},
    {"coopbench list strategies --plugin mine.so", "Check that your plugin's strategies load."},
    {0}};

const Command list_command = {
    .name = "list",
    .summary = "Show what can run here, and why the rest cannot",
    .operands = "[strategies|devices|suites]",
    .operand_choices = &topics,
    .options = options,
    .examples = examples,
    .settings_size = sizeof(ListSettings),
    .run = list,
};
