#include "cli/filters.h"
#include "results/merge.h"

typedef struct {
  int as_table;
} MergeSettings;

static MergeSettings settings;

static Status run_merge(Arguments arguments, Error *error) {
  static InputFiles inputs;
  TRY(find_input_files(arguments.operands, arguments.operand_count, &inputs, error));
  infer_schema(&row_selection);
  return merge_results(&inputs, &row_selection, settings.as_table, error);
}

static const Choices formats = {"format", (const char *const[]){"csv", "table"}, 2, NULL};

static Option options[MAX_OPTIONS + 1] = {{"format", NAME("FORMAT", formats),
                                           FIELD(MergeSettings, as_table), .preset = "csv",
                                           .help = "a table shows the rows as run or sync did"},
                                          SCHEMA_OPTION};

__attribute__((constructor)) static void complete_options(void) { add_filter_options(options); }

static const Example examples[] = {
    {"coopbench merge out/ > all.csv", "Gather the files of many nodes."},
    {"coopbench merge from-excel.csv > clean.csv", "Undo what a spreadsheet did to a file."},
    {"coopbench merge h100.csv -n 1e8 -t f32 --format table", "Look at saved races again."},
    {0}};

const Command merge_command = {
    .name = "merge",
    .summary = "Join results files into one clean CSV on standard output",
    .description =
        "Reads CSV in any form that a spreadsheet or cat leaves it, and JSON. Keeps "
        "every row, and any columns of your own. Prints nothing if a file is damaged. " FOLDERS,
    .operands = "FILE...",
    .options = options,
    .examples = examples,
    .settings = &settings,
    .run = run_merge};
