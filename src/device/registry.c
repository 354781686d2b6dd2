#include "device/registry.h"

#include "builtin.h"
#include "core/names.h"
#include "workloads/workload.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_STRATEGIES = 256, MAX_NAME_LENGTH = 48 };

_Static_assert(sizeof(cb_strategy) == 128, "plugins hold arrays of these, so the size is fixed");

typedef struct {
  const cb_strategy *list[MAX_STRATEGIES + 1];
  int count, adopted;
} Roster;

typedef struct {
  Roster gpu, cpu;
  const cb_plugin *plugins[2 * MAX_STRATEGIES];
  int plugin_count;
} Registry;

/* The strategies of plugins, copied into the present layout. */
static cb_strategy adopted[2][MAX_STRATEGIES];

static void enrol_all(Roster *roster, const cb_strategy *const *strategies) {
  while (*strategies) roster->list[roster->count++] = *strategies++;
}

static Registry *the_registry(void) {
  static Registry registry;
  if (registry.cpu.count == 0) {
    enrol_all(&registry.gpu, cb_gpu_strategies);
    enrol_all(&registry.cpu, cb_cpu_strategies);
  }
  return &registry;
}

const cb_strategy *const *registry_strategies(bool on_cpu) {
  return on_cpu ? the_registry()->cpu.list : the_registry()->gpu.list;
}

const cb_strategy *find_strategy(const cb_strategy *const *strategies, const char *name) {
  while (*strategies && !same_name((*strategies)->name, name)) strategies++;
  return *strategies;
}

/* A name has to survive a comma-separated flag, a file name and a spreadsheet cell. */
static bool is_plain_name(const char *name) {
  if (!name || !isalpha((unsigned char)*name) || strlen(name) > MAX_NAME_LENGTH) return false;
  while (isalnum((unsigned char)*name) || (*name && strchr("-_.", *name))) name++;
  return *name == 0;
}

/* Plugins could have these names before the built-in strategies did, and so they still can. */
static bool yields_to_plugins(const char *name) {
  return same_name(name, "ticket") || same_name(name, "fallback") || same_name(name, "cub-atomic");
}

static void withdraw(Roster *roster, const cb_strategy *strategy) {
  int kept = 0;
  for (int i = 0; i < roster->count; i++)
    if (roster->list[i] != strategy) roster->list[kept++] = roster->list[i];
  roster->list[kept] = NULL;
  roster->count = kept;
}

/* What already has the name, or NULL. A plugin may give one name to a GPU and a CPU strategy. */
static const char *holder_of(const char *name, const Roster *roster) {
  if (same_name(name, "all")) return "--strategy all";
  if (!yields_to_plugins(name) &&
      (find_strategy(cb_gpu_strategies, name) || find_strategy(cb_cpu_strategies, name)))
    return "a built-in strategy";
  return find_strategy(roster->list, name) ? "a plugin's strategy" : NULL;
}

static bool does_a_job(const cb_strategy *strategy) {
  const Job *const *job = cb_jobs;
  while (*job && !(strategy->flags & (*job)->capability)) job++;
  return *job != NULL;
}

/* Interface 1 ends after `enqueue`. The later members then stay zero, which means "as before".
 *
 * A source may spell its version as 1 and be built with today's header. Its array shows that: in
 * the old layout, the second strategy's name lies where the first one's context does now. */
static cb_strategy read_strategy(const cb_plugin *plugin, int index) {
  const bool is_old =
      plugin->interface_version == 1 && (plugin->count == 1 || plugin->strategies->context);
  const size_t size = is_old ? offsetof(cb_strategy, context) : sizeof(cb_strategy);
  cb_strategy strategy = {0};
  memcpy(&strategy, (const char *)plugin->strategies + (index * size), size);
  return strategy;
}

static Status enrol(Registry *registry, const char *path, const cb_strategy *strategy,
                    Error *error) {
  const char *name = strategy->name;
  const bool on_cpu = strategy->flags & CB_ON_CPU;
  Roster *roster = on_cpu ? &registry->cpu : &registry->gpu;
  if (!is_plain_name(name))
    return fail(error, STATUS_USAGE,
                "plugin '%s': the strategy name '%.60s' must start with a letter and have at most "
                "%d letters, digits, '-', '_' or '.'",
                path, name ? name : "", MAX_NAME_LENGTH);
  if (yields_to_plugins(name)) withdraw(&registry->gpu, find_strategy(cb_gpu_strategies, name));
  const char *holder = holder_of(name, roster);
  if (holder)
    return fail(error, STATUS_USAGE, "plugin '%s': the strategy name '%s' is already taken by %s",
                path, name, holder);
  if (!strategy->summary || !strategy->plan || !strategy->enqueue)
    return fail(error, STATUS_USAGE, "plugin '%s': strategy '%s' needs a summary, plan and enqueue",
                path, name);
  if (!does_a_job(strategy))
    return fail(error, STATUS_USAGE,
                "plugin '%s': strategy '%s' needs the flag CB_CAN_REDUCE or CB_CAN_SCAN", path,
                name);
  if (roster->count == MAX_STRATEGIES)
    return fail(error, STATUS_USAGE, "plugin '%s': the limit is %d strategies", path,
                MAX_STRATEGIES);
  cb_strategy *kept = &adopted[on_cpu][roster->adopted++];
  *kept = *strategy;
  roster->list[roster->count++] = kept;
  return STATUS_OK;
}

/* Adds all of the plugin's strategies or none. */
static Status enrol_plugin(const char *path, const cb_plugin *plugin, Error *error) {
  if (!plugin)
    return fail(error, STATUS_USAGE,
                "plugin '%s' does not export the symbol coopbench_plugin: define it as strategy.h "
                "describes, outside any namespace and without -fvisibility=hidden",
                path);
  if (plugin->interface_version < 1 || plugin->interface_version > CB_INTERFACE_VERSION)
    return fail(error, STATUS_USAGE,
                "plugin '%s' was built for interface version %d, and this coopbench has versions "
                "1 to %d: rebuild it with this release's strategy.h",
                path, plugin->interface_version, CB_INTERFACE_VERSION);
  if (plugin->count < 1 || !plugin->strategies)
    return fail(error, STATUS_USAGE, "plugin '%s' has no strategies", path);
  Registry extended = *the_registry();
  for (int i = 0; i < extended.plugin_count; i++)
    if (extended.plugins[i] == plugin) return STATUS_OK; /* the same file again */
  for (int i = 0; i < plugin->count; i++) {
    const cb_strategy strategy = read_strategy(plugin, i);
    TRY(enrol(&extended, path, &strategy, error));
  }
  extended.plugins[extended.plugin_count++] = plugin;
  *the_registry() = extended;
  return STATUS_OK;
}

Status registry_load_plugin(const char *path, Error *error) {
  if (access(path, R_OK) != 0)
    return fail(error, STATUS_FILE, "cannot read plugin '%s': %s", path, strerror(errno));
  /* Without a slash, dlopen would search the system's libraries instead. */
  char local[PATH_MAX + 2];
  snprintf(local, sizeof local, "%s%s", strchr(path, '/') ? "" : "./", path);
  void *library = dlopen(local, RTLD_NOW | RTLD_LOCAL);
  if (!library) return fail(error, STATUS_FILE, "cannot load plugin '%s': %s", path, dlerror());
  const Status status = enrol_plugin(path, dlsym(library, "coopbench_plugin"), error);
  if (status != STATUS_OK) dlclose(library);
  return status;
}
