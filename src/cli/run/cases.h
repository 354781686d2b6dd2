/* From flags to cases. A run is one set of flags, a setup is one combination of its lists, and
 * each strategy and launch shape that enters a setup is one case, with one row. */
#ifndef COOPBENCH_CLI_RUN_CASES_H
#define COOPBENCH_CLI_RUN_CASES_H

#include "cli/run/settings.h"
#include "io/npy_input.h"
#include "measure/race.h"

enum { MAX_CASES = 1000000, REASON_SIZE = 200 };

typedef struct {
  CaseFlags flags;
  List strategies; /* indices into strategy_names */
  const char *label;
  NpyInput input;
} Run;

typedef struct {
  const char *strategy;      /* as the row names it */
  Entrant entrant;           /* with the shape that the user asked for */
  char refusal[REASON_SIZE]; /* why the case cannot run, or "" */
} Case;

/* Walks the cases of a setup. */
typedef struct {
  const Run *run;
  const cb_problem *problem;
  bool on_cpu;
  int strategy, shape;
} CaseWalk;

/* Resolves the strategies and opens the input. Close the run whether or not this fails. */
Status run_prepare(const RunSettings *settings, uint64_t flags_given, Run *run, Error *error);
void run_close(Run *run);

/* At most MAX_CASES, once the run is prepared. */
int setup_count(const Run *run);

/* The setup as a race that has no entrants yet. */
Race setup_at(const Run *run, int index);

/* Whether no strategy on any device could do the problem, and why. */
bool is_impossible(const cb_problem *problem, char reason[REASON_SIZE]);

/* Whether an impossible problem comes of `all` as an algo or operator, and so needs no mention. */
bool is_artefact_of_all(const Run *run, const cb_problem *problem);

bool next_case(CaseWalk *walk, Case *next);

/* "inclusive-scan sum f32 n=2^20" */
void describe_problem(const cb_problem *problem, char *text, size_t size);

#endif
