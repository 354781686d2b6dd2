/* The --strategy and --plugin flags. */
#ifndef COOPBENCH_CLI_STRATEGIES_H
#define COOPBENCH_CLI_STRATEGIES_H

#include "cli/values.h"

/* Every name that --strategy takes, whether or not this build or device has the strategy. */
extern Choices strategy_names;

/* Fills strategy_names from the registry. */
void learn_strategy_names(void);

Status load_plugins(const TextList *paths, Error *error);

/* Turns the texts of --strategy into indices of strategy_names, once plugins are loaded. Repeats
 * are kept, and `all` only sets the list's flag. */
Status parse_strategies(const TextList *texts, List *strategies, Error *error);

#define PLUGIN_OPTION(Settings, member)                                                            \
  {.name = "plugin",                                                                               \
   .value = "FILE.so",                                                                             \
   .help = "add your own strategies; may be repeated",                                             \
   .read = read_texts,                                                                             \
   FIELD(Settings, member)}

#endif
