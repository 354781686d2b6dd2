/* Each side's best strategy in every race, and the sizes where that changes. */
#ifndef COOPBENCH_COMPARE_WINNERS_H
#define COOPBENCH_COMPARE_WINNERS_H

#include "compare/dataset.h"

/* The timings are sorted by side. */
void find_winners(const Dataset *data, Report *report);

#endif
