/* Who won a race. A winner's interval lies wholly below every other's. */
#ifndef COOPBENCH_RESULTS_STANDINGS_H
#define COOPBENCH_RESULTS_STANDINGS_H

#include "base/buffer.h"
#include "results/row.h"

typedef struct {
  char *strategy, *note;
  int block, grid; /* as asked for, or 0 */
  Summary time;
} Standing;

/* Adds a sentence that names the winner or the tie, or nothing if there was no contest.
 * Reorders the rows. */
void add_verdict(Buffer *out, Standing *rows, size_t count);

#endif
