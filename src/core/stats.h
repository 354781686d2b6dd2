/* Order statistics of timing samples, and the rule that says when there are enough. */
#pragma once

#include "core/row.h"

enum { MIN_SAMPLES = 15, MAX_SAMPLES = 100000 };

/* Even the whole range of five samples holds the true median less than 95% of the time. */
enum { SAMPLES_FOR_INTERVAL = 6 };

enum { NOISY_PERCENT = 50 };

/* Sorts the samples, of which there is at least one. The interval is distribution-free; with
 * too few samples it is their whole range. */
Summary summarize(double *samples, int count);

/* Whether there are MIN_SAMPLES and the interval lies within 0.5% or one tick of the median. */
bool summary_is_tight(const Summary *summary, double tick);

/* Whether there are enough samples for ci_low and ci_high to be a 95% interval. */
bool has_interval(const Summary *summary);

/* How far the interval reaches from the median, as a share of it. NAN if there is no interval. */
double interval_reach(const Summary *summary);

/* Whether the interval is too wide to say anything: it would tie with almost any other time. */
bool is_noisy(const Summary *summary);

/* Whether both have an interval, and that of `a` lies wholly below that of `b`. */
bool clearly_faster(const Summary *a, const Summary *b);

/* No samples, and every figure not known. */
Summary no_summary(void);
