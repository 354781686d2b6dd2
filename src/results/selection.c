#include "results/selection.h"

#include "core/utf8.h"
#include "io/terminal.h"

#include <stdlib.h>
#include <strings.h>

enum { MAX_VALUES_NAMED = 24 };

Filter *find_filter(Selection *selection, const char *column) {
  for (size_t i = 0; i < selection->filters.count; i++)
    if (!strcmp(selection->filters.items[i].column, column)) return &selection->filters.items[i];
  return NULL;
}

void add_wanted_value(Selection *selection, const char *column, const char *text) {
  if (!find_filter(selection, column)) {
    Filter filter = {.column = column};
    for (SchemaId id = 0; id < SCHEMA_COUNT; id++)
      for (int i = 0; i < schemas[id].column_count; i++)
        if (!strcmp(schemas[id].columns[i].name, column)) filter.in[id] = &schemas[id].columns[i];
    PUSH(selection->filters, filter);
  }
  Filter *filter = find_filter(selection, column);
  PUSH(filter->values, (WantedValue){.text = text});
}

void remove_filter(Selection *selection, const char *column) {
  Filter *filter = find_filter(selection, column);
  if (!filter) return;
  free(filter->values.items);
  *filter = selection->filters.items[--selection->filters.count];
}

static bool has_every_filter(const Selection *selection, SchemaId schema) {
  for (size_t i = 0; i < selection->filters.count; i++)
    if (!selection->filters.items[i].in[schema]) return false;
  return true;
}

void infer_schema(Selection *selection) {
  const bool is_run = has_every_filter(selection, SCHEMA_RUN);
  if (selection->is_asked || is_run == has_every_filter(selection, SCHEMA_SYNC)) return;
  selection->schema = is_run ? SCHEMA_RUN : SCHEMA_SYNC;
  selection->is_asked = selection->is_inferred = true;
}

/* A text between ^ and $ must be the whole cell. */
static bool has_part(const char *cell, const char *part) {
  const size_t size = strlen(part);
  if (size > 1 && part[0] == '^' && part[size - 1] == '$')
    return strlen(cell) == size - 2 && strncasecmp(cell, part + 1, size - 2) == 0;
  for (; *cell; cell++) {
    size_t length = 0;
    while (part[length] && fold_name_letter(cell[length]) == fold_name_letter(part[length]))
      length++;
    if (!part[length]) return true;
  }
  return false;
}

static bool is_axis_from_end(const Record *record, const char *text) {
  int axes = 1;
  for (const char *letter = record->cells[FIELD_SHAPE]; *letter; letter++) axes += *letter == 'x';
  return *text == '-' && cell_value(text) + axes == cell_value(record->cells[FIELD_AXIS]);
}

static bool passes(Filter *filter, const Record *record) {
  const Column *column = filter->in[record->schema];
  if (!column) return true;
  const char *cell = record->cells[column->field];
  if (!*cell && column->field == FIELD_SMS_ASKED) cell = "0"; /* as `run` takes the whole GPU */
  if (!*cell && column_is_optional(column)) cell = "none";
  if (*cell && filter->present.keys.count <= MAX_VALUES_NAMED) intern_text(&filter->present, cell);
  /* People know a model or a host by a part of its name. */
  const bool by_part = column->kind == KIND_TEXT && !(column->flags & COLUMN_CASE);
  bool is_wanted = false;
  for (size_t i = 0; i < filter->values.count; i++) {
    WantedValue *value = &filter->values.items[i];
    const bool is_whole = same_name(cell, value->text) ||
                          (column->field == FIELD_AXIS && is_axis_from_end(record, value->text));
    if (!is_whole && !(by_part && has_part(cell, value->text))) continue;
    is_wanted = value->is_found = true;
    *(is_whole ? &value->is_a_whole : &value->is_a_part) = true;
  }
  return is_wanted;
}

Status select_row(Selection *selection, Reader *reader, Error *error) {
  if (!reader->record) return STATUS_OK;
  const SchemaId schema = reader->record->schema;
  bool is_kept = true, passes_own = true;
  for (size_t i = 0; i < selection->filters.count; i++) {
    Filter *filter = &selection->filters.items[i];
    if (passes(filter, reader->record)) continue;
    is_kept = false;
    passes_own &= filter->in[SCHEMA_RUN] && filter->in[SCHEMA_SYNC];
  }
  selection->has_run_match |= schema == SCHEMA_RUN && passes_own;
  selection->passed[schema] += is_kept;
  if (is_kept && selection->schema == SCHEMA_COUNT) selection->schema = schema;
  if (!is_kept || selection->schema != schema) reader->record = NULL;
  if (!is_kept || reader->record || selection->is_asked) return STATUS_OK;
  fail(error, STATUS_USAGE,
       "%s results follow %s results, and their columns differ; choose with --schema run or "
       "--schema sync",
       schemas[schema].name, schemas[selection->schema].name);
  return at_line(reader, STATUS_USAGE, error);
}

/* Every name must be there. Of a range of numbers, some will do. */
static const char *absent_value(const Filter *filter) {
  const Column *column = filter->in[SCHEMA_RUN];
  const bool is_numeric = column && column_is_numeric(column);
  const char *absent = NULL;
  for (size_t i = 0; i < filter->values.count; i++) {
    const WantedValue *value = &filter->values.items[i];
    if (value->is_found && is_numeric) return NULL;
    if (!value->is_found && !absent) absent = value->text;
  }
  return absent;
}

static Status check_filter(const Filter *filter, Error *error) {
  for (size_t i = 0; i < filter->values.count; i++) {
    const WantedValue *value = &filter->values.items[i];
    if (value->is_a_whole && value->is_a_part)
      print_message(
          "warning: '%s' is one %s and a part of others, which are kept too. For that one "
          "alone, write '^%s$'",
          value->text, filter->column, value->text);
  }
  const char *absent = absent_value(filter);
  if (!absent) return STATUS_OK;
  SCOPED(buffer_free) Buffer present = {0};
  for (uint32_t i = 0; i < filter->present.keys.count; i++) {
    buffer_add(&present, i ? ", " : "; the files have ");
    utf8_add_printable(&present, i < MAX_VALUES_NAMED ? interned(&filter->present, i) : "...");
  }
  return fail(error, STATUS_USAGE, "no row has %s '%.100s'%s", filter->column, absent,
              buffer_text(&present));
}

/* A report may be left with one kind of results, if a filter that both have removed the other. */
static bool excludes_everything(const Selection *selection) {
  const size_t *passed = selection->passed;
  if (selection->is_inferred) return !passed[selection->schema];
  if (!has_every_filter(selection, SCHEMA_SYNC) && !selection->has_run_match) return true;
  return selection->filters.count && !passed[SCHEMA_RUN] && !passed[SCHEMA_SYNC];
}

Status check_selection(const Selection *selection, Error *error) {
  for (size_t i = 0; i < selection->filters.count; i++)
    TRY(check_filter(&selection->filters.items[i], error));
  if (!excludes_everything(selection)) return STATUS_OK;
  return fail(error, STATUS_USAGE, "no row matches all the filters together");
}
