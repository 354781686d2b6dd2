/* The flags of `coopbench run`, and suites: text with the flags of one run on each line. */
#pragma once

#include "cli/console.h"
#include "cli/plugins.h"
#include "cli/rows.h"
#include "engine/run/cases.h"

typedef struct {
  /* What to measure and how. A suite's lines hold these, and --label. */
  Run run;
  TextList operators, strategies; /* as typed */
  RowFlags rows;

  List devices;
  PluginFlags plugins;
  const char *suite, *dump;
  bool profile, explain;
  OutputFlags output;
} RunSettings;

extern const Option run_options[];

/* The row of the flag with this long name, which is one of them. */
const Option *run_option(const char *name);

/* Lets the command run again in this process. */
void forget_run(void);

enum { MAX_SUITE_BYTES = 1 << 20, MAX_SUITE_RUNS = 1000, MAX_SUITE_WORDS = 256 };

/* The built-in suites. Each text opens with a comment line that sums it up. */
extern const Choices suite_names;
extern const char *const suite_texts[];

/* The text of a built-in suite, or else of the file of that name. It lasts for the process. */
Status load_suite(const char *name, char **text, Error *error);

typedef Status RunTaker(RunSettings *line, uint64_t flags_given, Error *error);

/* Passes on the settings of each line, which point into the text and change it. A failure's message
 * gets the name and the line's number in front. */
Status read_suite(const char *name, char *text, RunTaker *take, Error *error);
