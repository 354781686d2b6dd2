/* What a header says about the rows under it. */
#ifndef COOPBENCH_RESULTS_READER_LAYOUT_H
#define COOPBENCH_RESULTS_READER_LAYOUT_H

#include "results/reader/cells.h"
#include "results/schema.h"

typedef struct {
  SchemaId schema;
  int count;
  const Column *columns[MAX_COLUMNS]; /* NULL for a column of the user's own */
  int positions[FIELD_COUNT];         /* -1 for a column that the file lacks */
  char delimiter;                     /* 0 for JSON */
  char decimal_mark;                  /* as decimal_mark_of; MARK_NONE until it is needed */
  bool crlf;
} Layout;

/* Whether enough of the cells name our columns. */
bool is_header(const Cells *cells);

/* `cat` joins a last row that has no line end to the next file's header. If that header is `names`
 * again, takes it off the row and returns true. */
bool remove_joined_header(Cells *row, const Cells *names);

/* Fails, with no file or line in the message, if a column is doubled or a vital one missing. */
Status layout_from_header(const Cells *names, char delimiter, Layout *layout, Error *error);

#endif
