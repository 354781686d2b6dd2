#include "cli/filters.h"
#include "results/merge.h"

typedef struct {
  int format;
} MergeSettings;

static MergeSettings settings;

static Status run_merge(Arguments arguments, Error *error) {
  static InputFiles inputs;
  TRY(find_input_files(arguments.operands, arguments.operand_count, &inputs, error));
  infer_schema(&row_selection);
  return merge_results(&inputs, &row_selection, error);
}

static Option options[MAX_OPTIONS + 1] = {SCHEMA_OPTION};

__attribute__((constructor)) static void complete_options(void) { add_filter_options(options); }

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
