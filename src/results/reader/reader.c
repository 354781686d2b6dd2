#include "results/reader/reader.h"

#include "results/reader/values.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_TITLE_LINES = 100, MAX_TITLE_CELLS = 2, MAX_INNER_TITLE_LINES = 5 };

typedef struct {
  const ReadHandler *handler;
  Source source;
  Layout layout;
  Cells names, cells, probe;
  ParsedRow row;
  bool has_header, warned_of_columns, warned_of_interval;
} Reader;

static const char delimiters[] = ",;\t|";

static Reading reading_at(const Reader *reader, size_t line, const Record *record) {
  return (Reading){&reader->source, line, &reader->layout, &reader->names, &reader->cells, record};
}

static void warn_of_missing_columns(Reader *reader, size_t line) {
  const Schema *schema = &schemas[reader->layout.schema];
  Buffer assumed = {0};
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    if (column->fallback && reader->layout.positions[column->field] < 0)
      buffer_printf(&assumed, "%s%s %s", assumed.size ? ", " : "", column->name, column->fallback);
  }
  if (assumed.size && !reader->warned_of_columns && !reader->handler->quiet)
    print_message("%s:%zu: warning: columns are missing; assuming %s", reader->source.name, line,
                  buffer_text(&assumed));
  reader->warned_of_columns |= assumed.size > 0;
  buffer_free(&assumed);
}

static void warn_of_interval(Reader *reader, size_t line) {
  const char *const *cells = reader->row.record.cells;
  if (reader->warned_of_interval || reader->handler->quiet) return;
  const double median = cell_value(cells[FIELD_MEDIAN]);
  reader->warned_of_interval =
      median < cell_value(cells[FIELD_CI_LOW]) || median > cell_value(cells[FIELD_CI_HIGH]);
  if (reader->warned_of_interval)
    print_message("%s:%zu: warning: the median %s is outside its interval, %s to %s",
                  reader->source.name, line, cells[FIELD_MEDIAN], cells[FIELD_CI_LOW],
                  cells[FIELD_CI_HIGH]);
}

/* The delimiter with which the line is a header, or 0. Leaves its cells in `probe`. */
static char header_delimiter(Reader *reader, Cursor *cursor) {
  for (const char *delimiter = delimiters; *delimiter; delimiter++) {
    Cursor after = *cursor;
    if (split_csv_row(&reader->source, &after, *delimiter, &reader->probe)) continue;
    if (!is_header(&reader->probe)) continue;
    *cursor = after;
    return *delimiter;
  }
  return 0;
}

/* 1.024 alone is ambiguous, so the first number under this header that is not decides. */
static char find_decimal_mark(Reader *reader) {
  Cursor cursor = reader->source.cursor;
  while (*cursor.at) {
    Cursor header = cursor;
    if (header_delimiter(reader, &header)) break;
    if (split_csv_row(&reader->source, &cursor, reader->layout.delimiter, &reader->probe)) break;
    if (reader->probe.count <= MAX_TITLE_CELLS) continue;
    const char mark = decimal_mark_of_row(&reader->layout, &reader->probe);
    if (mark) return mark;
  }
  return MARK_UNCLEAR;
}

static bool same_cells(const Cells *a, const Cells *b) {
  return a->text.size == b->text.size && memcmp(a->text.bytes, b->text.bytes, a->text.size) == 0;
}

/* The header is in `probe`. */
static Status take_header(Reader *reader, size_t line, char delimiter, Error *error) {
  const Buffer old_text = reader->names.text;
  reader->names = reader->probe;
  reader->probe.text = old_text;
  Error cause;
  if (layout_from_header(&reader->names, delimiter, &reader->layout, &cause))
    return source_fail(&reader->source, line, error, "%s", cause.message);
  reader->has_header = true;
  if (delimiter) reader->layout.decimal_mark = find_decimal_mark(reader);
  warn_of_missing_columns(reader, line);
  const Reading reading = reading_at(reader, line, NULL);
  const ReadHandler *handler = reader->handler;
  return handler->on_header ? handler->on_header(handler->context, &reading, error) : STATUS_OK;
}

static Status take_row(Reader *reader, size_t line, Error *error) {
  warn_of_interval(reader, line);
  const Reading reading = reading_at(reader, line, &reader->row.record);
  return reader->handler->on_row(reader->handler->context, &reading, error);
}

static Cursor next_line(Cursor cursor) {
  cursor.at += strcspn(cursor.at, "\r\n");
  if (*cursor.at) cursor.at += cursor.at[0] == '\r' && cursor.at[1] == '\n' ? 2 : 1;
  cursor.line++;
  return cursor;
}

/* Nothing but delimiters and rules, or a comment. */
static bool is_filler(Cursor cursor) {
  const char *text = skip_byte_order_marks(cursor.at);
  const char after = text[strspn(text, ",;\t| \"-=_")];
  return !after || after == '\r' || after == '\n' || (text[0] == '#' && text[1] == ' ');
}

/* A line that names a schema is a row, however damaged, and is never passed over as a title. */
static bool names_a_schema(Cursor cursor) {
  const size_t length = strcspn(cursor.at, "\r\n");
  for (SchemaId schema = 0; schema < SCHEMA_COUNT; schema++)
    if (memmem(cursor.at, length, schemas[schema].name, strlen(schemas[schema].name))) return true;
  return false;
}

static bool header_follows(Reader *reader, Cursor cursor, int most_lines) {
  for (int i = 0; i < most_lines && *cursor.at && !names_a_schema(cursor); i++) {
    cursor = next_line(cursor);
    Cursor header = cursor;
    if (header_delimiter(reader, &header)) return true;
  }
  return false;
}

static bool is_title(Reader *reader, Cursor cursor) {
  if (!reader->has_header) return header_follows(reader, cursor, MAX_TITLE_LINES);
  int filled = 0;
  for (int i = 0; i < reader->cells.count; i++) filled += *cell_at(&reader->cells, i) != '\0';
  return filled <= MAX_TITLE_CELLS && header_follows(reader, cursor, MAX_INNER_TITLE_LINES);
}

/* Whatever is not a sound row must be a header, filler or a title. Else it fails with `cause`. */
static Status read_other_line(Reader *reader, const char *cause, Error *error) {
  Source *source = &reader->source;
  const Cursor start = source->cursor;
  const char *end = start.at + strcspn(start.at, "\r\n");
  if (!*end && !source_ends_at(source, end))
    return source_fail(source, start.line, error, "%s", source_stop_cause(source, end));
  if (!is_filler(start)) {
    const char delimiter = header_delimiter(reader, &source->cursor);
    if (delimiter && reader->has_header && names_a_schema(start))
      return source_fail(source, start.line, error,
                         "a row runs into a header, as when cat joins a file that is cut short or "
                         "has no last line end; name the files separately");
    if (delimiter) return take_header(reader, start.line, delimiter, error);
    if (!is_title(reader, start)) return source_fail(source, start.line, error, "%s", cause);
  }
  source->cursor = next_line(start);
  return STATUS_OK;
}

static Status read_csv_line(Reader *reader, Error *error) {
  Source *source = &reader->source;
  if (!reader->has_header)
    return read_other_line(reader, "no header with coopbench's column names comes first", error);
  Cursor after = source->cursor;
  Error cause;
  const char *fault = split_csv_row(source, &after, reader->layout.delimiter, &reader->cells);
  if (fault) {
    reader->cells.count = 0;
    return read_other_line(reader, fault, error);
  }
  const bool starts_file = remove_joined_header(&reader->cells, &reader->names);
  if (parse_row(&reader->layout, &reader->cells, &reader->row, &cause))
    return read_other_line(reader, cause.message, error);
  const size_t line = source->cursor.line;
  source->cursor = after;
  TRY(take_row(reader, line, error));
  if (starts_file) reader->layout.decimal_mark = find_decimal_mark(reader);
  return STATUS_OK;
}

static Status read_csv(Reader *reader, Error *error) {
  Source *source = &reader->source;
  while (!source_ends_at(source, source->cursor.at)) {
    TRY(read_csv_line(reader, error));
    TRY(source_refill(source, error));
  }
  return reader->has_header ? STATUS_OK : fail(error, STATUS_FILE, "%s is empty", source->name);
}

static Status read_json_object(Reader *reader, Error *error) {
  Source *source = &reader->source;
  const size_t line = source->cursor.line;
  const char *fault = split_json_object(source, &source->cursor, &reader->probe, &reader->cells);
  if (fault) return source_fail(source, source->cursor.line, error, "%s", fault);
  if (!reader->has_header || !same_cells(&reader->probe, &reader->names))
    TRY(take_header(reader, line, 0, error));
  Error cause;
  if (parse_row(&reader->layout, &reader->cells, &reader->row, &cause))
    return source_fail(source, line, error, "%s", cause.message);
  return take_row(reader, line, error);
}

static Status read_json(Reader *reader, Error *error) {
  Source *source = &reader->source;
  bool in_array = false;
  for (;;) {
    skip_json_punctuation(&source->cursor, &in_array);
    TRY(source_refill(source, error));
    if (source_ends_at(source, source->cursor.at)) break;
    TRY(read_json_object(reader, error));
  }
  if (!in_array) return STATUS_OK;
  return source_fail(source, source->cursor.line, error, "the file is cut short: ] is missing");
}

static bool is_json(const Source *source) {
  Cursor cursor = source->cursor;
  bool in_array = false;
  const char *start = skip_byte_order_marks(cursor.at);
  skip_json_punctuation(&cursor, &in_array);
  return *cursor.at == '{' || (*start == '[' && !*cursor.at);
}

Status read_results_from(FILE *file, const char *name, const ReadHandler *handler, Error *error) {
  Reader *reader = allocate(1, sizeof *reader);
  reader->handler = handler;
  Status status = source_open(&reader->source, file, name, error);
  if (!status)
    status = is_json(&reader->source) ? read_json(reader, error) : read_csv(reader, error);
  source_free(&reader->source);
  buffer_free(&reader->names.text);
  buffer_free(&reader->cells.text);
  buffer_free(&reader->probe.text);
  free(reader);
  return status;
}

Status read_results(const char *path, const ReadHandler *handler, Error *error) {
  if (strcmp(path, "-") == 0) return read_results_from(stdin, "standard input", handler, error);
  FILE *file = fopen(path, "rbe");
  if (!file) return fail(error, STATUS_FILE, "cannot read %s: %s", path, strerror(errno));
  const Status status = read_results_from(file, path, handler, error);
  fclose(file);
  return status;
}

Status choose_schema(SchemaChoice *choice, const Reading *reading, bool *wanted, Error *error) {
  const SchemaId schema = reading->layout->schema;
  if (choice->schema == SCHEMA_COUNT) choice->schema = schema;
  *wanted = choice->schema == schema;
  if (*wanted || choice->asked) return STATUS_OK;
  source_fail(reading->source, reading->line, error,
              "%s results follow %s results, and their columns differ; choose with --schema run "
              "or --schema sync",
              schemas[schema].name, schemas[choice->schema].name);
  return STATUS_USAGE;
}
