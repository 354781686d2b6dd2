#include "cli/result_files.h"
#include "compare/compare.h"

#include <math.h>

typedef struct {
  bool given;
  double value;
} Percent;

typedef struct {
  bool given;
  SectionId id;
} SectionFlag;

typedef struct {
  CompareOptions options;
  Percent fail_above, spread;
  List ignored;
  SectionFlag section;
} CompareSettings;

static const char *const format_names[] = {"auto", "table", "csv", "json", "markdown"};
static const Alias format_aliases[] = {{"md", FORMAT_MARKDOWN}, {0}};
static const Choices formats = {"format", format_names, FORMAT_MARKDOWN + 1, format_aliases};

static const char *const grouping_names[BY_COUNT] = {"auto",  "file",  "device",
                                                     "model", "label", "strategy"};
static const Alias grouping_aliases[] = {{"mechanism", BY_STRATEGY}, {0}};
static const Choices groupings = {"grouping", grouping_names, BY_COUNT, grouping_aliases};

static const Choices sections = {"section", section_names, SECTION_COUNT, NULL};

static const char *const ignorable_names[] = {"cache", "timing", "launch",      "offset",
                                              "input", "dtype",  "block_asked", "grid_asked"};
static const Field ignorable_fields[] = {FIELD_CACHE,       FIELD_TIMING,    FIELD_LAUNCH,
                                         FIELD_OFFSET,      FIELD_INPUT,     FIELD_DTYPE,
                                         FIELD_BLOCK_ASKED, FIELD_GRID_ASKED};
static const Choices ignorable = {"column", ignorable_names,
                                  sizeof ignorable_names / sizeof *ignorable_names, NULL};

static Status read_percent(const Option *option, const char *text, void *field, Error *error) {
  (void)option;
  char digits[NUMBER_SIZE] = "";
  const size_t length = strcspn(text, "%");
  if (length < sizeof digits && strlen(text) <= length + 1) memcpy(digits, text, length);
  const double value = strpbrk(digits, ", '") ? NAN : cell_value(digits);
  if (!isfinite(value) || value < 0)
    return fail(error, STATUS_USAGE, "'%s' is not a percentage, such as 5 or 2.5", text);
  *(Percent *)field = (Percent){true, value};
  return STATUS_OK;
}

static Status read_section(const Option *option, const char *text, void *field, Error *error) {
  SectionFlag *section = field;
  section->given = true;
  return read_choice(option, text, &section->id, error);
}

static Status run_compare(void *context, Operands files, Error *error) {
  CompareSettings *settings = context;
  CompareOptions *options = &settings->options;
  TRY(check_result_files(files, &options->schema, error));
  if (settings->spread.given && !options->outliers)
    return fail(error, STATUS_USAGE, "--spread needs --outliers");
  if (options->outliers && (options->baseline || options->by != BY_AUTO))
    return fail(error, STATUS_USAGE, "--outliers judges each card by its peers, so it takes no %s",
                options->baseline ? "--baseline" : "--by");
  options->paths = (const char *const *)files.items;
  options->path_count = files.count;
  options->fail_above = settings->fail_above.given ? settings->fail_above.value : NAN;
  options->spread = settings->spread.given ? settings->spread.value : NAN;
  options->section = settings->section.given ? settings->section.id : SECTION_COUNT;
  for (int i = 0; i < settings->ignored.count; i++)
    options->ignored[ignorable_fields[settings->ignored.items[i]]] = true;
  return compare_results(options, error);
}

static const Option options[] = {
    {.name = "fail-above",
     .value = "PCT",
     .help = "exit 1 if a case is clearly slower by more than this, is wrong or now fails",
     .read = read_percent,
     FIELD(CompareSettings, fail_above)},
    {.name = "baseline",
     .value = "NAME",
     .help =
         "what the others are judged against: a file, model, host, device id, label or strategy",
     .read = read_path,
     FIELD(CompareSettings, options.baseline)},
    {.name = "by",
     .value = "WHAT",
     .choices = &groupings,
     .preset = "auto",
     .help = "what stands side by side",
     .read = read_choice,
     FIELD(CompareSettings, options.by)},
    {.name = "ignore",
     .value = "LIST",
     .choices = &ignorable,
     .help = "match cases even where these columns differ",
     .read = read_choices,
     FIELD(CompareSettings, ignored)},
    {.name = "outliers",
     .help = "name the cards that are slower than others of their model",
     .read = read_switch,
     FIELD(CompareSettings, options.outliers)},
    {.name = "spread",
     .value = "PCT",
     .help = "how much slower a healthy card may be; by default taken from the cards, 4 to 8",
     .read = read_percent,
     FIELD(CompareSettings, spread)},
    {.name = "format",
     .value = "FORMAT",
     .choices = &formats,
     .preset = "auto",
     .help = "auto is a table on a terminal and CSV elsewhere",
     .read = read_choice,
     FIELD(CompareSettings, options.format)},
    {.name = "section",
     .value = "NAME",
     .choices = &sections,
     .help = "print only this table; CSV always holds one",
     .read = read_section,
     FIELD(CompareSettings, section)},
    SCHEMA_OPTION(CompareSettings, options.schema),
    {0}};

static const Example examples[] = {
    {"coopbench compare h100.csv h200.csv", "Two GPUs, case by case."},
    {"coopbench compare h100.csv", "The strategies of one GPU against CUB."},
    {"coopbench compare before.csv after.csv --fail-above 5", "A regression gate for CI."},
    {"coopbench compare --outliers out/*.csv", "Find the slow cards of a cluster."},
    {0}};

const Command compare_command = {
    .name = "compare",
    .summary = "Put GPUs, runs or strategies side by side, with a verdict",
    .description = "Lines up the same cases of run or sync results, and judges each against the "
                   "first file or device. A case is faster or slower only where the 95% intervals "
                   "separate. One file from one device compares its strategies. Needs no GPU.",
    .operands = "FILE...",
    .options = options,
    .examples = examples,
    .settings_size = sizeof(CompareSettings),
    .run = run_compare};
