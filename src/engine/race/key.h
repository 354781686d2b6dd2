/* The answer key: every output of a problem that the reference's tree cannot hold, worked out whole
 * for the data now in the inputs. That is slow, so the keys of two inputs are kept, one with edits
 * and one without, and the timed samples alternate between those. */
#pragma once

#include "engine/race/race.h"

/* The device memory for the keys and for working them out; 0 if the problem has none. */
size_t key_bytes(const Race *race);

/* Makes race->task.key that of the inputs. Call it whenever they have changed. */
Status update_key(Race *race);

/* After damage to the inputs, which a key may have been worked out from. */
void forget_keys(Race *race);

/* reference_solve.c: the key of a conjugate gradient, worked out on the device. */
size_t solver_bytes(const cb_problem *problem);
Status solve_for_key(Race *race, char *workspace, AnswerKey *key);

/* plugin_reference.c: the key of a plugin's operator, from its reference on the host. */
Status ask_plugin_for_key(Race *race, const AnswerKey *key);

/* TestData.factors for that operator. */
unsigned factors_of_plugin(const cb_problem *problem);
