#include "results/reader/layout.h"

#include "workloads/workload.h"

#include <math.h>
#include <stdlib.h>

static uint64_t count_in(const Record *record, Field field) {
  return strtoull(record->cells[field], NULL, 10);
}

static bool bytes_confirm_n(const ParsedRow *row) {
  const Record *record = &row->record;
  cb_problem problem = {.algo = (cb_algo)row->choices[FIELD_ALGO],
                        .op = (cb_op)row->choices[FIELD_OP],
                        .dtype = (cb_dtype)row->choices[FIELD_DTYPE],
                        .steps = 1,
                        .n = count_in(record, FIELD_N),
                        .segments = count_in(record, FIELD_SEGMENTS),
                        .has_out_dtype = *record->cells[FIELD_OUT_DTYPE] != '\0',
                        .out_dtype = (cb_dtype)row->choices[FIELD_OUT_DTYPE]};
  if (problem.segments == 0) problem.segments = 1; /* a job divides by it */
  const double bytes = cell_value(record->cells[FIELD_BYTES]);
  const double input_alone = (double)problem.n * (double)cb_dtype_size(problem.dtype);
  if (!*record->cells[FIELD_RAGGED])
    return bytes == cb_bytes_moved(&problem) || bytes == input_alone;
  /* No cell says how wide the offsets were. */
  for (problem.offset_bytes = 4; problem.offset_bytes <= 8; problem.offset_bytes += 4)
    if (bytes == cb_bytes_moved(&problem)) return true;
  return false;
}

/* A count of rows that nobody chose is seldom round, so hidden digits of it are lost. */
static bool bytes_can_tell_n(const ParsedRow *row) {
  const Record *record = &row->record;
  if (row->hidden_digits[FIELD_SEGMENTS] && !*record_case_cell(record, FIELD_SEGMENTS))
    return false;
  /* Only its plugin knows how many arrays an operator reads. */
  if (row->choices[FIELD_OP] == CB_PLUGIN_OP || record_is_cg(record)) return false;
  return *record->cells[FIELD_BYTES] && !row->hidden_digits[FIELD_BYTES] &&
         count_in(record, FIELD_STEPS) == 1;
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
    if (!row->hidden_digits[field] || !*record_case_cell(record, field)) continue;
    const Column *column = schema_column(record->schema, field);
    if (!(column->flags & (COLUMN_CASE | COLUMN_SOURCE))) continue;
    const bool bytes_can_tell = field == FIELD_N && bytes_can_tell_n(row);
    if (bytes_can_tell ? !bytes_confirm_n(row)
                       : looks_rounded(record->cells[field], row->hidden_digits[field]))
      return column;
  }
  return NULL;
}
