/* Finds the place and the values of what an inspection found, and puts them in a row. */
#pragma once

#include "engine/race/data.h"

/* The first wrong element of the output. */
typedef struct {
  uint64_t index;
  uint64_t expected, actual; /* widened */
} Fault;

/* Its values are both 0 if the search did not keep them. */
Fault fault_in(const Findings *found);

/* Call these before the output or the data change. */
Status locate_fault(const Candidate *candidate, const Findings *found, Fault *fault);
Status report_damage(Candidate *candidate, const Findings *found);

/* The number of an element's row, and its position there. */
LinePlace place_in_row(const Race *race, uint64_t index);

/* Says what was wrong, and on which data. */
void describe_fault(const Race *race, const Fault *fault, char note[NOTE_SIZE]);

/* One element of the output, widened. */
Status read_output(Race *race, uint64_t index, uint64_t *value);

/* Puts the output's last element in the candidate's row. */
Status read_result(Candidate *candidate);
