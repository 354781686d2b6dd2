/* Rows for a terminal. Widths are fixed, so each row can be shown as soon as it is measured. */
#pragma once

#include "core/intern.h"
#include "core/verdict.h"
#include "results/record.h"

/* Starts zeroed. */
typedef struct {
  InternTable texts;                /* holds those that the other members point to */
  const char *device, *race, *note; /* the last ones shown, or NULL */
  ARRAY(Standing) standings;        /* of the race under way */
} Table;

void table_add(Table *table, const Record *record, Buffer *out);

/* Adds the verdict on the run rows since the last call. */
void table_end_race(Table *table, Buffer *out);
void table_free(Table *table);

/* Adds what people call the row's candidate, such as "grid-sync block 64". */
void add_candidate_title(const Record *record, Buffer *out);
