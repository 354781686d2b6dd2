#include "results/reader/rounding.h"

#include <math.h>
#include <stdlib.h>

static uint64_t count_in(const Record *record, Field field) {
  return strtoull(record->cells[field], NULL, 10);
}

static int index_of(const char *name, const char *const *names) {
  int index = 0;
  while (strcmp(name, names[index]) != 0) index++;
  return index;
}

static bool bytes_confirm_n(const Record *record) {
  const cb_problem problem = {.algo = (cb_algo)index_of(record->cells[FIELD_ALGO], algo_names),
                              .op = (cb_op)index_of(record->cells[FIELD_OP], op_names),
                              .dtype = (cb_dtype)index_of(record->cells[FIELD_DTYPE], dtype_names),
                              .steps = 1,
                              .n = count_in(record, FIELD_N),
                              .segments = count_in(record, FIELD_SEGMENTS)};
  const uint64_t input = problem.n * cb_dtype_size(problem.dtype);
  const uint64_t output = cb_output_count(&problem) * cb_dtype_size(cb_output_dtype(&problem));
  const uint64_t bytes = count_in(record, FIELD_BYTES);
  return bytes == input + output || (problem.algo == CB_REDUCE && bytes == input);
}

/* People choose round numbers and powers of two. Anything else that fills every digit shown, and
 * anything that a power of two rounds to, has probably lost its tail. */
static bool looks_rounded(const char *cell, int hidden_digits) {
  Decimal number;
  if (!decimal_parse(cell, '.', &number) || number.count == 1) return false;
  if (number.count > 2 && number.exponent == hidden_digits) return true;
  const double value = cell_value(cell);
  return fabs(value - exp2(round(log2(value)))) <= pow(10, hidden_digits) / 2;
}

static bool is_rounded(const Record *record, Field field, const int hidden_digits[FIELD_COUNT]) {
  const bool bytes_can_tell = field == FIELD_N && *record->cells[FIELD_BYTES] &&
                              !hidden_digits[FIELD_BYTES] && count_in(record, FIELD_STEPS) == 1;
  if (bytes_can_tell) return !bytes_confirm_n(record);
  return looks_rounded(record->cells[field], hidden_digits[field]);
}

const Column *find_rounded_count(const Record *record, const int hidden_digits[FIELD_COUNT]) {
  for (Field field = 0; field < FIELD_COUNT; field++) {
    if (!hidden_digits[field]) continue;
    const Column *column = schema_column(record->schema, field);
    if ((column->flags & (COLUMN_CASE | COLUMN_SOURCE)) && is_rounded(record, field, hidden_digits))
      return column;
  }
  return NULL;
}
