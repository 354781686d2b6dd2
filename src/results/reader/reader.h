/* The one reader of results files, in any form that a spreadsheet or `cat` leaves them.
 *
 *   SCOPED(reader_close) Reader reader = {0};
 *   reader_open, then reader_next until has_ended */
#pragma once

#include "results/reader/layout.h"

typedef struct {
  bool quiet; /* set by the caller: no warnings on standard error */

  /* What the last step read. Titles and the like are neither a header nor a row. */
  size_t line;
  bool has_new_header, has_ended;
  const Record *record; /* NULL unless it read a row */
  Layout layout;        /* of the last header; its count is 0 before the first */
  Cells names, cells;   /* of that header and of the row, as the file has them */

  Source source;
  Cells probe; /* a line that is being tried as a header */
  ParsedRow row;
  bool is_json, in_array, warned_of_columns, warned_of_interval;
} Reader;

/* The path "-" is standard input. The reader takes over a `file`, and closes it. */
Status reader_open(Reader *reader, const char *path, Error *error);
Status reader_open_stream(Reader *reader, FILE *file, const char *name, Error *error);

/* Reads a line of CSV or a JSON object. Damage fails with its file, line and cause. */
Status reader_next(Reader *reader, Error *error);
void reader_close(Reader *reader);

/* Puts "FILE:LINE: " before the error's message, and returns `status`. */
Status at_line(const Reader *reader, Status status, Error *error);
