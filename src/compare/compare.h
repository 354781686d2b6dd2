/* Results side by side: GPUs, runs or strategies, with a verdict. */
#pragma once

#include "results/input_files.h"
#include "results/selection.h"
#include "results/sink.h"

/* What makes rows one side of the comparison. */
typedef enum { BY_AUTO, BY_FILE, BY_DEVICE, BY_MODEL, BY_LABEL, BY_STRATEGY, BY_COUNT } Grouping;

typedef enum {
  SECTION_CASES,
  SECTION_UNMATCHED,
  SECTION_BEST,
  SECTION_CROSSOVERS,
  SECTION_MEANS,
  SECTION_CARDS,
  SECTION_REGRESSIONS,
  SECTION_SIZES, /* JSON has this and the next only on request, as its first release lacks them */
  SECTION_CHANGES,
  SECTION_COUNT,
  SECTIONS_ALL = SECTION_COUNT,
  SECTIONS_USUAL
} SectionId;

extern const char *const section_names[SECTIONS_ALL + 1];

typedef struct {
  InputFiles inputs;
  Selection *selection;
  Grouping by;
  const char *baseline;      /* a side or a strategy, or NULL */
  bool ignored[FIELD_COUNT]; /* columns that need not agree for two cases to match */
  double fail_above;         /* percent; NAN for no gate */
  bool outliers;
  double spread; /* percent; NAN to take it from the cards */
  Format format;
  SectionId section; /* what to print */
} CompareOptions;

/* Prints the comparison. STATUS_WRONG is a regression, STATUS_USAGE that nothing matched.
 * A process calls this once: what it gathers stays until the process ends. */
Status compare_results(const CompareOptions *options, Error *error);
