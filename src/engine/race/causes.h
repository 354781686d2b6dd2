#pragma once

#include "engine/race/fault.h"

/* Adds to a note what probably causes a fault that comes on every call. The inputs must hold data
 * on which it comes, and the output such an answer. It may load other data. */
Status find_cause(Candidate *candidate, const Fault *fault, char note[NOTE_SIZE]);
