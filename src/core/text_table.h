/* Cells in aligned columns, as plain text or Markdown. Pass each row to text_table_fit before
 * adding any. A cell that is too wide is never cut. */
#pragma once

#include "core/buffer.h"

#include <stdbool.h>

typedef enum { ALIGN_LEFT, ALIGN_RIGHT } Alignment;

typedef struct {
  const char *heading;
  Alignment alignment;
  size_t gap; /* the spaces before it in plain text */
  size_t width;
} TextColumn;

typedef struct {
  TextColumn *columns;
  size_t count;
  bool markdown;
} TextTable;

/* Widens the columns to hold their headings and this row. A row has a cell for each column. */
void text_table_fit(const TextTable *table, const char *const *cells);

/* Each adds whole lines. */
void text_table_add_headings(const TextTable *table, Buffer *out);
void text_table_add_row(const TextTable *table, const char *const *cells, Buffer *out);

/* Adds a user's text so that neither a terminal nor Markdown acts on it, as is done for cells. */
void add_escaped(Buffer *out, const char *text, bool markdown);
