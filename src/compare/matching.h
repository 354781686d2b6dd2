/* Finds the baseline of every timing. */
#ifndef COOPBENCH_COMPARE_MATCHING_H
#define COOPBENCH_COMPARE_MATCHING_H

#include "compare/dataset.h"

/* The same case on another side. The timings are sorted by case. `lonely` receives a side that
 * shares no timed case with its baseline, or NO_ID. */
Status match_sides(const Dataset *data, Report *report, uint32_t *lonely, Error *error);

/* Another strategy in the same race. The timings are sorted by side. */
Status match_strategies(const Dataset *data, Report *report, Error *error);

#endif
