/* `plot` and `report`: the flags are checked here, and python/coopbench/pictures draws. */
#include "cli/python.h"
#include "cli/run.h"
#include "core/buffer.h"
#include "io/whole_file.h"
#include "results/schema.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

typedef struct {
  const char *output, *title;
  int kind, dpi;
  bool quiet;
} PictureSettings;

static PictureSettings settings;

static const char *const kind_names[] = {"auto",   "bandwidth", "time",     "speedup",
                                         "gpus",   "ratio",     "sync",     "race",
                                         "shapes", "steps",     "segments", "headline"};
static const Choices kinds = {"kind", kind_names, sizeof kind_names / sizeof *kind_names, NULL};

/* Takes values as `run` does, with the same aliases and ranges, and passes on each. */
static Status keep_like_run(const Option *filter, const char *text, void *field, Error *error) {
  (void)field;
  const Option *model = run_option(filter->name);
  const char *column = strcmp(filter->name, "size") == 0 ? "n" : filter->name;
  List list = {0};
  TRY(model->read(model, text, &list, error));
  if (list.all) pass_to_pictures(lasting_text("--keep=%s=all", column));
  for (int i = 0; i < list.count; i++) {
    const char *value = model->choices ? model->choices->names[list.items[i]]
                                       : lasting_text("%" PRId64, list.items[i]);
    pass_to_pictures(lasting_text("--keep=%s=%s", column, value));
  }
  return STATUS_OK;
}

/* A plugin or a host can have any name, so Python checks these, against the rows. */
static Status keep_text(const Option *filter, const char *text, void *field, Error *error) {
  (void)field;
  TRY(read_path(filter, text, (void *)&text, error)); /* refuses an empty one */
  pass_to_pictures(lasting_text("--keep=%s=%s", filter->name, text));
  return STATUS_OK;
}

// clang-format off
#define PICTURE(member) FIELD(PictureSettings, member)

static const Option text_filters[] = {
    {"strategy", 's', VALUE("LIST", keep_text), .help = "only these strategies, beside CUB"},
    {"mechanism", VALUE("LIST", keep_text), .help = "only these mechanisms of `sync`"},
    {"device", 'd', VALUE("LIST", keep_text), .help = "only models with this in their name"},
    {"host", VALUE("LIST", keep_text), .help = "only hosts with this in their name"},
    {"label", VALUE("TEXT", keep_text), .help = "only rows with this in their label"},
    {0}};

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

static void add_filter_options(Option *options) {
  while (options->name) options++;
  for (int i = 0; i < schemas[SCHEMA_RUN].column_count; i++) {
    const Column *column = &schemas[SCHEMA_RUN].columns[i];
    if (!(column->flags & COLUMN_FILTER)) continue;
    const Option *model = run_option(column->field == FIELD_N ? "size" : column->name);
    const char *help = lasting_text("keep only these values of %s", column->name);
    *options++ = (Option){model->name, model->letter, VALUE("LIST", keep_like_run), .help = help};
  }
  memcpy(options, text_filters, sizeof text_filters);
}

/* Runs before main, so that help and completion have the filters too. */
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
  for (int i = 0; i < arguments.operand_count; i++) {
    const char *file = arguments.operands[i];
    if (same_file(settings.output, file))
      return fail(error, STATUS_USAGE, "-o '%.400s' would overwrite the results in '%.400s'",
                  settings.output, file);
    pass_to_pictures(lasting_text("--file=%s", file));
  }
  pass_to_pictures(lasting_text("--command=%s", product->command));
  pass_to_pictures(lasting_text("--output=%s", settings.output));
  pass_to_pictures(lasting_text("--title=%s", settings.title));
  pass_to_pictures(lasting_text("--kind=%s", kind_names[settings.kind]));
  pass_to_pictures(lasting_text("--dpi=%d", settings.dpi));
  if (settings.quiet) pass_to_pictures("--quiet");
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
