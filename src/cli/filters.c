#include "cli/filters.h"

#include "cli/run.h"

#include <inttypes.h>

Selection row_selection = {.schema = SCHEMA_COUNT};
static ARRAY(const char *) typed;
static InternTable unfiltered; /* the columns whose filters were given `all` */

static const char *const schema_names[SCHEMA_COUNT] = {"run", "sync"};
static const Alias schema_aliases[] = {{"run/1", SCHEMA_RUN}, {"sync/1", SCHEMA_SYNC}, {0}};
const Choices schema_choices = {"schema", schema_names, SCHEMA_COUNT, schema_aliases};

Status read_schema(const Option *option, const char *text, void *field, Error *error) {
  (void)field;
  row_selection.is_asked = true;
  return read_choice(option, text, &row_selection.schema, error);
}

const char *const *typed_filters(void) {
  PUSH(typed, NULL);
  typed.count--;
  return typed.items;
}

/* NULL unless the filter is one of the flags of `run`. */
static const Column *column_set_by(const Option *filter) {
  for (int i = 0; i < schemas[SCHEMA_RUN].column_count; i++) {
    const Column *column = &schemas[SCHEMA_RUN].columns[i];
    if (column->flags & COLUMN_FILTER && !strcmp(column_flag(column), filter->name)) return column;
  }
  return NULL;
}

static const char *column_of(const Option *filter) {
  const Column *column = column_set_by(filter);
  if (column) return column->name;
  return strcmp(filter->name, "cub-version") ? filter->name : "cub_version";
}

static Status keep_value(const Option *filter, const char *text, void *field, Error *error) {
  (void)field;
  TRY(read_path(filter, text, (void *)&text, error)); /* refuses an empty one */
  const char *column = column_of(filter);
  if (intern_find(&unfiltered, column, strlen(column)) == NO_ID)
    add_wanted_value(&row_selection, column, lasting_text("%s", text));
  return STATUS_OK;
}

/* `all` lifts the filter, whatever else the flag is given before or after. */
static Status keep_all(const Option *filter) {
  intern_text(&unfiltered, column_of(filter));
  remove_filter(&row_selection, column_of(filter));
  return STATUS_OK;
}

/* Takes values as `run` does, with the same aliases and ranges. */
static Status keep_like_run(const Option *filter, const char *text, void *field, Error *error) {
  const Option *model = run_option(filter->name);
  List list = {0};
  TRY(model->read(model, text, &list, error));
  if (list.all) return keep_all(filter);
  for (int i = 0; i < list.count; i++)
    TRY(keep_value(filter,
                   model->choices ? model->choices->names[list.items[i]]
                                  : lasting_text("%" PRId64, list.items[i]),
                   field, error));
  return STATUS_OK;
}

static Status keep_texts_like_run(const Option *filter, const char *text, void *field,
                                  Error *error) {
  const Option *model = run_option(filter->name);
  TextList list = {0};
  TRY(model->read(model, text, &list, error));
  for (int i = 0; i < list.count; i++) TRY(keep_value(filter, list.items[i], field, error));
  return STATUS_OK;
}

static Status keep_optional_item(const Option *filter, const char *text, void *field,
                                 Error *error) {
  if (same_name(text, "all")) return keep_all(filter);
  if (same_name(text, "none")) return keep_value(filter, "none", field, error);
  return column_set_by(filter)->kind == KIND_TEXT ? keep_texts_like_run(filter, text, field, error)
                                                  : keep_like_run(filter, text, field, error);
}

static Status keep_optional(const Option *filter, const char *text, void *field, Error *error) {
  return read_list(&(Option){filter->name, .read_item = keep_optional_item}, text, field, error);
}

static Status keep_operator(const Option *filter, const char *text, void *field, Error *error) {
  return same_name(text, "all") ? keep_all(filter) : keep_value(filter, text, field, error);
}

/* The rows may have the operator of a plugin that is not loaded. */
static Status keep_operators(const Option *filter, const char *text, void *field, Error *error) {
  return read_list(&(Option){filter->name, .read_item = keep_operator}, text, field, error);
}

/* A plugin or a host can have any name, so only the rows can show a slip. */
static Status keep_names(const Option *filter, const char *text, void *field, Error *error) {
  if (strstr(lasting_text(",%s,", text), ",all,")) return keep_all(filter);
  return read_list(&(Option){filter->name, .read_item = keep_value}, text, field, error);
}

static Status read_filter(const Option *filter, const char *text, void *field, Error *error) {
  PUSH(typed, lasting_text("--%s=%s", filter->name, text));
  return filter->read_item(filter, text, field, error);
}

static Status read_direction(const Option *filter, const char *text, void *field, Error *error) {
  (void)text, (void)field, (void)error;
  PUSH(typed, lasting_text("--%s", filter->name));
  add_wanted_value(&row_selection, "reverse", strcmp(filter->name, "reverse") ? "no" : "yes");
  return STATUS_OK;
}

#define FILTER(shown, reader) VALUE(shown, read_filter), .read_item = (reader)

static const Option other_filters[] = {
    {"reverse", VALUE(NULL, read_direction), .help = "only scans from the end"},
    {"no-reverse", VALUE(NULL, read_direction), .help = "all but those"},
    {"strategy", 's', FILTER("LIST", keep_names), .topic = "Filters by name",
     .help = "only these strategies"},
    {"mechanism", FILTER("LIST", keep_names), .help = "only these mechanisms of `sync`"},
    {"device", 'd', FILTER("LIST", keep_names), .help = "only models with this in their name"},
    {"host", FILTER("LIST", keep_names), .help = "only hosts with this in their name"},
    {"label", FILTER("TEXT", keep_value),
     .help = "only rows with this in their label; in these filters, ^TEXT$ must be the whole name"},
    {"cub-version", FILTER("LIST", keep_names), .help = "only builds with this CUB, such as 3.0"},
    {0}};

void add_filter_options(Option *options) {
  while (options->name) options++;
  Option *first = options;
  for (int i = 0; i < schemas[SCHEMA_RUN].column_count; i++) {
    const Column *column = &schemas[SCHEMA_RUN].columns[i];
    if (!(column->flags & COLUMN_FILTER)) continue;
    const Option *model = run_option(column_flag(column));
    /* `run` has its own words for an empty --sms: all, or 0. */
    const bool takes_none = column_is_optional(column) && column->field != FIELD_SMS_ASKED;
    const char *help = lasting_text("only these values of %s, written as for `run`%s", column->name,
                                    takes_none ? ", or none" : "");
    ValueReader *keep = takes_none ? keep_optional : keep_like_run;
    if (column->field == FIELD_OP) keep = keep_operators;
    *options++ = (Option){model->name, model->letter, FILTER("LIST", keep), .help = help};
    if (strcmp(model->name, "shape") == 0) options[-1].topic = "Filters by shape";
  }
  memcpy(options, other_filters, sizeof other_filters);
  first->topic = "Filters, which keep only some rows";
}
