#include "results/reader/values.h"

#include "results/encode.h"
#include "results/reader/rounding.h"

/* How R, pandas and spreadsheets write an empty cell. */
static bool means_unknown(const char *cell) {
  static const char *const spellings[] = {"na", "n/a", "#n/a", "nan", "null", "none"};
  if (*cell != 'n' && *cell != 'N' && *cell != '#') return false;
  for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
    if (same_name(cell, spellings[i])) return true;
  return false;
}

static bool may_be_empty(const Column *column) {
  return !column->fallback &&
         (!(column->flags & COLUMN_REQUIRED) || (column->flags & COLUMN_TIMED));
}

/* Quoted cells keep their spaces, which only text should. */
static const char *trimmed(const char *cell, char text[NUMBER_SIZE]) {
  cell += strspn(cell, " ");
  size_t size = strlen(cell);
  while (size && cell[size - 1] == ' ') size--;
  if (size >= NUMBER_SIZE) return cell;
  memcpy(text, cell, size);
  text[size] = '\0';
  return text;
}

char decimal_mark_of_row(const Layout *layout, const Cells *cells) {
  for (int i = 0; i < layout->count; i++) {
    if (!layout->columns[i] || !column_is_numeric(layout->columns[i])) continue;
    char text[NUMBER_SIZE];
    const char *cell = trimmed(cell_at(cells, i), text);
    const char mark = decimal_mark_of(cell);
    Decimal number;
    if ((mark == '.' || mark == ',') && decimal_parse(cell, mark, &number)) return mark;
  }
  return MARK_NONE;
}

static Status parse_number(const Layout *layout, const Column *column, const char *cell,
                           Decimal *number, Error *error) {
  char mark = decimal_mark_of(cell);
  if (mark == MARK_UNCLEAR) mark = layout->decimal_mark;
  if (mark == MARK_UNCLEAR && column->kind == KIND_COUNT)
    return fail(error, STATUS_FILE,
                "%s is '%.40s', and no other number shows whether that marks thousands or "
                "decimals; write it with digits only",
                column->name, cell);
  if (mark == MARK_UNCLEAR) mark = strchr(cell, ',') ? ',' : '.';
  if (decimal_parse(cell, mark, number)) return STATUS_OK;
  return fail(error, STATUS_FILE, "%s is '%.40s', which is not a number", column->name, cell);
}

static const char *non_finite_result(const char *cell) {
  if (same_name(cell, "nan")) return "nan";
  const char *magnitude = cell + (*cell == '-');
  if (!same_name(magnitude, "inf") && !same_name(magnitude, "infinity")) return NULL;
  return *cell == '-' ? "-inf" : "inf";
}

static Status read_number(const Layout *layout, const Column *column, ParsedRow *row,
                          Error *error) {
  const char **cell = &row->record.cells[column->field];
  char *rewritten = row->rewritten[column->field];
  char text[NUMBER_SIZE];
  const char *written = trimmed(*cell, text);
  const char *special = column->kind == KIND_RESULT ? non_finite_result(written) : NULL;
  if (special || (may_be_empty(column) && (!*written || means_unknown(written)))) {
    *cell = special ? special : "";
    return STATUS_OK;
  }
  Decimal number = {0};
  uint64_t count = 0;
  TRY(parse_number(layout, column, written, &number, error));
  if (column->kind == KIND_COUNT && !decimal_to_count(&number, &count))
    return fail(error, STATUS_FILE, "%s is '%.40s', which is not a whole number from 0 to 2^64 - 1",
                column->name, written);
  if (count && number.last_place > 0) row->hidden_digits[column->field] = number.last_place;
  *cell = column->kind == KIND_RESULT ? format_result(&number, rewritten)
                                      : decimal_format(&number, rewritten);
  return STATUS_OK;
}

static Status read_choice(const Column *column, const char **cell, Error *error) {
  for (int i = 0; i < column->choice_count; i++)
    if (**cell == *column->choices[i] && strcmp(*cell, column->choices[i]) == 0) return STATUS_OK;
  char text[NUMBER_SIZE];
  const char *written = trimmed(*cell, text);
  if (means_unknown(written)) written = "";
  if (column->field == FIELD_ALGO && same_name(written, "scan"))
    written = algo_names[CB_INCLUSIVE_SCAN];
  for (int i = 0; i < column->choice_count; i++) {
    if (!same_name(written, column->choices[i])) continue;
    *cell = column->choices[i];
    return STATUS_OK;
  }
  Buffer choices = {0};
  for (int i = 0; i < column->choice_count; i++) buffer_printf(&choices, " %s", column->choices[i]);
  fail(error, STATUS_FILE, "%s is '%.40s', which is none of:%s", column->name, *cell,
       buffer_text(&choices));
  buffer_free(&choices);
  return STATUS_FILE;
}

/* A spreadsheet saves 9.0 as 9 or 9,0. */
static const char *read_release(const char *cell, char rewritten[NUMBER_SIZE]) {
  const int major = (int)strspn(cell, "0123456789");
  if (cell[major] == '.') return cell;
  const char *minor = cell[major] == ',' ? cell + major + 1 : "0";
  if (!major || (cell[major] && cell[major] != ',') || strlen(cell) > 8) return cell;
  snprintf(rewritten, NUMBER_SIZE, "%.*s.%s", major, cell, minor);
  return rewritten;
}

static bool is_canonical(const Layout *layout, const Column *column, const char *cell) {
  if (column->kind == KIND_COUNT || layout->decimal_mark == ',') return is_plain_count(cell);
  return is_plain_real(cell);
}

static Status read_cell(const Layout *layout, const Column *column, ParsedRow *row, Error *error) {
  const char **cell = &row->record.cells[column->field];
  if (!**cell)
    return may_be_empty(column) ? STATUS_OK : fail(error, STATUS_FILE, "%s is empty", column->name);
  if (column->kind == KIND_CHOICE) return read_choice(column, cell, error);
  if (!column_is_numeric(column)) {
    if (layout->delimiter) *cell = csv_unguarded(*cell);
    if (column->kind == KIND_RELEASE) *cell = read_release(*cell, row->rewritten[column->field]);
    if (column->field == FIELD_INPUT && means_unknown(*cell)) *cell = "";
    return STATUS_OK;
  }
  if (is_canonical(layout, column, *cell)) return STATUS_OK;
  return read_number(layout, column, row, error);
}

/* Spreadsheets drop empty cells from the end of a row, so only other losses are damage. */
static Status check_cell_count(const Layout *layout, const Cells *cells, Error *error) {
  for (int i = layout->count; i < cells->count; i++)
    if (*cell_at(cells, i))
      return fail(error, STATUS_FILE, "the row has %d cells, but the header has %d", cells->count,
                  layout->count);
  for (int i = cells->count; i < layout->count; i++) {
    const Column *column = layout->columns[i];
    if (cells->has_line_end && (!column || (column->flags & COLUMN_SPARSE))) continue;
    return fail(error, STATUS_FILE, "the %s is cut short: it has %d of %d cells; delete that line",
                cells->has_line_end ? "row" : "last row", cells->count, layout->count);
  }
  return STATUS_OK;
}

static Status check_schema(const Layout *layout, const Cells *cells, Error *error) {
  if (layout->positions[FIELD_SCHEMA] < 0) return STATUS_OK;
  char text[NUMBER_SIZE];
  const char *name = trimmed(cell_at(cells, layout->positions[FIELD_SCHEMA]), text);
  const Schema *schema = &schemas[layout->schema];
  if (same_name(name, schema->name)) return STATUS_OK;
  const bool is_later = strncmp(name, schema->name, strlen(schema->command) + 1) == 0;
  return fail(error, STATUS_FILE, "schema is '%.40s', but the header is that of %s%s", name,
              schema->name, is_later ? "; a later coopbench may read this file" : "");
}

static Status check_time(const Record *record, Error *error) {
  const char *median = record->cells[FIELD_MEDIAN];
  const char *unit = schemas[record->schema].unit;
  if (!*median && *record->cells[FIELD_CI_LOW])
    return fail(error, STATUS_FILE, "median_%s is empty, though the row has an interval", unit);
  if (record->schema == SCHEMA_RUN && *median == '-')
    return fail(error, STATUS_FILE, "median_%s is %s, but a time cannot be negative", unit, median);
  return STATUS_OK;
}

Status parse_row(const Layout *layout, const Cells *cells, ParsedRow *row, Error *error) {
  TRY(check_cell_count(layout, cells, error));
  TRY(check_schema(layout, cells, error));
  const Schema *schema = &schemas[layout->schema];
  Record *record = &row->record;
  record->schema = layout->schema;
  for (int field = 0; field < FIELD_COUNT; field++) record->cells[field] = "";
  memset(row->hidden_digits, 0, sizeof row->hidden_digits);
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    const int position = layout->positions[column->field];
    if (position >= 0) {
      record->cells[column->field] = cell_at(cells, position);
      TRY(read_cell(layout, column, row, error));
    } else if (column->fallback) {
      record->cells[column->field] = column->fallback;
    }
  }
  record->cells[FIELD_SCHEMA] = schema->name;
  const Column *rounded = find_rounded_count(record, row->hidden_digits);
  if (!rounded) return check_time(record, error);
  return fail(error, STATUS_FILE,
              "%s is '%.40s', which looks rounded by a spreadsheet; use the original file, or "
              "show every digit of that column and save it again",
              rounded->name, cell_at(cells, layout->positions[rounded->field]));
}
