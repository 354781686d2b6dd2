#include "results/reader/reader.h"

#include "io/terminal.h"

#include <errno.h>

enum { MAX_TITLE_LINES = 100, MAX_TITLE_CELLS = 2, MAX_INNER_TITLE_LINES = 5 };

static void warn_of_missing_columns(Reader *reader) {
  const Schema *schema = &schemas[reader->layout.schema];
  SCOPED(buffer_free) Buffer assumed = {0};
  for (int i = 0; i < schema->original_count; i++) {
    const Column *column = &schema->columns[i];
    if (column->fallback && reader->layout.positions[column->field] < 0)
      buffer_printf(&assumed, "%s%s %s", assumed.size ? ", " : "", column->name, column->fallback);
  }
  reader->warned_of_columns = assumed.size > 0;
  if (reader->warned_of_columns)
    print_message("%s:%zu: warning: columns are missing; assuming %s", reader->source.name,
                  reader->line, buffer_text(&assumed));
}

static void warn_of_interval(Reader *reader) {
  const char *const *cells = reader->record->cells;
  const double median = cell_value(cells[FIELD_MEDIAN]);
  reader->warned_of_interval =
      median < cell_value(cells[FIELD_CI_LOW]) || median > cell_value(cells[FIELD_CI_HIGH]);
  if (reader->warned_of_interval)
    print_message("%s:%zu: warning: the median %s is outside its interval, %s to %s",
                  reader->source.name, reader->line, cells[FIELD_MEDIAN], cells[FIELD_CI_LOW],
                  cells[FIELD_CI_HIGH]);
}

/* The delimiter with which the line is a header, or 0. Leaves its cells in `probe`. */
static char header_delimiter(Reader *reader, const char *line) {
  for (const char *delimiter = ",;\t|"; *delimiter; delimiter++)
    if (!split_csv_row(&reader->source, line, *delimiter, &reader->probe) &&
        is_header(&reader->probe))
      return *delimiter;
  return 0;
}

/* 1.024 is ambiguous, so look ahead for a number under this header that shows the decimal mark. */
static char find_decimal_mark(Reader *reader, const char *line) {
  for (; *line && !header_delimiter(reader, line); line = reader->probe.end) {
    if (split_csv_row(&reader->source, line, reader->layout.delimiter, &reader->probe)) break;
    if (reader->probe.count <= MAX_TITLE_CELLS) continue;
    const char mark = decimal_mark_of_row(&reader->layout, &reader->probe);
    if (mark) return mark;
  }
  return MARK_UNCLEAR;
}

/* The header is in `probe`. */
static Status take_header(Reader *reader, char delimiter, Error *error) {
  const Buffer old_text = reader->names.text;
  reader->names = reader->probe;
  reader->probe.text = old_text;
  TRY(layout_from_header(&reader->names, delimiter, &reader->layout, error));
  reader->layout.decimal_mark = delimiter ? find_decimal_mark(reader, reader->names.end) : '.';
  reader->has_new_header = true;
  /* R's write.csv quotes the header, which coopbench never does. */
  stpcpy(reader->row.empty_spelling, *skip_byte_order_marks(reader->source.at) == '"' ? "NA" : "");
  if (!reader->quiet && !reader->warned_of_columns) warn_of_missing_columns(reader);
  return STATUS_OK;
}

/* The row is in `cells`. */
static Status take_row(Reader *reader, Error *error) {
  TRY(parse_row(&reader->layout, &reader->cells, &reader->row, error));
  reader->record = &reader->row.record;
  if (!reader->quiet && !reader->warned_of_interval) warn_of_interval(reader);
  return STATUS_OK;
}

/* A comment, or a line of nothing but delimiters, dashes and the like. */
static bool is_filler(const char *line) {
  const char *text = skip_byte_order_marks(line);
  const char after = text[strspn(text, ",;\t| \"-=_")];
  return !after || after == '\r' || after == '\n' || (text[0] == '#' && text[1] == ' ');
}

/* A line that names a schema is a row, however damaged, and is never passed over as a title. */
static bool names_a_schema(const char *line) {
  const size_t length = strcspn(line, "\r\n");
  for (SchemaId schema = 0; schema < SCHEMA_COUNT; schema++)
    if (memmem(line, length, schemas[schema].name, strlen(schemas[schema].name))) return true;
  return false;
}

/* A title has few cells, and a header soon follows it. */
static bool is_title(Reader *reader, const char *line) {
  int filled = 0;
  for (int i = 0; i < reader->cells.count; i++) filled += *cell_at(&reader->cells, i) != '\0';
  if (filled > MAX_TITLE_CELLS) return false;
  const int most_lines = reader->layout.count ? MAX_INNER_TITLE_LINES : MAX_TITLE_LINES;
  for (int i = 0; i < most_lines && *line && !names_a_schema(line); i++) {
    line = next_line(line);
    if (header_delimiter(reader, line)) return true;
  }
  return false;
}

/* These read from `*at` and move it on. Their messages have no file or line. */
static Status read_csv_row(Reader *reader, const char **at, Error *error) {
  Cells *cells = &reader->cells;
  const char *fault = reader->layout.count
                          ? split_csv_row(&reader->source, *at, reader->layout.delimiter, cells)
                          : "no header with coopbench's column names comes first";
  if (fault) {
    cells->count = 0;
    return fail(error, STATUS_FILE, "%s", fault);
  }
  const bool starts_file = remove_joined_header(cells, &reader->names);
  TRY(take_row(reader, error));
  *at = cells->end;
  if (starts_file) reader->layout.decimal_mark = find_decimal_mark(reader, *at);
  return STATUS_OK;
}

/* Tries the line as a row, then as a header, filler or a title. If it is none of those, the error
 * says what was wrong with it as a row. */
static Status read_csv_line(Reader *reader, const char **at, Error *error) {
  const char *line = *at;
  if (read_csv_row(reader, at, error) == STATUS_OK) return STATUS_OK;
  const char *end = line + strcspn(line, "\r\n");
  if (!*end && !source_ends_at(&reader->source, end))
    return fail(error, STATUS_FILE, "%s", source_stop_cause(&reader->source, end));
  *at = next_line(line);
  if (is_filler(line)) return STATUS_OK;
  const char delimiter = header_delimiter(reader, line);
  if (!delimiter) return is_title(reader, line) ? STATUS_OK : STATUS_FILE;
  if (reader->layout.count && names_a_schema(line))
    return fail(error, STATUS_FILE,
                "a row runs into a header, as when cat joins a file that is cut short or has no "
                "last line end; name the files separately");
  *at = reader->probe.end;
  return take_header(reader, delimiter, error);
}

static bool same_cells(const Cells *a, const Cells *b) {
  return a->text.size == b->text.size && memcmp(a->text.bytes, b->text.bytes, a->text.size) == 0;
}

/* Reads an object, or what lies between two. An object's names are its header. */
static Status read_json(Reader *reader, const char **at, Error *error) {
  const char *start = *at;
  *at = skip_json_punctuation(start, &reader->in_array);
  if (*at > start) return STATUS_OK;
  const char *fault = split_json_object(&reader->source, start, &reader->probe, &reader->cells);
  *at = reader->cells.end;
  if (fault) {
    reader->line += count_line_ends(start, *at);
    return fail(error, STATUS_FILE, "%s", fault);
  }
  if (!same_cells(&reader->probe, &reader->names)) TRY(take_header(reader, 0, error));
  return take_row(reader, error);
}

Status reader_next(Reader *reader, Error *error) {
  Source *source = &reader->source;
  const char *at = source->at;
  reader->line = source->line;
  reader->has_new_header = false;
  reader->record = NULL;
  if (reader->is_json ? read_json(reader, &at, error) : read_csv_line(reader, &at, error))
    return at_line(reader, STATUS_FILE, error);
  TRY(source_advance(source, at, error));
  reader->has_ended = source_ends_at(source, source->at);
  if (reader->has_ended && reader->in_array)
    return fail(error, STATUS_FILE, "%s:%zu: the file is cut short: ] is missing", source->name,
                source->line);
  if (reader->has_ended && !reader->is_json && !reader->layout.count)
    return fail(error, STATUS_FILE, "%s is empty", source->name);
  return STATUS_OK;
}

Status reader_open_stream(Reader *reader, FILE *file, const char *name, Error *error) {
  TRY(source_open(&reader->source, file, name, error));
  const char *start = skip_byte_order_marks(reader->source.at);
  const char first = *skip_json_punctuation(start, &(bool){false});
  reader->is_json = first == '{' || (*start == '[' && !first);
  return STATUS_OK;
}

Status reader_open(Reader *reader, const char *path, Error *error) {
  if (strcmp(path, "-") == 0) return reader_open_stream(reader, stdin, "standard input", error);
  FILE *file = fopen(path, "rbe");
  if (!file) return fail(error, STATUS_FILE, "cannot read %s: %s", path, strerror(errno));
  return reader_open_stream(reader, file, path, error);
}

void reader_close(Reader *reader) {
  source_close(&reader->source);
  buffer_free(&reader->names.text);
  buffer_free(&reader->cells.text);
  buffer_free(&reader->probe.text);
}

Status at_line(const Reader *reader, Status status, Error *error) {
  SCOPED(buffer_free) Buffer cause = {0};
  utf8_add_printable(&cause, error->message);
  return fail(error, status, "%s:%zu: %s", reader->source.name, reader->line, buffer_text(&cause));
}
