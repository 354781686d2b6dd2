/* Loads data into a race's buffers and inspects what a call left in them, all on the device. */
#pragma once

#include "engine/race/stages.h"

/* Queues some items of a task. What they find adds up until it is cleared. */
Status run_items(Race *race, Task task, TaskKind kind, uint64_t first, uint64_t count);
Status clear_findings(Race *race);
Status read_findings(Race *race, Findings *found);

/* Paints the guards of the inputs, the output and the candidate's scratch. */
Status paint_guards(Race *race, const Candidate *candidate);
Status scramble_scratch(Race *race, const Candidate *candidate);

/* The arrays that have guards are the inputs, the output and the candidate's scratch. */
DeviceArray guarded_array(const Race *race, const Candidate *candidate, int index);

/* Loads the inputs and works out their reference. PATTERN_RANDOM is the timed data: the user's
 * arrays where there are any, and the same each time. Every other pattern gets a fresh seed. */
Status load_pattern(Race *race, Pattern pattern);

/* Loads PATTERN_SPARSE. As many turns as there are hands make every element count once. */
Status load_hand(Race *race, uint64_t hands, uint64_t turn);

/* Loads a pattern of hard_sums.h. Each turn gives the rows the next variants. */
Status load_hard_sums(Race *race, Pattern pattern, uint64_t turn);

/* Loads again what the inputs held earlier. */
Status load_data(Race *race, TestData data, Edits edits);

static const Edits NO_EDITS;

/* Puts new edits in the place of the last. It chooses their serial. */
Status edit_input(Race *race, Edits edits);

/* Changes the timed data from what the candidate saw last. */
Status edit_for_sample(Candidate *candidate);

/* The user's array or the offsets that belong in an input just now, or NULL if it is generated. */
const void *users_array(const Race *race, const DeviceArray *input);

/* What the output holds when a call starts. */
typedef enum {
  OUTPUT_POISONED,
  OUTPUT_SPOTTED, /* poisoned only as far as that leaves the cache alone */
  OUTPUT_ZEROED,
  OUTPUT_KEPT
} Prefill;

Status prefill_output(Race *race, Prefill prefill, uint8_t poison);

/* Damage is a change to a guard or an input. */
enum { INSPECT_ANSWER = 1, INSPECT_DAMAGE = 2, INSPECT_HASH = 4 };

/* The input_hash found is the difference from what it should be. */
Status inspect(Race *race, const Candidate *candidate, int what, Findings *found);

/* Compares the output with the reference that does not judge this candidate, for its errors alone.
 * The race must have an exact tree. */
Status inspect_by_other_reference(Race *race, const Candidate *candidate, Findings *found);

/* Makes a batch of calls, and inspects the answer of each before the next overwrites it. */
Status inspect_batch(Race *race, Candidate *candidate, Findings *found);

/* The one item that checks output `index`. Only such a search finds the values that differ. */
Status inspect_item(Race *race, const Candidate *candidate, uint64_t index, Findings *found);

/* Compares some elements of a generated input with what they should be. */
Status find_change_in(Race *race, const DeviceArray *input, uint64_t first, uint64_t count,
                      Findings *found);

static inline bool found_damage(const Findings *found) {
  return found->not_guard_byte != 0 || found->input_hash != 0;
}

static inline bool found_fault(const Findings *found) {
  return found_damage(found) || found->not_wrong_index != 0;
}
