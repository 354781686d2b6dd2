/* The sequence of checks that every row passes. A lane that fails one is retired as wrong. */
#ifndef COOPBENCH_MEASURE_VERIFY_H
#define COOPBENCH_MEASURE_VERIFY_H

#include "measure/contest.h"

/* Guards the buffers, fills each scratch with garbage and has its strategy prepare it. */
Status prepare_lanes(Contest *contest);

/* Leaves the timed data in the input. */
Status verify_before_timing(Contest *contest);
Status verify_after_timing(Contest *contest);

/* Instead of the two above: one checked call for each lane, inside a profiler range. */
Status verify_profiled(Contest *contest);

#endif
