/* The progress line of a long sweep, on standard error: redrawn in place on a terminal, and a
 * plain line now and then in a log. */
#ifndef COOPBENCH_CLI_PROGRESS_H
#define COOPBENCH_CLI_PROGRESS_H

#include <stdbool.h>

typedef struct {
  double total, done; /* work, in any unit that is roughly proportional to time */
  double started_s, shown_s;
  bool quiet, on_terminal, visible;
} Progress;

Progress progress_start(double total, bool quiet);

/* Shows the share done, the time left and what is about to run. */
void progress_show(Progress *progress, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void progress_advance(Progress *progress, double work);

/* Takes away work that turned out not to be needed. */
void progress_skip(Progress *progress, double work);

/* Call before printing anything else. */
void progress_clear(Progress *progress);

#endif
