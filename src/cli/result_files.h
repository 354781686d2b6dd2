/* What `merge` and `compare` share: FILE operands and --schema. */
#ifndef COOPBENCH_CLI_RESULT_FILES_H
#define COOPBENCH_CLI_RESULT_FILES_H

#include "cli/values.h"
#include "results/reader/reader.h"

extern const Choices schema_choices;

ValueReader read_schema; /* SchemaChoice */

/* Fails if there is no file, and completes a choice that --schema left open. */
Status check_result_files(Operands files, SchemaChoice *choice, Error *error);

#define SCHEMA_OPTION(Settings, member)                                                            \
  {.name = "schema",                                                                               \
   .value = "NAME",                                                                                \
   .choices = &schema_choices,                                                                     \
   .help = "take only these rows from files that hold both kinds",                                 \
   .read = read_schema,                                                                            \
   FIELD(Settings, member)}

#endif
