#include "cli/values.h"
#include "results/merge.h"

typedef struct {
  SchemaChoice schema;
} MergeSettings;

static MergeSettings settings = {.schema.schema = SCHEMA_COUNT};

static Status run_merge(Arguments arguments, Error *error) {
  return merge_results((const char *const *)arguments.operands, arguments.operand_count,
                       settings.schema, error);
}

static const Option options[] = {SCHEMA_OPTION(MergeSettings, schema), {0}};

static const Example examples[] = {
    {"coopbench merge out/*.csv > all.csv", "Gather the files of many nodes."},
    {"coopbench merge from-excel.csv > clean.csv", "Undo what a spreadsheet did to a file."},
    {0}};

const Command merge_command = {
    .name = "merge",
    .summary = "Join results files into one clean CSV on standard output",
    .description = "Reads CSV in any form that a spreadsheet or cat leaves it, and JSON. Keeps "
                   "every row, and any columns of your own. Prints nothing if a file is damaged.",
    .operands = "FILE...",
    .options = options,
    .examples = examples,
    .settings = &settings,
    .run = run_merge};
