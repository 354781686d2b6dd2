/* A row as canonical text: what writers take, and what the reader makes of any form of a file. */
#ifndef COOPBENCH_RESULTS_RECORD_H
#define COOPBENCH_RESULTS_RECORD_H

#include "base/buffer.h"
#include "results/number.h"
#include "results/schema.h"

typedef struct {
  SchemaId schema;
  const char *cells[FIELD_COUNT]; /* valid UTF-8; "" if not known or not in the schema */
} Record;

/* `row` is the schema's RunRow or SyncRow. The cells live in `storage`, which is emptied first. */
Record record_from_row(SchemaId schema, const void *row, Buffer *storage);

RowStatus record_status(const Record *record);

/* A cell as it identifies a case: empty for a grid that only follows from the GPU's size. */
const char *record_case_cell(const Record *record, Field field);

/* Replaces `key` with what --resume knows a row by. */
void record_resume_key(const Record *record, Buffer *key);

/* The canonical form of a `result` cell that is a number. Returns `text`. */
char *format_result(const Decimal *number, char text[NUMBER_SIZE]);

#endif
