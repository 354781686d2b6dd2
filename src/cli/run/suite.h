/* Suites: text with the flags of one run on each line. Quotes group words; # starts a comment. */
#ifndef COOPBENCH_CLI_RUN_SUITE_H
#define COOPBENCH_CLI_RUN_SUITE_H

#include "cli/run/settings.h"

enum { MAX_SUITE_BYTES = 1 << 20, MAX_SUITE_RUNS = 1000, MAX_SUITE_WORDS = 256 };

/* The built-in suites. Each text opens with a comment line that sums it up. */
extern const Choices suite_names;
extern const char *const suite_texts[];

typedef struct {
  const char *name;
  char *text, *rest; /* the settings of every line point into the text */
  int line, runs;
} Suite;

/* A built-in suite, or else the file of that name. */
Status suite_open(const char *name, Suite *suite, Error *error);
Status suite_from_text(const char *name, const char *text, size_t size, Suite *suite, Error *error);

/* Reads the next run into `settings`. `*flags_given` is 0 after the last. */
Status suite_next(Suite *suite, RunSettings *settings, uint64_t *flags_given, Error *error);

/* Puts the suite's name and present line in front of the error's message. */
Status suite_blame(const Suite *suite, Status status, Error *error);

/* Harmless on a zeroed suite. */
void suite_close(Suite *suite);

#endif
