#pragma once

#include "engine/race/attempt.h"

/* Makes an attempt that counts. A candidate that fails it gets a wrong row, with what probably
 * happened, and the buffers are repaired for the others. Otherwise `found` has no fault. */
Status check_call(Candidate *candidate, Attempt attempt, Findings *found);

/* A timed batch shows only its last answer. This one is not timed, and checks them all. The
 * candidate must have passed on the same data, as rounding is no excuse here. */
Status check_batch(Candidate *candidate);
