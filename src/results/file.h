/* A CSV file that grows by whole rows, under a lock. Only --force discards rows. */
#pragma once

#include "results/reader/layout.h"
#include "results/resume.h"
#include "results/sink.h"

#include <sys/types.h>

/* Starts with its first three members set, and the others zeroed. */
typedef struct {
  char *path; /* the file owns it */
  const SinkOptions *options;
  Layout layout; /* the standard one, until the last header of an existing file replaces it */
  int descriptor;
  off_t size;          /* up to the end of the last whole row */
  bool is_disposable;  /* we created it, and it has no row yet */
  bool is_untouched;   /* it had contents, which stay as they are until there is a new row */
  bool lacks_line_end; /* after the last line of those contents */
  DoneRows done;       /* with --resume, the rows that it had */
} ResultsFile;

Status results_file_open(ResultsFile *file, Error *error);
Status results_file_write(ResultsFile *file, const Record *record, Error *error);

/* Needed after a failure to open too. Removes a file that this run created and wrote no row to. */
Status results_file_close(ResultsFile *file, Error *error);
