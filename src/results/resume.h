/* Which cases --resume finds done. A row counts if it has the case and this run's source: its
 * device, host, seed and label. */
#pragma once

#include "core/intern.h"
#include "results/record.h"

/* Starts zeroed. */
typedef struct {
  InternTable rows, sources; /* of the file */
  InternTable explained;     /* the sources of this run that have had their warning */
} DoneRows;

void add_done_row(DoneRows *done, const Record *record);

/* Where no row at all has the record's source, says once how the nearest differs. */
bool is_done(DoneRows *done, const Record *record, const char *path);

void done_rows_free(DoneRows *done);
