#ifndef COOPBENCH_MEASURE_SAMPLER_H
#define COOPBENCH_MEASURE_SAMPLER_H

#include "measure/contest.h"

/* Picks the fastest ceiling, then times the live lanes in turn and fills in their rows' `time`. */
Status sample_lanes(Contest *contest);

#endif
