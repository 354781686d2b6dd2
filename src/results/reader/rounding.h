/* Tells 1.00E+08, which is 100000000, from 1.05E+06, which was 1048576. */
#ifndef COOPBENCH_RESULTS_READER_ROUNDING_H
#define COOPBENCH_RESULTS_READER_ROUNDING_H

#include "results/record.h"

/* A column that identifies the row and seems to have lost digits, or NULL. `hidden_digits` tells
 * for each field how many final digits the file's notation did not show. */
const Column *find_rounded_count(const Record *record, const int hidden_digits[FIELD_COUNT]);

#endif
