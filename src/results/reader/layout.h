/* What cells mean: a header gives a layout, and by that each row under it gives a record. */
#pragma once

#include "results/reader/cells.h"
#include "results/record.h"

typedef struct {
  SchemaId schema;
  int count;
  const Column *columns[MAX_COLUMNS]; /* NULL for a column of the user's own */
  int positions[FIELD_COUNT];         /* -1 for a column that the file lacks */
  char delimiter;                     /* 0 for JSON */
  char decimal_mark;                  /* '.', ',' or MARK_UNCLEAR */
  bool crlf;
} Layout;

/* Whether enough of the cells name our columns. */
bool is_header(const Cells *cells);

/* `cat` joins a last row that has no line end to the next file's header. If that header is `names`
 * again, empties its cells and returns true. */
bool remove_joined_header(Cells *row, const Cells *names);

/* Fails, with no file or line in the message, if a column is doubled or a required one missing. */
Status layout_from_header(const Cells *names, char delimiter, Layout *layout, Error *error);

/* The arrays are by field. */
typedef struct {
  Record record;
  Number rewritten[FIELD_COUNT];  /* the cells that are not the file's own text */
  int choices[FIELD_COUNT];       /* the index of a name among its column's choices */
  int hidden_digits[FIELD_COUNT]; /* 6 for a count written as 1.00E+08 */
  char empty_spelling[8];         /* such as NA, in a file that R wrote */
} ParsedRow;

/* The decimal mark that some number in the row proves, or MARK_NONE. */
char decimal_mark_of_row(const Layout *layout, Cells *cells);

/* The record points into `cells`. A message has no file or line. */
Status parse_row(const Layout *layout, Cells *cells, ParsedRow *row, Error *error);

/* A column that identifies the row and seems to have lost digits, or NULL. */
const Column *find_rounded_count(const ParsedRow *row);
