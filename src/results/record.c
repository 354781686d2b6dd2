#include "results/record.h"

#include "core/stats.h"
#include "core/utf8.h"

#include <math.h>
#include <stdlib.h>

const char *format_result(Number *number) {
  /* pandas reads a whole column as text if it holds both an empty cell and an integer past i64. */
  if (!strpbrk(number->text, "-.e") && strtoull(number->text, NULL, 10) > INT64_MAX)
    stpcpy(strchr(number->text, '\0'), ".0");
  return number->text;
}

static const char *text_cell(const Column *column, const char *text, Number *number) {
  if (!text) return "";
  if (column->kind != KIND_RESULT) return text;
  if (strcmp(text, "-nan") == 0) return "nan";
  return parse_cell_number(text, '.', number) ? format_result(number) : text;
}

static const char *double_cell(const Column *column, double value, char number[NUMBER_SIZE]) {
  if (column->kind == KIND_REAL) return format_real(value, number);
  return value > 0 ? format_fixed(value, 0, number) : "";
}

static const char *derived_cell(const Column *column, const RunRow *row, Number *number) {
  if (column->field == FIELD_OP) return op_name_of(&row->problem);
  if (column->field != FIELD_STEP_TIME) return "";
  const bool has_steps = row->problem.algo == CB_CG || row->problem.steps > 1;
  return has_steps ? format_real(row->time.median / row->problem.steps, number->text) : "";
}

static const char *cell_of(const Column *column, const void *row, Number *number) {
  const void *member = (const char *)row + column->offset;
  switch (column->storage) {
  case STORED_CHARS: return text_cell(column, member, number);
  case STORED_POINTER: return text_cell(column, *(const char *const *)member, number);
  case STORED_INT:
    return *(const int *)member > 0 ? format_count(*(const int *)member, number->text) : "";
  case STORED_UNSIGNED:
    if (column->choices) return column->choices[*(const unsigned *)member];
    return format_count(*(const unsigned *)member, number->text);
  case STORED_U64: return format_count(*(const uint64_t *)member, number->text);
  case STORED_DOUBLE: return double_cell(column, *(const double *)member, number->text);
  default: return derived_cell(column, row, number);
  }
}

Record record_from_row(SchemaId schema, const void *row, Buffer *storage) {
  Number number;
  const char *status = cell_of(schema_column(schema, FIELD_STATUS), row, &number);
  const bool ok = strcmp(status, row_status_names[ROW_OK]) == 0;
  size_t starts[FIELD_COUNT] = {0};
  storage->size = 0;
  buffer_add_char(storage, '\0');
  for (int i = 0; i < schemas[schema].column_count; i++) {
    const Column *column = &schemas[schema].columns[i];
    if (!ok && (column->flags & COLUMN_TIMED)) continue;
    starts[column->field] = storage->size;
    const char *cell = cell_of(column, row, &number);
    utf8_add_repaired(storage, !*cell && column->fallback ? column->fallback : cell);
    buffer_add_char(storage, '\0');
  }
  Record record = {.schema = schema};
  for (int field = 0; field < FIELD_COUNT; field++)
    record.cells[field] = storage->bytes + starts[field];
  record.cells[FIELD_SCHEMA] = schemas[schema].name;
  return record;
}

RowStatus record_status(const Record *record) {
  for (RowStatus status = ROW_OK; status < ROW_ERROR; status++)
    if (strcmp(record->cells[FIELD_STATUS], row_status_names[status]) == 0) return status;
  return ROW_ERROR;
}

/* A row with no count of samples is taken to have enough, since fmin ignores NAN. */
Summary record_time(const Record *record) {
  const char *const *cells = record->cells;
  return (Summary){.samples = (int)fmin(cell_value(cells[FIELD_SAMPLES]), SAMPLES_FOR_INTERVAL),
                   .median = cell_value(cells[FIELD_MEDIAN]),
                   .ci_low = cell_value(cells[FIELD_CI_LOW]),
                   .ci_high = cell_value(cells[FIELD_CI_HIGH])};
}

bool record_waited(const Record *record) {
  return strstr(record->cells[FIELD_NOTE], WAITED_REMARK) != NULL;
}

bool record_is_cg(const Record *record) {
  return strcmp(record->cells[FIELD_ALGO], algo_names[CB_CG]) == 0;
}

bool record_has_steps(const Record *record) {
  return record_is_cg(record) || cell_value(record->cells[FIELD_STEPS]) > 1;
}

static bool is_square(const char *shape) {
  const size_t side = strcspn(shape, "x");
  return strlen(shape) == (2 * side) + 1 && memcmp(shape, shape + side + 1, side) == 0;
}

const char *record_case_cell(const Record *record, Field field) {
  const char *const *cells = record->cells;
  if (field == FIELD_GRID && *cells[FIELD_BLOCKS_PER_SM]) return "";
  if (field == FIELD_SEGMENTS && (*cells[FIELD_SHAPE] || *cells[FIELD_RAGGED])) return "";
  if (field == FIELD_SHAPE && record_is_cg(record) && is_square(cells[field])) return "";
  return cells[field];
}

void record_key(const Record *record, unsigned flags, Buffer *key) {
  const Schema *schema = &schemas[record->schema];
  key->size = 0;
  for (int i = 0; i < schema->column_count; i++) {
    if (!(schema->columns[i].flags & flags)) continue;
    const char *cell = record_case_cell(record, schema->columns[i].field);
    buffer_add_bytes(key, cell, strlen(cell) + 1);
  }
}

bool same_cell(const Record *a, const Record *b, Field field) {
  return strcmp(a->cells[field], b->cells[field]) == 0;
}

bool same_cells_of(const Record *a, const Record *b, unsigned flags, unsigned but_flags) {
  const Schema *schema = &schemas[a->schema];
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    if (column->flags & flags && !(column->flags & but_flags) && !same_cell(a, b, column->field))
      return false;
  }
  return true;
}
