/* The --strategy flag. */
#pragma once

#include "cli/values.h"

/* Every name that --strategy takes, whether or not this build or device has the strategy. */
extern Choices strategy_names;

/* Fills strategy_names from the registry. */
void learn_strategy_names(void);

/* Turns the texts of --strategy into canonical names, once plugins are loaded. Repeats
 * are kept, and `all` only sets the list's flag. */
Status parse_strategies(const TextList *texts, TextList *strategies, Error *error);
