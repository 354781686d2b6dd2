#pragma once

#include "engine/race/attempt.h"

/* Makes an attempt that counts. A candidate that fails it gets a wrong row, with what probably
 * happened, and the buffers are repaired for the others. Otherwise `found` has no fault. */
Status check_call(Candidate *candidate, Attempt attempt, Findings *found);
