/* `plot` and `report`: the flags are checked here, and python/coopbench/pictures draws. */
#include "cli/filters.h"
#include "cli/python.h"
#include "io/whole_file.h"
#include "results/input_files.h"

#include <string.h>
#include <strings.h>

typedef struct {
  const char *output, *title;
  int kind, dpi;
  bool quiet;
} PictureSettings;

static PictureSettings settings;

static const char *const kind_names[] = {
    "auto",   "bandwidth", "time",     "speedup",  "gpus", "ratio", "sync",         "race",
    "shapes", "steps",     "segments", "headline", "busy", "sms",   "launch-shapes"};
static const Choices kinds = {"kind", kind_names, sizeof kind_names / sizeof *kind_names, NULL};

// clang-format off
#define PICTURE(member) FIELD(PictureSettings, member)

#define COMMON_OPTIONS(output_help)                                                                \
    {"output", 'o', VALUE("FILE", read_path), PICTURE(output), .help = (output_help)},             \
    {"title", VALUE("TEXT", read_text), PICTURE(title), .preset = "",                              \
     .help = "a title in place of the usual one"},                                                 \
    QUIET_OPTION(PictureSettings, quiet)

static Option plot_options[MAX_OPTIONS + 1] = {
    COMMON_OPTIONS("the picture to write or replace: .png, .svg or .pdf"),
    {"kind", 'k', NAME("KIND", kinds), PICTURE(kind), .preset = "auto",
     .help = "which picture; auto picks by what the results swept"},
    {"dpi", COUNT(30, 1200), PICTURE(dpi), .preset = "150", .help = "pixels per inch of a PNG"}};

static Option report_options[MAX_OPTIONS + 1] = {
    COMMON_OPTIONS("the page to write or replace: .html")};
// clang-format on

__attribute__((constructor)) static void complete_options(void) {
  add_filter_options(plot_options);
  add_filter_options(report_options);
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

static Status make(const Product *product, Arguments arguments, Error *error) {
  TRY(check_ending(product, settings.output, error));
  static InputFiles inputs;
  TRY(find_input_files(arguments.operands, arguments.operand_count, &inputs, error));
  for (size_t i = 0; i < inputs.files.count; i++) {
    const char *file = inputs.files.items[i].path;
    if (same_file(settings.output, file))
      return fail(error, STATUS_USAGE, "-o '%.400s' would overwrite the results in '%.400s'",
                  settings.output, file);
    pass_to_python(lasting_text("--file=%s", file));
  }
  for (const char *const *filter = typed_filters(); *filter; filter++)
    pass_to_python(lasting_text("--filter=%s", *filter));
  for (size_t i = 0; i < row_selection.filters.count; i++)
    pass_to_python(lasting_text("--filtered=%s", row_selection.filters.items[i].column));
  pass_to_python(lasting_text("--command=%s", product->command));
  pass_to_python(lasting_text("--output=%s", settings.output));
  pass_to_python(lasting_text("--title=%s", settings.title));
  pass_to_python(lasting_text("--kind=%s", kind_names[settings.kind]));
  pass_to_python(lasting_text("--dpi=%d", settings.dpi));
  if (settings.quiet) pass_to_python("--quiet");
  return exec_pictures(error);
}

static Status run_plot(Arguments arguments, Error *error) {
  static const Product picture = {"plot", {".png", ".svg", ".pdf"}, ".png, .svg or .pdf"};
  return make(&picture, arguments, error);
}

static Status run_report(Arguments arguments, Error *error) {
  static const Product page = {"report", {".html", ".htm"}, ".html"};
  return make(&page, arguments, error);
}

#define NEEDS_PYTHON                                                                               \
  "It needs no GPU, but Python with pandas and matplotlib. COOPBENCH_PYTHON names the Python to "  \
  "use. " FOLDERS

const Command plot_command = {
    .name = "plot",
    .summary = "Draw results as a PNG, SVG or PDF picture",
    .description =
        "Unlike cases never share a line: each gets its own panel. Of many cases the best "
        "covered are drawn, and the filters reach the others.\n" NEEDS_PYTHON,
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
    .settings = &settings,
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
    .settings = &settings,
    .run = run_report,
};
