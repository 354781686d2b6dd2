/* Rows for a terminal. Widths are fixed, so each row can be shown as soon as it is measured. */
#ifndef COOPBENCH_RESULTS_TABLE_H
#define COOPBENCH_RESULTS_TABLE_H

#include "results/record.h"
#include "results/standings.h"

/* Starts zeroed. */
typedef struct {
  Buffer device, heading; /* the last ones shown */
  Buffer note;            /* of the row above */
  ARRAY(Standing) timed;  /* the rows of this race that have a time; it owns their texts */
} Table;

void table_add_run(Table *table, const RunRow *row, const Record *record, Buffer *out);
void table_add_sync(Table *table, const SyncRow *row, const Record *record, Buffer *out);
void table_end_race(Table *table, Buffer *out);
void table_free(Table *table);

#endif
