/* Finds the cards that are slower than others of their model. */
#ifndef COOPBENCH_COMPARE_OUTLIERS_H
#define COOPBENCH_COMPARE_OUTLIERS_H

#include "compare/dataset.h"

/* The timings are sorted by case. Returns how many cards had peers to be judged against. */
size_t find_outliers(const Dataset *data, Report *report);

#endif
