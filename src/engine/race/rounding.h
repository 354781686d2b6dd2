/* Tells the rounding of a float sum from a fault. No one tolerance can: an error that is gross for
 * a tree of additions is ordinary for one long chain. So each candidate has its own, which is as
 * tight as its own errors allow, and widens only for an error that it makes every time. */
#pragma once

#include "engine/race/attempt.h"

void start_tolerances(Candidate *candidate);

/* Call once the candidate's least_error is known. */
void tighten_tolerance(Candidate *candidate);

/* The tolerance that the wrong output at hand would need, or 0 if rounding cannot explain it. */
Status find_needed_tolerance(Candidate *candidate, double *needed);

/* The tolerance for calling again, which an answer meets only if it is far better than that one. */
double tolerance_for_retries(const Candidate *candidate, double needed);

/* Whether an error that comes every time, and is small enough, is rounding. It loads other data. */
Status confirm_rounding(Candidate *candidate, bool *confirmed);

/* Whether it needed more tolerance than an order of adding that ignores the values does. */
bool rounds_badly(const Candidate *candidate);
