#include "device/registry.h"

#include "base/names.h"
#include "builtin.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_STRATEGIES = 256, MAX_NAME_LENGTH = 48 };

typedef struct {
  const cb_strategy *list[MAX_STRATEGIES + 1];
  int count;
} Roster;

typedef struct {
  Roster gpu, cpu;
} Registry;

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

/* What already has the name, or NULL. A plugin may give one name to a GPU and a CPU strategy. */
static const char *holder_of(const char *name, const Roster *roster) {
  if (same_name(name, "all")) return "--strategy all";
  if (find_strategy(cb_gpu_strategies, name) || find_strategy(cb_cpu_strategies, name))
    return "a built-in strategy";
  return find_strategy(roster->list, name) ? "a plugin's strategy" : NULL;
}

static Status enrol(Registry *registry, const char *path, const cb_strategy *strategy,
                    Error *error) {
  const char *name = strategy->name;
  Roster *roster = strategy->flags & CB_ON_CPU ? &registry->cpu : &registry->gpu;
  if (!is_plain_name(name))
    return fail(error, STATUS_USAGE,
                "plugin '%s': the strategy name '%.60s' must start with a letter and have at most "
                "%d letters, digits, '-', '_' or '.'",
                path, name ? name : "", MAX_NAME_LENGTH);
  if (find_strategy(roster->list, name) == strategy) return STATUS_OK; /* the same file again */
  const char *holder = holder_of(name, roster);
  if (holder)
    return fail(error, STATUS_USAGE, "plugin '%s': the strategy name '%s' is already taken by %s",
                path, name, holder);
  if (!strategy->summary || !strategy->plan || !strategy->enqueue)
    return fail(error, STATUS_USAGE, "plugin '%s': strategy '%s' needs a summary, plan and enqueue",
                path, name);
  if (!(strategy->flags & (CB_CAN_REDUCE | CB_CAN_SCAN)))
    return fail(error, STATUS_USAGE,
                "plugin '%s': strategy '%s' needs the flag CB_CAN_REDUCE or CB_CAN_SCAN", path,
                name);
  if (roster->count == MAX_STRATEGIES)
    return fail(error, STATUS_USAGE, "plugin '%s': the limit is %d strategies", path,
                MAX_STRATEGIES);
  roster->list[roster->count++] = strategy;
  return STATUS_OK;
}

/* Adds all of the plugin's strategies or none. */
static Status enrol_plugin(const char *path, const cb_plugin *plugin, Error *error) {
  if (!plugin)
    return fail(error, STATUS_USAGE,
                "plugin '%s' does not export the symbol coopbench_plugin: define it as strategy.h "
                "describes, outside any namespace and without -fvisibility=hidden",
                path);
  if (plugin->interface_version != CB_INTERFACE_VERSION)
    return fail(error, STATUS_USAGE,
                "plugin '%s' was built for interface version %d, and this coopbench has version "
                "%d: rebuild it with this release's strategy.h",
                path, plugin->interface_version, CB_INTERFACE_VERSION);
  if (plugin->count < 1 || !plugin->strategies)
    return fail(error, STATUS_USAGE, "plugin '%s' has no strategies", path);
  Registry extended = *the_registry();
  for (int i = 0; i < plugin->count; i++)
    TRY(enrol(&extended, path, &plugin->strategies[i], error));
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

static const char *objection(unsigned flags, const cb_problem *problem) {
  const bool scan = problem->algo != CB_REDUCE;
  if (scan && cb_op_is_arg(problem->op)) return "argmin and argmax are reductions, not scans";
  if (problem->steps > 1 && (scan || problem->op != CB_SUM || problem->segments > 1))
    return "--steps needs a sum reduction with one segment";
  if (scan && !(flags & CB_CAN_SCAN)) return "this strategy does not scan";
  if (!scan && !(flags & CB_CAN_REDUCE)) return "this strategy does not reduce";
  if (problem->segments > 1 && !(flags & CB_CAN_SEGMENTS))
    return "this strategy does not support --segments";
  if (problem->steps > 1 && !(flags & CB_CAN_STEPS))
    return "this strategy does not support --steps";
  return NULL;
}

bool strategy_admits(const cb_strategy *strategy, const cb_problem *problem, char *reason,
                     size_t reason_size) {
  const char *found = objection(strategy->flags, problem);
  if (found) snprintf(reason, reason_size, "%s", found);
  return !found;
}
