/* Splits one CSV row or one JSON object into cells, knowing nothing of what they mean. */
#pragma once

#include "results/reader/source.h"

enum { MAX_COLUMNS = 1024 };

/* Starts zeroed. */
typedef struct {
  Buffer text; /* valid UTF-8, each cell terminated */
  size_t starts[MAX_COLUMNS];
  int count;
  const char *end; /* where the source goes on after the row, or where its fault is */
  bool has_line_end, has_crlf;
} Cells;

static inline const char *cell_at(const Cells *cells, int index) {
  return index < cells->count ? cells->text.bytes + cells->starts[index] : "";
}

/* Each splits the row that starts at `at`. Returns NULL, or what is wrong with the row. */
const char *split_csv_row(const Source *source, const char *at, char delimiter, Cells *cells);
const char *split_json_object(const Source *source, const char *at, Cells *names, Cells *values);

/* Passes the brackets, commas and space between objects, and tracks whether an array is open. */
const char *skip_json_punctuation(const char *at, bool *in_array);

/* Passes the rest of a line and its end. */
const char *next_line(const char *at);
