#include "results/naming.h"

void add_race_name(const Record *record, Buffer *out) {
  const size_t start = out->size;
  const Schema *schema = &schemas[record->schema];
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    if (!(column->flags & COLUMN_CASE) || column->flags & COLUMN_CANDIDATE) continue;
    const char *cell = record->cells[column->field];
    const bool is_job = column->flags & COLUMN_REQUIRED || column->field == FIELD_OP;
    if (!*cell || (!is_job && column->fallback && !strcmp(cell, column->fallback))) continue;
    if (column->field == FIELD_N)
      buffer_printf(out, ", n = %s", cell);
    else if (is_job)
      buffer_printf(out, "%s%s", out->size > start ? " " : "", cell);
    else
      buffer_printf(out, "%s%s %s", out->size > start ? ", " : "", column_flag(column), cell);
  }
}

void add_candidate_title(const Record *record, Buffer *out) {
  buffer_add(out, record->cells[FIELD_STRATEGY]);
  const Schema *schema = &schemas[record->schema];
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    const char *cell = record->cells[column->field];
    if (!(column->flags & COLUMN_CANDIDATE) || column->field == FIELD_STRATEGY || !*cell) continue;
    buffer_printf(out, " %s %s", column_flag(column), cell);
  }
}
