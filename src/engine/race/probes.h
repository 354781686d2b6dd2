/* Where the input is edited between calls. A probe is a call after edits that decide its answer, so
 * a right answer shows that the strategy has read those elements, with all their bits. */
#pragma once

#include "engine/race/race.h"

int probe_count(const Race *race);
Edits probe_edits(const Race *race, int probe);

/* How many hands PATTERN_SPARSE is dealt into, and how many of them are checked. */
uint64_t hand_count(const Race *race);
uint64_t checked_hand_count(const Race *race);

/* How many times a pattern of hard_sums.h is loaded. */
uint64_t hard_sum_turns(const Race *race, Pattern pattern);

/* How many batches get every answer checked. */
int checked_batch_count(const Race *race);

/* A few places, spread over the input. */
Edits sample_edits(const Race *race);
