/* Turns the cells of a row into a record, or says why they cannot be trusted. */
#include "results/reader/layout.h"

#include "core/choices.h"
#include "results/encode.h"

#include <errno.h>
#include <stdlib.h>

/* How R, pandas and spreadsheets write an empty cell. */
static bool means_unknown(const char *cell) {
  static const char *const spellings[] = {"na", "n/a", "#n/a", "nan", "null", "none"};
  for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
    if (same_name(cell, spellings[i])) return true;
  return false;
}

static bool may_be_empty(const Column *column) {
  return !column->fallback &&
         (!(column->flags & COLUMN_REQUIRED) || (column->flags & COLUMN_TIMED));
}

/* Removes the spaces that quotes kept around a number or a name. */
static const char *trimmed_cell(Cells *cells, int index) {
  if (index >= cells->count) return "";
  char *cell = cells->text.bytes + cells->starts[index];
  cell += strspn(cell, " ");
  for (char *end = strchr(cell, '\0'); end > cell && end[-1] == ' '; end--) end[-1] = '\0';
  return cell;
}

char decimal_mark_of_row(const Layout *layout, Cells *cells) {
  for (int i = 0; i < layout->count; i++) {
    if (!layout->columns[i] || !column_is_numeric(layout->columns[i])) continue;
    const char *cell = trimmed_cell(cells, i);
    const char mark = decimal_mark_of(cell);
    Number number;
    if ((mark == '.' || mark == ',') && parse_cell_number(cell, mark, &number)) return mark;
  }
  return MARK_NONE;
}

static Status parse_number(const Layout *layout, const Column *column, const char *cell,
                           Number *number, Error *error) {
  char mark = decimal_mark_of(cell);
  if (mark == MARK_UNCLEAR) mark = layout->decimal_mark;
  if (mark == MARK_UNCLEAR && column->kind == KIND_COUNT)
    return fail(error, STATUS_FILE,
                "%s is '%.40s', and no other number shows whether that marks thousands or "
                "decimals; write it with digits only",
                column->name, cell);
  if (mark == MARK_UNCLEAR) mark = strchr(cell, ',') ? ',' : '.';
  if (parse_cell_number(cell, mark, number)) return STATUS_OK;
  return fail(error, STATUS_FILE, "%s is '%.40s', which is not a number", column->name, cell);
}

static const char *non_finite_result(const char *cell) {
  if (same_name(cell, "nan")) return "nan";
  const char *magnitude = cell + (*cell == '-');
  if (!same_name(magnitude, "inf") && !same_name(magnitude, "infinity")) return NULL;
  return *cell == '-' ? "-inf" : "inf";
}

static bool is_count(const char *canonical) {
  char *end = NULL;
  errno = 0;
  strtoull(canonical, &end, 10);
  return *canonical != '-' && !*end && !errno;
}

static Status read_number(const Layout *layout, const Column *column, ParsedRow *row,
                          Error *error) {
  const char **cell = &row->record.cells[column->field];
  const char *special = column->kind == KIND_RESULT ? non_finite_result(*cell) : NULL;
  if (special || (may_be_empty(column) && means_unknown(*cell))) {
    *cell = special ? special : "";
    return STATUS_OK;
  }
  Number *number = &row->rewritten[column->field];
  TRY(parse_number(layout, column, *cell, number, error));
  if (column->kind == KIND_COUNT && !is_count(number->text))
    return fail(error, STATUS_FILE, "%s is '%.40s', which is not a whole number from 0 to 2^64 - 1",
                column->name, *cell);
  if (column->kind == KIND_COUNT && *number->text != '0' && number->last_place > 0)
    row->hidden_digits[column->field] = number->last_place;
  *cell = column->kind == KIND_RESULT ? format_result(number) : number->text;
  return STATUS_OK;
}

static Status read_choice(const Column *column, ParsedRow *row, Error *error) {
  static const Alias algo_aliases[] = {{"scan", CB_INCLUSIVE_SCAN}, {0}};
  static const Alias switch_aliases[] = {{"false", false}, {"true", true}, {0}};
  static const Alias *const aliases[FIELD_COUNT] = {[FIELD_ALGO] = algo_aliases,
                                                    [FIELD_REVERSE] = switch_aliases};
  const Choices choices = {column->name, column->choices, column->choice_count,
                           aliases[column->field]};
  const char **cell = &row->record.cells[column->field];
  int *index = &row->choices[column->field];
  *index = find_choice(&choices, may_be_empty(column) && means_unknown(*cell) ? "" : *cell);
  if (*index < 0 && column->field == FIELD_OP && is_plain_name(*cell)) {
    *index = CB_PLUGIN_OP;
    return STATUS_OK;
  }
  if (*index < 0) {
    SCOPED(buffer_free) Buffer all = {0};
    return fail(error, STATUS_FILE, "%s is '%.40s', which is none of: %s%s", column->name, *cell,
                list_choices(&choices, ", ", &all),
                column->field == FIELD_OP ? ", or a plugin's operator" : "");
  }
  *cell = column->choices[*index];
  return STATUS_OK;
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

static Status read_cell(const Layout *layout, const Column *column, ParsedRow *row, Error *error) {
  const char **cell = &row->record.cells[column->field];
  if (!**cell)
    return may_be_empty(column) ? STATUS_OK : fail(error, STATUS_FILE, "%s is empty", column->name);
  if (column->kind == KIND_CHOICE) return read_choice(column, row, error);
  if (column_is_numeric(column)) return read_number(layout, column, row, error);
  if (layout->delimiter) *cell = csv_unguarded(*cell);
  if (column->kind == KIND_RELEASE) *cell = read_release(*cell, row->rewritten[column->field].text);
  const bool is_empty =
      !strcmp(*cell, row->empty_spelling) || (column->field == FIELD_INPUT && means_unknown(*cell));
  if (is_empty && may_be_empty(column)) *cell = "";
  return STATUS_OK;
}

/* Spreadsheets drop empty cells from the end of a row, so a whole line may lack those that are
 * often empty. */
static Status check_cell_count(const Layout *layout, const Cells *cells, Error *error) {
  for (int i = layout->count; i < cells->count; i++)
    if (*cell_at(cells, i))
      return fail(error, STATUS_FILE, "the row has %d cells, but the header has %d%s", cells->count,
                  layout->count,
                  cells->count == layout->count + 1 ? "; if R wrote it, save with row.names = FALSE"
                                                    : "");
  for (int i = cells->count; i < layout->count; i++) {
    const Column *column = layout->columns[i];
    const bool often_empty =
        !column || (column->flags & COLUMN_SPARSE) || column_is_later(layout->schema, column);
    if (cells->has_line_end && often_empty) continue;
    return fail(error, STATUS_FILE, "the %s is cut short: it has %d of %d cells; delete that line",
                cells->has_line_end ? "row" : "last row", cells->count, layout->count);
  }
  return STATUS_OK;
}

static Status check_schema(const Layout *layout, Cells *cells, Error *error) {
  if (layout->positions[FIELD_SCHEMA] < 0) return STATUS_OK;
  const char *name = trimmed_cell(cells, layout->positions[FIELD_SCHEMA]);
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

/* An earlier release leaves the columns that it does not know empty in the rows that it adds. A
 * file of offsets can have any name, so read_cell judges that as it does a label. */
static bool was_left_out(SchemaId schema, const Column *column, const char *cell) {
  return column_is_later(schema, column) &&
         (!*cell || (column->field != FIELD_RAGGED && means_unknown(cell)));
}

/* Before there was a column for it, the strategy that `auto` ran opened the note: "picked X" or
 * "X, picked by tuning profile P". Nothing else in the program reads a note. */
static void recover_picked(ParsedRow *row) {
  const char **cells = row->record.cells;
  if (*cells[FIELD_PICKED] || strcmp(cells[FIELD_STRATEGY], "auto") != 0) return;
  char *name = row->rewritten[FIELD_PICKED].text;
  char after = ';'; /* a space there, as in "picked independent rows", means that it is no name */
  if ((sscanf(cells[FIELD_NOTE], "picked %64[^ ,;]%c", name, &after) > 0 && after == ';') ||
      sscanf(cells[FIELD_NOTE], "%64[^ ,;], picked by tuning profile%c", name, &after) == 2)
    cells[FIELD_PICKED] = name;
}

/* A shape of one axis is n, and gets saved as a number, such as 100.0 or 1.00E+02. */
static void recover_shape(Record *record) {
  const char *shape = record->cells[FIELD_SHAPE];
  if (*shape >= '1' && *shape <= '9' && !strchr(shape, 'x'))
    record->cells[FIELD_SHAPE] = record->cells[FIELD_N];
}

/* A label can really be NA, so other columns must show that the row's writer spells an empty cell
 * that way. A row that shows nothing is taken to follow the one before it. */
static void learn_empty_spelling(const Layout *layout, Cells *cells, ParsedRow *row) {
  for (int i = 0; i < layout->count && i < cells->count; i++) {
    const Column *column = layout->columns[i];
    if (!column) continue;
    const bool is_number = column->kind == KIND_COUNT || column->kind == KIND_REAL;
    const char *cell = is_number ? trimmed_cell(cells, i) : cell_at(cells, i);
    if (is_number ? *cell && !means_unknown(cell)
                  : column->field != FIELD_NOTE || strcmp(cell, "NA") != 0)
      continue;
    snprintf(row->empty_spelling, sizeof row->empty_spelling, "%s", cell);
    if (*cell) return;
  }
}

Status parse_row(const Layout *layout, Cells *cells, ParsedRow *row, Error *error) {
  TRY(check_cell_count(layout, cells, error));
  TRY(check_schema(layout, cells, error));
  learn_empty_spelling(layout, cells, row);
  const Schema *schema = &schemas[layout->schema];
  Record *record = &row->record;
  record->schema = layout->schema;
  for (int field = 0; field < FIELD_COUNT; field++) record->cells[field] = "";
  memset(row->hidden_digits, 0, sizeof row->hidden_digits);
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    const int position = layout->positions[column->field];
    const bool keeps_spaces = column->kind == KIND_TEXT || column->kind == KIND_RELEASE;
    const char **cell = &record->cells[column->field];
    if (position >= 0)
      *cell = keeps_spaces ? cell_at(cells, position) : trimmed_cell(cells, position);
    if (position < 0 || was_left_out(layout->schema, column, *cell))
      *cell = column->fallback ? column->fallback : "";
    TRY(read_cell(layout, column, row, error));
  }
  record->cells[FIELD_SCHEMA] = schema->name;
  recover_picked(row);
  recover_shape(record);
  const Column *rounded = find_rounded_count(row);
  if (!rounded) return check_time(record, error);
  return fail(error, STATUS_FILE,
              "%s is '%.40s', which looks rounded by a spreadsheet; use the original file, or "
              "show every digit of that column and save it again",
              rounded->name, cell_at(cells, layout->positions[rounded->field]));
}
