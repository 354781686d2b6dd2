/* The --op flag, whose names a plugin can add to. */
#pragma once

#include "cli/values.h"

/* The built-in operators, then from CB_OP_COUNT on those of the registry. */
extern Choices operator_names;

/* Fills operator_names from the registry. */
void learn_operator_names(void);

/* Turns the texts of --op into indices of operator_names, once plugins are loaded. */
Status parse_operators(const TextList *texts, List *operators, Error *error);
