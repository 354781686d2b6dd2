/* Splits one CSV row or one JSON object into cells, knowing nothing of what they mean. */
#ifndef COOPBENCH_RESULTS_READER_CELLS_H
#define COOPBENCH_RESULTS_READER_CELLS_H

#include "results/reader/source.h"

enum { MAX_COLUMNS = 1024 };

/* Starts zeroed. */
typedef struct {
  Buffer text; /* valid UTF-8, each cell terminated */
  size_t starts[MAX_COLUMNS];
  int count;
  bool has_line_end, has_crlf;
} Cells;

static inline const char *cell_at(const Cells *cells, int index) {
  return index < cells->count ? cells->text.bytes + cells->starts[index] : "";
}

/* Each moves the cursor past the row and returns NULL, or returns what is wrong with it. */
const char *split_csv_row(const Source *source, Cursor *cursor, char delimiter, Cells *cells);
const char *split_json_object(const Source *source, Cursor *cursor, Cells *names, Cells *values);

/* Passes the brackets, commas and space between objects, and tracks whether an array is open. */
void skip_json_punctuation(Cursor *cursor, bool *in_array);

/* Makes every cell valid UTF-8. */
void repair_cells(Cells *cells);

#endif
