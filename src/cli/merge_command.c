#include "cli/result_files.h"
#include "results/merge.h"

typedef struct {
  SchemaChoice schema;
} MergeSettings;

static Status run_merge(void *context, Operands files, Error *error) {
  MergeSettings *settings = context;
  TRY(check_result_files(files, &settings->schema, error));
  return merge_results((const char *const *)files.items, files.count, settings->schema, error);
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
    .settings_size = sizeof(MergeSettings),
    .run = run_merge};
