/* Cells and records as CSV and JSON. */
#ifndef COOPBENCH_RESULTS_ENCODE_H
#define COOPBENCH_RESULTS_ENCODE_H

#include "results/record.h"

/* Quotes where needed, and puts an apostrophe before text that a spreadsheet would run. */
void csv_add_text(Buffer *out, const char *text);

/* Takes that apostrophe off again. */
const char *csv_unguarded(const char *cell);

/* As csv_add_text, unless the cell is `plain`: a number or one of our own short words. */
void csv_add_cell(Buffer *out, const char *cell, bool plain);

/* The schema's columns, with no line end. */
void csv_add_header(Buffer *out, SchemaId schema);
void csv_add_record(Buffer *out, const Record *record);

void json_add_string(Buffer *out, const char *text);

/* `"name": value`, with null for an empty cell. */
void json_add_member(Buffer *out, const char *name, const char *cell, bool numeric);
void json_add_record(Buffer *out, const Record *record);

#endif
