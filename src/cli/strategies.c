#include "cli/strategies.h"

#include "base/names.h"
#include "device/registry.h"

/* A script that names one of these gets a skipped row, never a usage error, where it is missing. */
static const char *const lasting_names[] = {
    "multi-launch",     "grid-sync", "block-draining", "cub",     "pipeline",     "look-back",
    "dependent-launch", "atomic",    "cluster",        "mailbox", "single-block", "auto",
    "cub-reproducible"};

static const char *names[MAX_LIST];
Choices strategy_names = {.what = "strategy", .names = names};

static void learn(const char *name) {
  if (strategy_names.count < MAX_LIST && find_choice(&strategy_names, name) < 0)
    names[strategy_names.count++] = name;
}

void learn_strategy_names(void) {
  for (size_t i = 0; i < sizeof lasting_names / sizeof *lasting_names; i++) learn(lasting_names[i]);
  for (int on_cpu = 0; on_cpu <= 1; on_cpu++)
    for (const cb_strategy *const *strategy = registry_strategies(on_cpu); *strategy; strategy++)
      learn((*strategy)->name);
}

Status load_plugins(const TextList *paths, Error *error) {
  for (int i = 0; i < paths->count; i++) TRY(registry_load_plugin(paths->items[i], error));
  learn_strategy_names();
  return STATUS_OK;
}

static Status add_strategies(const char *text, List *strategies, Error *error) {
  for (const char *rest = text; rest;) {
    char item[MAX_ITEM_LENGTH + 1];
    TRY(next_item(&rest, item, error));
    if (same_name(item, "all")) {
      strategies->all = true;
      continue;
    }
    int index = 0;
    TRY(parse_choice(&strategy_names, item, &index, error));
    TRY(list_add(strategies, index, error));
  }
  return STATUS_OK;
}

Status parse_strategies(const TextList *texts, List *strategies, Error *error) {
  Error cause;
  for (int i = 0; i < texts->count; i++)
    if (add_strategies(texts->items[i], strategies, &cause))
      return fail(error, STATUS_USAGE, "--strategy: %.950s", cause.message);
  return STATUS_OK;
}
