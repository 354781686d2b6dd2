#include "results/naming.h"

void add_race_name(const Record *record, Buffer *out) {
  const size_t start = out->size;
  const bool is_run = record->schema == SCHEMA_RUN;
  if (is_run && same_name(record->cells[FIELD_REVERSE], "yes")) buffer_add(out, "reverse");
  const Schema *schema = &schemas[record->schema];
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    if (!(column->flags & COLUMN_CASE) || column->flags & COLUMN_CANDIDATE) continue;
    if (column->field == FIELD_REVERSE || column->field == FIELD_OUT_DTYPE) continue;
    const char *cell = column->field == FIELD_SHAPE ? record->cells[FIELD_SHAPE]
                                                    : record_case_cell(record, column->field);
    const bool is_job = column->flags & COLUMN_REQUIRED || column->field == FIELD_OP;
    if (column->field == FIELD_OP && record_is_cg(record) && !strcmp(cell, column->fallback))
      continue; /* cg has no operator */
    if (!*cell || (!is_job && column->fallback && !strcmp(cell, column->fallback))) continue;
    if (column->field == FIELD_N && *record->cells[FIELD_OUT_DTYPE])
      buffer_printf(out, " to %s", record->cells[FIELD_OUT_DTYPE]);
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
