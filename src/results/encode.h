/* Cells and rows as CSV and JSON. */
#pragma once

#include "results/reader/layout.h"

/* Quotes where needed, and puts an apostrophe before text that a spreadsheet would run. */
void csv_add_text(Buffer *out, const char *text);

/* Takes that apostrophe off again. */
const char *csv_unguarded(const char *cell);

void json_add_string(Buffer *out, const char *text);

/* The layout that we write unless a file has its own. */
Layout standard_layout(SchemaId schema);

/* These follow a layout's columns, delimiter and decimal mark. `cells` are by field, as in a
 * Record. None adds a line end. */
void csv_add_cell(Buffer *out, const Layout *layout, const Column *column,
                  const char *const *cells);
void csv_add_header(Buffer *out, const Layout *layout);
void csv_add_row(Buffer *out, const Layout *layout, const char *const *cells);
void json_add_row(Buffer *out, const Layout *layout, const char *const *cells);
