#include "cli/strategies.h"

#include "cli/plugins.h"
#include "core/names.h"
#include "device/registry.h"

/* A script that names one of these gets a skipped row, never a usage error, where it is missing. */
static const char *const lasting_names[] = {
    "multi-launch",     "grid-sync", "block-draining", "cub",        "pipeline",     "look-back",
    "dependent-launch", "atomic",    "cluster",        "mailbox",    "single-block", "auto",
    "cub-reproducible", "ticket",    "fallback",       "cub-atomic", "exact"};

static const char *names[MAX_LIST];
Choices strategy_names = {.what = "strategy", .names = names};

static void learn(const char *name) {
  if (strategy_names.count < MAX_LIST && find_choice(&strategy_names, name) < 0)
    names[strategy_names.count++] = name;
}

void learn_strategy_names(void) {
  strategy_names.count = 0;
  for (size_t i = 0; i < sizeof lasting_names / sizeof *lasting_names; i++) learn(lasting_names[i]);
  for (int on_cpu = 0; on_cpu <= 1; on_cpu++)
    for (const cb_strategy *const *strategy = registry_strategies(on_cpu); *strategy; strategy++)
      learn((*strategy)->name);
}

static Status add_strategy(const Option *option, const char *text, void *field, Error *error) {
  TextList *strategies = field;
  if (same_name(text, "all")) {
    strategies->all = true;
    return STATUS_OK;
  }
  int index = 0;
  if (find_choice(&strategy_names, text) < 0) TRY(load_peer(text, error));
  TRY(read_choice(option, text, &index, error));
  if (strategies->count == MAX_LIST)
    return fail(error, STATUS_USAGE, "a list holds at most %d values", MAX_LIST);
  strategies->items[strategies->count++] = names[index];
  return STATUS_OK;
}

Status parse_strategies(const TextList *texts, TextList *strategies, Error *error) {
  static const Option list = {LIST_OF(add_strategy), .choices = &strategy_names};
  for (int i = 0; i < texts->count; i++) {
    const Status status = read_list(&list, texts->items[i], strategies, error);
    if (status) return fail(error, status, "--strategy: %s", error->message);
  }
  return STATUS_OK;
}
