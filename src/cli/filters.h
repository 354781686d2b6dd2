/* The flags with which compare, merge, plot and report pick rows. */
#pragma once

#include "cli/values.h"
#include "results/selection.h"

/* What they chose. A process runs one command, so there is one. */
extern Selection row_selection;

/* Each filter as it was typed, such as --size=2^10..2^20, ending with NULL. */
const char *const *typed_filters(void);

/* Appends the filters to a table with room for them. Call it from a constructor, so that help and
 * completion have them too. */
void add_filter_options(Option *options);

#define FOLDERS "A FILE may be a folder, which stands for the results files at any depth in it."

ValueReader read_schema;
extern const Choices schema_choices;

// clang-format off
#define SCHEMA_OPTION                                                                              \
  {"schema", VALUE("NAME", read_schema), .choices = &schema_choices,                               \
   .help = "take only these rows from files that hold both kinds"}
// clang-format on
