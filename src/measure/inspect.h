/* Loads data into a race's buffers and inspects what a call left in them, all on the device. */
#ifndef COOPBENCH_MEASURE_INSPECT_H
#define COOPBENCH_MEASURE_INSPECT_H

#include "measure/contest.h"

/* What to inspect, besides the guards and the input. */
enum { INSPECT_ANSWER = 1, INSPECT_HASH = 2 };

/* Paints the guards of the input, the output and the lane's scratch. */
Status paint_guards(Contest *contest, const Lane *lane);
Status scramble_scratch(Contest *contest, const Lane *lane);

/* Loads the input and works out its reference. PATTERN_RANDOM is the timed data: the user's array
 * if there is one, and the same each time. Every other pattern gets a fresh seed. */
Status load_data(Contest *contest, Pattern pattern);
Status reload_data(Contest *contest);

Status poison_output(Contest *contest);
Status inspect(Contest *contest, const Lane *lane, int what, Findings *found);

/* Whether a guard or the input has changed. */
bool found_damage(const Contest *contest, const Findings *found);
bool found_fault(const Contest *contest, const Findings *found);

/* Retires the lane as wrong, with the place and values of the fault in its note. */
Status convict(Contest *contest, Lane *lane, const Findings *found);

/* Puts the output's last element in the lane's row. */
Status read_result(Contest *contest, Lane *lane);

#endif
