/* Turns the cells of a row into a record, or says why they cannot be trusted. */
#ifndef COOPBENCH_RESULTS_READER_VALUES_H
#define COOPBENCH_RESULTS_READER_VALUES_H

#include "results/reader/layout.h"
#include "results/record.h"

typedef struct {
  Record record;
  char rewritten[FIELD_COUNT][NUMBER_SIZE]; /* the cells that were not canonical in the file */
  int hidden_digits[FIELD_COUNT];           /* 6 for a count written as 1.00E+08 */
} ParsedRow;

/* The decimal mark that some number in the row proves, or MARK_NONE. */
char decimal_mark_of_row(const Layout *layout, const Cells *cells);

/* The record points into `cells`. A message has no file or line. */
Status parse_row(const Layout *layout, const Cells *cells, ParsedRow *row, Error *error);

#endif
