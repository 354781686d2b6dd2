/* The rows of all files, reduced to what a comparison needs. A race is a setting at one size; a
 * case is one entrant in a race; a side is where cases were measured. */
#ifndef COOPBENCH_COMPARE_DATASET_H
#define COOPBENCH_COMPARE_DATASET_H

#include "base/intern.h"
#include "compare/report.h"
#include "compare/sides.h"

/* When a side repeats a case, the first of these that any repeat has stands for them all. */
typedef enum { WRONG, TIMED, FAILED, SKIPPED, UNTIMED } Outcome;

typedef struct {
  uint64_t n; /* 0 for sync results */
  uint32_t setting, entrant, side;
  Outcome outcome;
  int samples; /* counted no further than is enough for an interval */
  double median, low, high;
} Timing;

typedef struct {
  const CompareOptions *options;
  SchemaId schema;
  InternTable settings, entrants; /* their cells, each terminated */
  Sides sides;
  ARRAY(Timing) timings; /* one for each case and side */
} Dataset;

/* The columns that make a setting and an entrant. Each list ends with FIELD_COUNT. */
extern const Field setting_fields[SCHEMA_COUNT][11];
extern const Field entrant_fields[SCHEMA_COUNT][4];

/* Leaves the timings sorted by case, then side. Free the dataset after a failure too. */
Status dataset_load(Dataset *data, const CompareOptions *options, Report *report, Error *error);
void dataset_free(Dataset *data);

/* Sorts by side, then race, then entrant. */
void sort_by_side(Dataset *data);

bool same_case(const Timing *a, const Timing *b);
bool same_race_on_side(const Timing *a, const Timing *b);

/* How many timings from `start` on are `alike`. */
size_t run_length(const Dataset *data, size_t start, bool (*alike)(const Timing *, const Timing *));

/* Whether both had enough samples for a verdict. */
bool can_judge(const Timing *a, const Timing *b);

bool beats(const Timing *a, const Timing *b);

/* NAN unless both times are positive. */
double time_ratio(double time, double baseline);

#endif
