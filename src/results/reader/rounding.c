#include "results/reader/layout.h"

#include "workloads/workload.h"

#include <math.h>
#include <stdlib.h>

static uint64_t count_in(const Record *record, Field field) {
  return strtoull(record->cells[field], NULL, 10);
}

static bool bytes_confirm_n(const ParsedRow *row) {
  const Record *record = &row->record;
  const cb_problem problem = {.algo = (cb_algo)row->choices[FIELD_ALGO],
                              .op = (cb_op)row->choices[FIELD_OP],
                              .dtype = (cb_dtype)row->choices[FIELD_DTYPE],
                              .steps = 1,
                              .n = count_in(record, FIELD_N),
                              .segments = count_in(record, FIELD_SEGMENTS)};
  const double bytes = cell_value(record->cells[FIELD_BYTES]);
  const double input_alone = (double)problem.n * (double)cb_dtype_size(problem.dtype);
  return bytes == cb_bytes_moved(&problem) || bytes == input_alone;
}

/* People choose round numbers and powers of two. So a number has probably lost its last digits if
 * it uses all of three or more digits shown, or if a power of two rounds to it. */
static bool looks_rounded(const char *cell, int hidden_digits) {
  int digits = (int)strlen(cell);
  int zeros = 0;
  for (; cell[digits - 1] == '0'; digits--) zeros++;
  if (digits == 1) return false;
  if (digits > 2 && zeros == hidden_digits) return true;
  const double value = cell_value(cell);
  return fabs(value - exp2(round(log2(value)))) <= pow(10, hidden_digits) / 2;
}

const Column *find_rounded_count(const ParsedRow *row) {
  const Record *record = &row->record;
  for (Field field = 0; field < FIELD_COUNT; field++) {
    if (!row->hidden_digits[field]) continue;
    const Column *column = schema_column(record->schema, field);
    if (!(column->flags & (COLUMN_CASE | COLUMN_SOURCE))) continue;
    const bool bytes_can_tell = field == FIELD_N && *record->cells[FIELD_BYTES] &&
                                !row->hidden_digits[FIELD_BYTES] &&
                                count_in(record, FIELD_STEPS) == 1;
    if (bytes_can_tell ? !bytes_confirm_n(row)
                       : looks_rounded(record->cells[field], row->hidden_digits[field]))
      return column;
  }
  return NULL;
}
