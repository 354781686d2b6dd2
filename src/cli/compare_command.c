#include "cli/filters.h"
#include "compare/compare.h"

#include <math.h>

typedef struct {
  CompareOptions options;
  List ignored;
} CompareSettings;

static CompareSettings settings = {
    .options = {
        .selection = &row_selection, .fail_above = NAN, .spread = NAN, .section = SECTIONS_USUAL}};

static const char *const format_names[] = {"auto", "table", "csv", "json", "markdown"};
static const Alias format_aliases[] = {{"md", FORMAT_MARKDOWN}, {0}};
static const Choices formats = {"format", format_names, FORMAT_MARKDOWN + 1, format_aliases};

static const char *const grouping_names[BY_COUNT] = {"auto",  "file",  "device",
                                                     "model", "label", "strategy"};
static const Alias grouping_aliases[] = {{"mechanism", BY_STRATEGY}, {0}};
static const Choices groupings = {"grouping", grouping_names, BY_COUNT, grouping_aliases};

static const Choices sections = {"section", section_names, SECTIONS_ALL + 1, NULL};

static const char *ignorable_names[FIELD_COUNT];
static Field ignorable_fields[FIELD_COUNT];
static Choices ignorable = {.what = "column", .names = ignorable_names};

static void list_ignorable_columns(void) {
  for (int i = 0; i < schemas[SCHEMA_RUN].column_count; i++) {
    const Column *column = &schemas[SCHEMA_RUN].columns[i];
    if (!(column->flags & COLUMN_IGNORABLE)) continue;
    ignorable_names[ignorable.count] = column->name;
    ignorable_fields[ignorable.count++] = column->field;
  }
}

static Status read_percent(const Option *option, const char *text, void *field, Error *error) {
  (void)option;
  char digits[NUMBER_SIZE] = "";
  const size_t length = strcspn(text, "%");
  if (length < sizeof digits && strlen(text) <= length + 1) memcpy(digits, text, length);
  const double value = strpbrk(digits, ", '") ? NAN : cell_value(digits);
  if (!isfinite(value) || value < 0)
    return fail(error, STATUS_USAGE, "'%s' is not a percentage, such as 5 or 2.5", text);
  *(double *)field = value;
  return STATUS_OK;
}

static Status run_compare(Arguments arguments, Error *error) {
  CompareOptions *options = &settings.options;
  if (!isnan(options->spread) && !options->outliers)
    return fail(error, STATUS_USAGE, "--spread needs --outliers");
  if (options->outliers && (options->baseline || options->by != BY_AUTO))
    return fail(error, STATUS_USAGE, "--outliers judges each card by its peers, so it takes no %s",
                options->baseline ? "--baseline" : "--by");
  TRY(find_input_files(arguments.operands, arguments.operand_count, &options->inputs, error));
  const bool picks_by_name = arguments.operand_count == 1 && options->inputs.sources.count > 1 &&
                             !options->baseline && !options->outliers && options->by != BY_STRATEGY;
  if (picks_by_name && !isnan(options->fail_above))
    return fail(error, STATUS_USAGE,
                "--fail-above on one folder needs --baseline, or the order of the names would "
                "choose '%.400s'. Or name both, as in `compare before after`",
                options->inputs.sources.items[0].name);
  infer_schema(&row_selection);
  for (int i = 0; i < settings.ignored.count; i++)
    options->ignored[ignorable_fields[settings.ignored.items[i]]] = true;
  return compare_results(options, error);
}

// clang-format off
static Option options[MAX_OPTIONS + 1] = {
    {"baseline", VALUE("NAME", read_path), FIELD(CompareSettings, options.baseline),
     .help = "what the others are judged against: a file, folder, model, host, device id, label or "
             "strategy",
     .topic = "What to compare"},
    {"by", NAME("WHAT", groupings), FIELD(CompareSettings, options.by), .preset = "auto",
     .help = "what to set side by side; auto is each card of each file"},
    {"ignore", NAMES(ignorable), FIELD(CompareSettings, ignored),
     .help = "match cases even where these columns differ"},
    SCHEMA_OPTION,
    {"fail-above", VALUE("PCT", read_percent), FIELD(CompareSettings, options.fail_above),
     .help = "exit 1 if a case is clearly slower by more than this, is wrong or now fails",
     .topic = "Finding regressions and slow cards"},
    {"outliers", SWITCH, FIELD(CompareSettings, options.outliers),
     .help = "name the cards that are slower than others of their model"},
    {"spread", VALUE("PCT", read_percent), FIELD(CompareSettings, options.spread),
     .help = "how much slower a healthy card may be; by default taken from the cards, 4 to 8"},
    {"format", NAME("FORMAT", formats), FIELD(CompareSettings, options.format), .preset = "auto",
     .help = "auto is a table on a terminal and CSV elsewhere", .topic = "Output"},
    {"section", NAME("NAME", sections), FIELD(CompareSettings, options.section),
     .help = "print this in place of the summary; CSV holds one section"}};
// clang-format on

/* Runs before main, so that help and completion have the names too. */
__attribute__((constructor)) static void complete_options(void) {
  list_ignorable_columns();
  add_filter_options(options);
}

static const Example examples[] = {
    {"coopbench compare h100.csv h200.csv", "Which of two GPUs is faster, and where."},
    {"coopbench compare h100/ h200/ -a scan --section cases", "Each scan in two folders."},
    {"coopbench compare h100.csv", "The strategies of one GPU against CUB."},
    {"coopbench compare before.csv after.csv --fail-above 5", "A regression gate for CI."},
    {"coopbench compare --outliers out/", "Find the slow cards of a cluster."},
    {0}};

const Command compare_command = {
    .name = "compare",
    .summary = "Put GPUs, runs or strategies side by side, with a verdict",
    .description =
        "Lines up the same cases of run or sync results, and judges each against the "
        "first file, folder or device. A case is faster or slower only where the 95% intervals "
        "separate. One file from one device compares its strategies. Needs no GPU. " FOLDERS,
    .operands = "FILE...",
    .options = options,
    .examples = examples,
    .settings = &settings,
    .run = run_compare};
