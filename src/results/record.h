/* A row as canonical text. Writers take records, and the reader turns any file into records. */
#pragma once

#include "core/buffer.h"
#include "results/number.h"
#include "results/schema.h"

typedef struct {
  SchemaId schema;
  const char *cells[FIELD_COUNT]; /* valid UTF-8; "" if not known or not in the schema */
} Record;

/* `row` is the schema's RunRow or SyncRow. The cells live in `storage`, which is emptied first. */
Record record_from_row(SchemaId schema, const void *row, Buffer *storage);

RowStatus record_status(const Record *record);

/* The median and its interval. Samples are counted only up to the number that an interval needs. */
Summary record_time(const Record *record);

bool record_waited(const Record *record);
bool record_is_cg(const Record *record);

/* Whether its measure is the time of a step or an iteration, and not a bandwidth. */
bool record_has_steps(const Record *record);

/* The cell to match cases by. It is empty where it only follows from something else: a grid from
 * the GPU's size, the count of rows from a shape or a kind of ragged rows, or cg's square from n.
 */
const char *record_case_cell(const Record *record, Field field);

/* Replaces `key` with the cells of the columns that have one of these flags, each terminated. */
void record_key(const Record *record, unsigned flags, Buffer *key);

bool same_cell(const Record *a, const Record *b, Field field);

/* Whether the rows agree in every column that has one of these flags and none of those. */
bool same_cells_of(const Record *a, const Record *b, unsigned flags, unsigned but_flags);

/* Turns the number's text into a `result` cell, and returns it. */
const char *format_result(Number *number);
