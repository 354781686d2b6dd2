/* Rows for people. Those of a race wait for its end, and are then shown fastest first. The rows of
 * `sync` on one device count as a race, and keep their order. */
#pragma once

#include "core/intern.h"
#include "results/record.h"

/* Starts zeroed. */
typedef struct {
  ARRAY(Record) rows;    /* of the race under way */
  InternTable texts;     /* holds their cells */
  Buffer device, legend; /* the last ones shown */
} Table;

/* A row of another race ends the one under way. Launch modes share a race. */
void table_add(Table *table, const Record *record, Buffer *out);
void table_end_race(Table *table, Buffer *out);
void table_free(Table *table);
