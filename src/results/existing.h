/* What --append and --resume must know about a file before they add to it. */
#ifndef COOPBENCH_RESULTS_EXISTING_H
#define COOPBENCH_RESULTS_EXISTING_H

#include "base/intern.h"
#include "results/reader/layout.h"
#include "results/record.h"

typedef struct {
  Layout layout;     /* of the file's last header, which new rows go under */
  InternTable cases; /* the resume keys of its rows, if asked for */
} ExistingRows;

/* Reads the whole file, and fails unless every cell of a new row has a column in it. */
Status read_existing_rows(const char *path, SchemaId schema, bool keep_cases,
                          ExistingRows *existing, Error *error);

/* Adds a line with the file's own column order, delimiter, decimal mark and line end. */
void add_row_in_layout(Buffer *out, const Layout *layout, const Record *record);

#endif
