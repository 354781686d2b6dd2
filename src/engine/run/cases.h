/* From lists to cases. A run is a set of lists, a setup is one combination of their values, and
 * each strategy and launch shape that enters a setup is one case, with one row. */
#pragma once

#include "core/list.h"
#include "engine/race/race.h"

enum { MAX_CASES = 1000000, CG_DEFAULT_SIDE = 512, CG_DEFAULT_STEPS = 100 };

/* The lists that multiply into setups. The last one changes fastest, and stays the launch. */
typedef enum {
  SWEPT_SMS, /* first, since a change of context costs the most */
  SWEPT_ALGO,
  SWEPT_OP, /* from CB_OP_COUNT on, the registry's operators */
  SWEPT_DTYPE,
  SWEPT_OUT_DTYPE, /* may be empty */
  SWEPT_NAN,
  SWEPT_GEOMETRY, /* indices of the run's geometries */
  SWEPT_SIZE,
  SWEPT_SEGMENTS,
  SWEPT_STEPS,
  SWEPT_OFFSET,
  SWEPT_BUSY,
  SWEPT_CACHE,
  SWEPT_TIMING,
  SWEPT_LAUNCH,
  SWEPT_COUNT
} Swept;

typedef struct {
  List lists[SWEPT_COUNT];
  /* Lists that nobody gave. An operator or a job that has a default of its own overrides them. */
  bool is_default[SWEPT_COUNT];
  List blocks, grids;  /* empty leaves them to the strategy */
  TextList strategies; /* by their canonical names; `all` adds every other one that can enter */
  const Geometry *geometries; /* or NULL, for flat arrays */
  Setup common;               /* all of a setup that is not swept */
  bool reverse, no_tuning;
  const char *input, *input2, *label; /* for the rows */
} Run;

typedef struct {
  const char *name;            /* of the strategy, as the row has it */
  const cb_strategy *strategy; /* NULL if the device has none of that name */
  int block, grid;             /* as asked for */
  char refusal[REASON_SIZE];   /* why the case cannot run, or "" */
} Case;

/* Walks the cases of a setup. The counters start at 0. */
typedef struct {
  const Run *run;
  const Setup *setup;
  bool on_cpu;
  int strategy, shape;
} CaseWalk;

/* Fails unless there are at most MAX_CASES setups, and one of them is a valid problem. */
Status check_run(const Run *run, Error *error);

int setup_count(const Run *run);
Setup setup_at(const Run *run, int index);

/* Whether cb_is_valid takes its problem, and the flags gave cg a grid. */
bool setup_is_valid(const Setup *setup, char reason[REASON_SIZE]);

/* Whether a problem is invalid only through `all` as its algo, operator or a type. Nobody asked for
 * it. */
bool is_artefact_of_all(const Run *run, const cb_problem *problem);

bool next_case(CaseWalk *walk, Case *next);
