/* `plot` and `report`: the flags are checked here, and bench/coopbench_plot does the drawing. */
#include "cli/output.h"
#include "cli/python.h"
#include "cli/run/settings.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct {
  const char *output, *title;
  int kind, dpi;
  bool quiet;
  List algos, ops, dtypes, sizes, caches, timings, launches;
  TextList strategies, mechanisms, devices, hosts, labels;
} Settings;

static const char *const kind_names[] = {"auto", "bandwidth", "time",  "speedup",  "gpus",
                                         "sync", "race",      "steps", "segments", "headline"};
static const Choices kinds = {"kind", kind_names, sizeof kind_names / sizeof *kind_names, NULL};

static const Option *run_option_like(const Option *filter) {
  const Option *option = run_options;
  while (strcmp(option->name, filter->name) != 0) option++;
  return option;
}

/* A case is picked out in the very words that asked for it, aliases and ranges included. */
static Status read_like_run(const Option *filter, const char *text, void *field, Error *error) {
  const Option *option = run_option_like(filter);
  return option->read(option, text, field, error);
}

#define FILTER(name_, letter_, member, value_, read_, help_)                                       \
  {.name = (name_),                                                                                \
   .letter = (letter_),                                                                            \
   .value = (value_),                                                                              \
   .help = (help_),                                                                                \
   .read = (read_),                                                                                \
   FIELD(Settings, member)}

/* Each filter but --size has the name of its column. */
// clang-format off
#define FILTER_OPTIONS                                                                             \
  FILTER("algo", 'a', algos, "LIST", read_like_run, "only these algorithms"),                      \
  FILTER("op", 0, ops, "LIST", read_like_run, "only these operators"),                             \
  FILTER("dtype", 't', dtypes, "LIST", read_like_run, "only these types"),                         \
  FILTER("size", 'n', sizes, "LIST", read_like_run, "only these sizes"),                           \
  FILTER("cache", 0, caches, "LIST", read_like_run, "only these cache states"),                    \
  FILTER("timing", 0, timings, "LIST", read_like_run, "only these timings"),                       \
  FILTER("launch", 0, launches, "LIST", read_like_run, "only these launch modes"),                 \
  FILTER("strategy", 's', strategies, "LIST", read_texts, "only these strategies, beside CUB"),    \
  FILTER("mechanism", 0, mechanisms, "LIST", read_texts, "only these mechanisms of `sync`"),       \
  FILTER("device", 'd', devices, "LIST", read_texts, "only models with this in their name"),       \
  FILTER("host", 0, hosts, "LIST", read_texts, "only hosts with this in their name"),              \
  FILTER("label", 0, labels, "TEXT", read_texts, "only rows with this in their label")
// clang-format on

#define COMMON_OPTIONS(output_help)                                                                \
  {.name = "output",                                                                               \
   .letter = 'o',                                                                                  \
   .value = "FILE",                                                                                \
   .help = (output_help),                                                                          \
   .read = read_path,                                                                              \
   FIELD(Settings, output)},                                                                       \
      {.name = "title",                                                                            \
       .value = "TEXT",                                                                            \
       .help = "a title in place of the usual one",                                                \
       .preset = "",                                                                               \
       .read = read_text,                                                                          \
       FIELD(Settings, title)},                                                                    \
      QUIET_OPTION(Settings, quiet)

static const Option plot_options[] = {
    COMMON_OPTIONS("the picture to write or replace: .png, .svg or .pdf"),
    {.name = "kind",
     .letter = 'k',
     .value = "KIND",
     .help = "which picture; auto picks by what the results swept",
     .choices = &kinds,
     .preset = "auto",
     .read = read_choice,
     FIELD(Settings, kind)},
    {.name = "dpi",
     .value = "N",
     .help = "pixels per inch of a PNG",
     .preset = "150",
     .min = 30,
     .max = 1200,
     .read = read_int,
     FIELD(Settings, dpi)},
    FILTER_OPTIONS,
    {0}};

static const Option report_options[] = {
    COMMON_OPTIONS("the page to write or replace: .html"), FILTER_OPTIONS, {0}};

static void keep_list(const Option *option, const List *list, PythonArguments *arguments) {
  for (int i = 0; i < list->count && !list->all; i++) {
    const int64_t item = list->items[i];
    if (option->choices)
      add_python_argument(arguments, "--keep=%s=%s", option->name, option->choices->names[item]);
    else
      add_python_argument(arguments, "--keep=n=%" PRId64, item);
  }
}

/* Names in results are open-ended (plugins, hosts), so only the package can check them. */
static void keep_texts(const Option *option, const TextList *list, PythonArguments *arguments) {
  const char *separators = strcmp(option->value, "LIST") == 0 ? "," : "";
  for (int i = 0; i < list->count; i++)
    for (const char *item = list->items[i]; *item; item += strspn(item, separators)) {
      const int length = (int)strcspn(item, separators);
      add_python_argument(arguments, "--keep=%s=%.*s", option->name, length, item);
      item += length;
    }
}

static void add_filters(const Settings *settings, PythonArguments *arguments) {
  static const Option filters[] = {FILTER_OPTIONS, {0}};
  for (const Option *option = filters; option->name; option++) {
    const void *field = (const char *)settings + option->offset;
    if (option->read == read_texts)
      keep_texts(option, field, arguments);
    else
      keep_list(run_option_like(option), field, arguments);
  }
}

typedef struct {
  const char *command;
  const char *endings[4]; /* ends with NULL */
  const char *endings_in_words;
} Product;

static Status check_ending(const Product *product, const char *output, Error *error) {
  if (!output)
    return fail(error, STATUS_USAGE, "%s needs -o and a name that ends in %s", product->command,
                product->endings_in_words);
  const char *ending = strrchr(output, '.');
  for (const char *const *known = product->endings; ending && *known; known++)
    if (strcasecmp(ending, *known) == 0) return STATUS_OK;
  return fail(error, STATUS_USAGE, "-o '%.800s': the name must end in %s", output,
              product->endings_in_words);
}

static Status check_inputs(const char *output, Operands files, Error *error) {
  if (files.count == 0)
    return fail(error, STATUS_USAGE, "name at least one results file, or - for standard input");
  struct stat target, input;
  if (stat(output, &target) != 0) return STATUS_OK;
  for (int i = 0; i < files.count; i++)
    if (stat(files.items[i], &input) == 0 && input.st_dev == target.st_dev &&
        input.st_ino == target.st_ino)
      return fail(error, STATUS_USAGE, "-o '%.400s' would overwrite the results in '%.400s'",
                  output, files.items[i]);
  return STATUS_OK;
}

static Status make(const Product *product, const Settings *settings, Operands files, Error *error) {
  TRY(check_ending(product, settings->output, error));
  TRY(check_inputs(settings->output, files, error));
  PythonArguments arguments = {0};
  add_python_argument(&arguments, "--command=%s", product->command);
  add_python_argument(&arguments, "--output=%s", settings->output);
  add_python_argument(&arguments, "--title=%s", settings->title);
  add_python_argument(&arguments, "--kind=%s", kind_names[settings->kind]);
  add_python_argument(&arguments, "--dpi=%d", settings->dpi);
  if (settings->quiet) add_python_argument(&arguments, "--quiet");
  add_filters(settings, &arguments);
  for (int i = 0; i < files.count; i++)
    add_python_argument(&arguments, "--file=%s", files.items[i]);
  return exec_plot_package(&arguments, error);
}

static Status run_plot(void *settings, Operands files, Error *error) {
  static const Product picture = {"plot", {".png", ".svg", ".pdf"}, ".png, .svg or .pdf"};
  return make(&picture, settings, files, error);
}

static Status run_report(void *settings, Operands files, Error *error) {
  static const Product page = {"report", {".html", ".htm"}, ".html"};
  return make(&page, settings, files, error);
}

#define NEEDS_PYTHON                                                                               \
  "It needs no GPU, but Python with pandas and matplotlib. COOPBENCH_PYTHON names the Python to "  \
  "use."

const Command plot_command = {
    .name = "plot",
    .summary = "Draw results as a PNG, SVG or PDF picture",
    .description =
        "Unlike cases never share a line: each gets its own panel. Of many cases the best "
        "covered are drawn, and the filters reach the others. They take values as `coopbench run` "
        "does.\n" NEEDS_PYTHON,
    .operands = "FILE...",
    .options = plot_options,
    .examples =
        (const Example[]){
            {"coopbench plot sweep.csv -o sweep.png", "Draw the picture that suits the results."},
            {"coopbench plot h100.csv h200.csv --kind bandwidth --algo scan -o scan.pdf",
             "Scan bandwidth against size, with a column for each GPU."},
            {"coopbench plot standard.csv --kind speedup -o speedup.svg",
             "Speed-up over CUB for each type and size."},
            {0}},
    .settings_size = sizeof(Settings),
    .run = run_plot,
};

const Command report_command = {
    .name = "report",
    .summary = "Write results as one self-contained HTML page",
    .description = "The verdict comes first, then pictures, sortable tables, hardware and "
                   "method.\n" NEEDS_PYTHON,
    .operands = "FILE...",
    .options = report_options,
    .examples = (const Example[]){{"coopbench report standard.csv sync.csv -o report.html",
                                   "Everything measured on one GPU."},
                                  {0}},
    .settings_size = sizeof(Settings),
    .run = run_report,
};
