/* Judges times against their baselines, case by case and on average. */
#ifndef COOPBENCH_COMPARE_PAIRS_H
#define COOPBENCH_COMPARE_PAIRS_H

#include "compare/dataset.h"

typedef enum { FASTER, SLOWER, SAME, UNSURE, VERDICT_COUNT } Verdict;

typedef struct {
  size_t verdicts[VERDICT_COUNT], ratio_count;
  double log_ratio_sum;
} Tally;

typedef struct {
  const Dataset *data;
  Report *report;
  bool by_strategy; /* a baseline is a strategy of the same side, not another side */
  InternTable tally_keys, kinds;
  ARRAY(Tally) tallies;
} Pairs;

Pairs pairs_start(const Dataset *data, bool by_strategy, Report *report);

void pairs_judge(Pairs *pairs, const Timing *baseline, const Timing *timing);

/* Lists a case that has nothing to be judged against, and empties `reason`. */
void pairs_leave_unmatched(Pairs *pairs, const Timing *timing, Buffer *reason);

/* Lets the gate see a case that has no baseline. */
void pairs_judge_alone(Pairs *pairs, const Timing *timing);

/* Adds the geometric means, and frees the rest. */
void pairs_finish(Pairs *pairs);

#endif
