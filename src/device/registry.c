#include "device/registry.h"

#include "builtin.h"
#include "core/buffer.h"
#include "core/names.h"
#include "device/plugin_checks.h"
#include "io/whole_file.h"

#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { MAX_STRATEGIES = 256 };

_Static_assert(sizeof(cb_strategy) == 128, "plugins hold arrays of these, so the size is fixed");

typedef struct {
  const cb_strategy *list[MAX_STRATEGIES + 1];
  int count, adopted;
} Roster;

typedef struct {
  Roster gpu, cpu;
  const cb_operator *operators[MAX_PLUGIN_OPERATORS + 1];
  const void *plugins[(2 * MAX_STRATEGIES) + MAX_PLUGIN_OPERATORS]; /* a symbol of each */
  int operator_count, plugin_count;
} Registry;

/* A plugin's strategy, copied into the present layout, and that plugin's operator or NULL. */
typedef struct {
  cb_strategy strategy;
  const cb_operator *own;
} Adopted;

static Adopted adopted[2][MAX_STRATEGIES];

static void enrol_all(Roster *roster, const cb_strategy *const *strategies) {
  while (*strategies) roster->list[roster->count++] = *strategies++;
}

static Registry current;

void registry_reset(void) {
  current = (Registry){0};
  enrol_all(&current.gpu, cb_gpu_strategies);
  enrol_all(&current.cpu, cb_cpu_strategies);
}

static Registry *the_registry(void) {
  if (current.cpu.count == 0) registry_reset();
  return &current;
}

const cb_strategy *const *registry_strategies(bool on_cpu) {
  return on_cpu ? the_registry()->cpu.list : the_registry()->gpu.list;
}

const cb_operator *const *registry_operators(void) { return the_registry()->operators; }

const cb_operator *operator_beside(const cb_strategy *strategy) {
  const Adopted *all = adopted[(strategy->flags & CB_ON_CPU) != 0];
  for (int i = 0; i < MAX_STRATEGIES; i++)
    if (&all[i].strategy == strategy) return all[i].own;
  return NULL;
}

const cb_strategy *find_strategy(const cb_strategy *const *strategies, const char *name) {
  while (*strategies && !same_name((*strategies)->name, name)) strategies++;
  return *strategies;
}

static bool is_built_in(const cb_strategy *strategy, const char *name) {
  return strategy && strategy == find_strategy(cb_gpu_strategies, name);
}

bool takes_stand_in(const cb_strategy *strategy) {
  return is_built_in(strategy, "auto") || is_built_in(strategy, "cub");
}

const cb_strategy *strategy_in_place_of(const cb_strategy *strategy, const cb_operator *op) {
  if (!op || !takes_stand_in(strategy)) return strategy;
  const cb_strategy *own = is_built_in(strategy, "auto") ? op->auto_strategy : op->cub_strategy;
  return own ? own : strategy;
}

/* Plugins could have these names before the built-in strategies did, and so they still can. */
static bool yields_to_plugins(const char *name) {
  return same_name(name, "ticket") || same_name(name, "fallback") ||
         same_name(name, "cub-atomic") || same_name(name, "exact");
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

static Status enrol(Registry *registry, const cb_strategy *strategy, const cb_operator *own,
                    Error *error) {
  TRY(check_plugin_strategy(strategy, error));
  const char *name = strategy->name;
  const bool on_cpu = strategy->flags & CB_ON_CPU;
  Roster *roster = on_cpu ? &registry->cpu : &registry->gpu;
  /* From both devices, so that the name selects only what it did before. */
  if (yields_to_plugins(name)) {
    withdraw(&registry->gpu, find_strategy(cb_gpu_strategies, name));
    withdraw(&registry->cpu, find_strategy(cb_cpu_strategies, name));
  }
  const char *holder = holder_of(name, roster);
  if (holder)
    return fail(error, STATUS_USAGE, "the strategy name '%s' is already taken by %s", name, holder);
  if (roster->count == MAX_STRATEGIES)
    return fail(error, STATUS_USAGE, "the limit is %d strategies", MAX_STRATEGIES);
  Adopted *kept = &adopted[on_cpu][roster->adopted++];
  *kept = (Adopted){*strategy, own};
  roster->list[roster->count++] = &kept->strategy;
  return STATUS_OK;
}

Status registry_add(const cb_strategy *strategy, Error *error) {
  return enrol(the_registry(), strategy, NULL, error);
}

static const char *holder_of_operator(const char *name, const Registry *registry) {
  if (same_name(name, "all") || same_name(name, "plugin")) return "coopbench itself";
  for (cb_op op = CB_SUM; op < CB_OP_COUNT; op++)
    if (same_name(name, op_names[op])) return "a built-in operator";
  for (int i = 0; i < registry->operator_count; i++)
    if (same_name(name, registry->operators[i]->name)) return "another plugin's operator";
  return NULL;
}

static Status enrol_operator(Registry *registry, const cb_operator *op, Error *error) {
  TRY(check_plugin_operator(op, error));
  const char *holder = holder_of_operator(op->name, registry);
  if (holder)
    return fail(error, STATUS_USAGE, "the operator name '%s' is already taken by %s", op->name,
                holder);
  if (registry->operator_count == MAX_PLUGIN_OPERATORS)
    return fail(error, STATUS_USAGE, "the limit is %d operators", MAX_PLUGIN_OPERATORS);
  registry->operators[registry->operator_count++] = op;
  return STATUS_OK;
}

/* Adds all that the plugin brings, or nothing. Either part may be NULL. */
static Status enrol_parts(const cb_plugin *plugin, const cb_operator *op, Error *error) {
  Registry extended = *the_registry();
  const void *mark = plugin ? (const void *)plugin : op;
  for (int i = 0; i < extended.plugin_count; i++)
    if (extended.plugins[i] == mark) return STATUS_OK; /* the same file again */
  if (op) TRY(enrol_operator(&extended, op, error));
  for (int i = 0; plugin && i < plugin->count; i++) {
    const cb_strategy strategy = read_strategy(plugin, i);
    TRY(enrol(&extended, &strategy, op, error));
  }
  extended.plugins[extended.plugin_count++] = mark;
  *the_registry() = extended;
  return STATUS_OK;
}

static Status enrol_plugin(const char *path, void *library, Error *error) {
  const cb_plugin *plugin = dlsym(library, "coopbench_plugin");
  const cb_operator *op = dlsym(library, "coopbench_operator");
  if (!plugin && !op)
    return fail(error, STATUS_USAGE,
                "plugin '%s' does not export the symbol coopbench_plugin or coopbench_operator: "
                "define one as strategy.h describes, outside any namespace and without "
                "-fvisibility=hidden",
                path);
  if (plugin && (plugin->interface_version < 1 || plugin->interface_version > CB_INTERFACE_VERSION))
    return fail(error, STATUS_USAGE,
                "plugin '%s' was built for interface version %d, and this coopbench has versions "
                "1 to %d: rebuild it with this release's strategy.h",
                path, plugin->interface_version, CB_INTERFACE_VERSION);
  if (plugin && (plugin->count < 1 || !plugin->strategies))
    return fail(error, STATUS_USAGE, "plugin '%s' has no strategies", path);
  if (enrol_parts(plugin, op, error) == STATUS_OK) return STATUS_OK;
  return fail(error, STATUS_USAGE, "plugin '%s': %s", path, error->message);
}

/* dlopen passes over a file for another processor as if it were not there. */
static const char *why_not_loaded(const char *path) {
  const char *cause = dlerror();
  SCOPED(whole_file_close) WholeFile file = {0};
  SCOPED(whole_file_close) WholeFile own = {0};
  whole_file_open(path, SIZE_MAX, &file, &(Error){""});
  if (file.size < sizeof(Elf64_Ehdr) || memcmp(file.bytes, ELFMAG, SELFMAG) != 0)
    return "it is no shared library, and its name does not end in .cu or .py";
  const int machine = ((const Elf64_Ehdr *)file.bytes)->e_machine;
  if (machine == EM_CUDA)
    return "it is a cubin, which lacks the kernels' types. Give its .cu source, with --kernel";
  whole_file_open("/proc/self/exe", SIZE_MAX, &own, &(Error){""});
  if (!own.size || machine == ((const Elf64_Ehdr *)own.bytes)->e_machine) return cause;
  return "it was built for another kind of processor";
}

Status registry_load_plugin(const char *path, const char *name, Error *error) {
  /* Without a slash, dlopen would search the system's libraries instead. */
  char local[PATH_MAX + 2];
  snprintf(local, sizeof local, "%s%s", strchr(path, '/') ? "" : "./", path);
  void *library = dlopen(local, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return fail(error, STATUS_FILE, "cannot load plugin '%s': %s", name, why_not_loaded(path));
  const Status status = enrol_plugin(name, library, error);
  if (status != STATUS_OK) dlclose(library);
  return status;
}
