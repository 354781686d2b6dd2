/* Order statistics of timing samples, and the rule that says when there are enough. */
#ifndef COOPBENCH_MEASURE_STATS_H
#define COOPBENCH_MEASURE_STATS_H

#include "results/row.h"

enum { MIN_SAMPLES = 15, MAX_SAMPLES = 100000 };

/* Sorts the samples, of which there is at least one. The interval is distribution-free; with
 * fewer than six samples it is their whole range. */
Summary summarize(double *samples, int count);

/* Whether there are MIN_SAMPLES and the interval lies within 0.5% or one tick of the median. */
bool summary_is_tight(const Summary *summary, double tick);

/* Whether `a` is faster than `b` with intervals that do not touch. */
bool clearly_faster(const Summary *a, const Summary *b);

/* No samples, and every figure not known. */
Summary no_summary(void);

#endif
