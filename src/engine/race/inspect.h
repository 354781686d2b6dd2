/* Loads data into a race's buffers and inspects what a call left in them, all on the device. */
#pragma once

#include "engine/race/stages.h"

/* What to inspect, besides the guards and the inputs. */
enum { INSPECT_ANSWER = 1, INSPECT_HASH = 2 };

/* Paints the guards of the inputs, the output and the candidate's scratch. */
Status paint_guards(Race *race, const Candidate *candidate);
Status scramble_scratch(Race *race, const Candidate *candidate);

/* Loads the inputs and works out their reference. PATTERN_RANDOM is the timed data: the user's
 * arrays where there are any, and the same each time. Every other pattern gets a fresh seed. */
Status load_data(Race *race, Pattern pattern);
Status reload_data(Race *race);

Status poison_output(Race *race);
Status inspect(Race *race, const Candidate *candidate, int what, Findings *found);

/* Whether a guard or an input has changed. */
bool found_damage(const Race *race, const Findings *found);
bool found_damaged_scratch(const Race *race, const Findings *found);
bool found_fault(const Race *race, const Findings *found);

/* Concludes the candidate's row as wrong, with the place and values of the fault in its note. */
Status report_failure(Race *race, Candidate *candidate, const Findings *found);

/* Puts the output's last element in the candidate's row. */
Status read_result(Race *race, Candidate *candidate);
