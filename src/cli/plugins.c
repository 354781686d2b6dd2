#include "cli/plugins.h"

#include "cli/kernel_file.h"
#include "cli/operators.h"
#include "cli/python.h"
#include "cli/strategies.h"
#include "core/buffer.h"
#include "core/names.h"
#include "device/registry.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

static const char *const peers[] = {"torch", "cupy", "numpy", "python-auto"};

Status (*load_in_python)(const char *source, const char *const *names, Error *error);

static TextList brought;
static int handed_over;
static ARRAY(char *) command;

const TextList *brought_strategies(void) { return &brought; }

/* The registry holds far fewer than a list. */
void bring_strategy(const char *name) {
  if (find_text(&brought, name) < 0) brought.items[brought.count++] = name;
}

void mark_handed_over(void) { handed_over = brought.count; }

bool is_handed_over(const char *strategy) {
  const int place = find_text(&brought, strategy);
  return place >= 0 && place < handed_over;
}

void forget_plugins(void) { brought.count = handed_over = 0; }

void remember_command(char *const *words) {
  for (command.count = 0; *words; words++) PUSH(command, lasting_text("%s", *words));
  PUSH(command, NULL);
}

Status read_plugin(const Option *option, const char *text, void *field, Error *error) {
  return read_texts(option, text, &((PluginFlags *)field)->files, error);
}

/* It becomes a line of C++, so it may hold no more than a name can. */
static bool is_function_name(const char *name) {
  for (const char *at = name; *at; at++)
    if (!isalnum((unsigned char)*at) && !strchr("_:<>, ", *at)) return false;
  return is_plain_name(strategy_of_kernel(name));
}

/* The commas between a template's arguments do not part the list. */
Status read_kernels(const Option *option, const char *text, void *field, Error *error) {
  PluginFlags *flags = field;
  for (const char *at = text;; at++) {
    const char *start = at += strspn(at, " ");
    for (int depth = 0; *at && (depth > 0 || *at != ','); at++)
      depth += (*at == '<') - (*at == '>');
    const char *name = lasting_text("%.*s", (int)(at - start), start);
    if (!is_function_name(name))
      return fail(
          error, STATUS_USAGE,
          "'%.100s' is not the name of a function, such as reduce or 'sums::reduce<float>', "
          "with at most %d characters",
          name, MAX_NAME_LENGTH);
    TRY(read_texts(option, name, &flags->kernels, error));
    TRY(list_add(&flags->files_before, flags->files.count, error));
    if (!*at) return STATUS_OK;
  }
}

static bool ends_with(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  return dot && same_name(dot, ending);
}

static bool is_source(const char *path) { return ends_with(path, ".cu") || ends_with(path, ".py"); }

/* The last source file before a --kernel, or else the first after it; or -1. */
static int file_of_kernel(const PluginFlags *flags, int kernel) {
  int found = -1;
  for (int i = 0; i < flags->files.count; i++)
    if (is_source(flags->files.items[i]) && (found < 0 || i < flags->files_before.items[kernel]))
      found = i;
  return found;
}

static Status load_file(const PluginFlags *flags, int index, Error *error) {
  const char *path = flags->files.items[index];
  TextList kernels = {0};
  for (int i = 0; i < flags->kernels.count && kernels.count < MAX_LIST - 1; i++)
    if (file_of_kernel(flags, i) == index) kernels.items[kernels.count++] = flags->kernels.items[i];
  if (access(path, R_OK) != 0)
    return fail(error, STATUS_FILE, "cannot read plugin '%s': %s", path, strerror(errno));
  if (ends_with(path, ".py"))
    return load_in_python ? load_in_python(path, kernels.items, error)
                          : exec_functions(command.items, error);
  if (!ends_with(path, ".cu")) return registry_load_plugin(path, path, error);
  TRY(load_kernel_file(path, &kernels, error));
  for (int i = 0; i < kernels.count; i++) bring_strategy(strategy_of_kernel(kernels.items[i]));
  return STATUS_OK;
}

Status load_plugins(const PluginFlags *flags, Error *error) {
  for (int i = 0; i < flags->files.count; i++) TRY(load_file(flags, i, error));
  if (flags->kernels.count && file_of_kernel(flags, 0) < 0)
    return fail(error, STATUS_USAGE, "--kernel needs the file that has it: add --plugin FILE.cu");
  learn_strategy_names();
  learn_operator_names();
  return STATUS_OK;
}

Status load_peer(const char *name, Error *error) {
  const int peer = find_choice(&(Choices){"peer", peers, sizeof peers / sizeof *peers}, name);
  if (peer < 0) return STATUS_OK;
  if (!load_in_python) return exec_functions(command.items, error);
  TRY(load_in_python(peers[peer], NULL, error));
  learn_strategy_names();
  return STATUS_OK;
}
