/* What the files of this folder share. A race is a setting at one size, a case is one candidate in
 * a race, and a side is where cases were measured. */
#pragma once

#include "compare/compare.h"
#include "core/intern.h"
#include "core/size_bands.h"
#include "results/section.h"

/* Where a side repeats a case with several outcomes, the first in this order counts. */
typedef enum { CASE_WRONG, CASE_TIMED, CASE_FAILED, CASE_SKIPPED, CASE_UNTIMED } CaseOutcome;

/* One case on one side. Its texts are numbers in the comparison's tables. */
typedef struct {
  uint64_t n; /* 0 for sync results */
  uint32_t setting, candidate, side, picked;
  CaseOutcome outcome;
  Summary time; /* the median, its interval, and samples up to the number that an interval needs */
} Timing;

/* Neighbouring timings that belong together. Starts zeroed, before the first. */
typedef struct {
  const Timing *first, *end;
} TimingGroup;

/* How much of a case to describe. Each takes in the one before it. */
typedef enum { OF_SETTING, OF_RACE, OF_CASE, DETAIL_COUNT } CaseDetail;

typedef enum { SIDE_FILE, SIDE_MODEL, SIDE_HOST, SIDE_DEVICE_ID, SIDE_LABEL, SIDE_TEXTS } SideText;

enum { METHOD_COUNT = 5 };

typedef struct Side Side;
struct Side {
  int source; /* the file or folder */
  const char *name;
  uint32_t texts[SIDE_TEXTS];     /* from its first row */
  uint64_t methods[METHOD_COUNT]; /* for each column of the method, a bit for each value seen */
  Side *baseline;                 /* the side that it is compared with, or NULL */
  ARRAY(Side *) followers;        /* the sides that have it as their baseline */
  const Timing *timing;           /* of the case that is being matched, or NULL */
  bool has_matched;               /* it and its baseline both timed some case */
};

typedef enum { CHANGE_FASTER, CHANGE_SLOWER, CHANGE_SAME, CHANGE_UNSURE, CHANGE_COUNT } Change;

extern const char *const change_names[CHANGE_COUNT];

/* A case that has a time, and whose baseline has one. */
typedef struct {
  Timing timing;
  uint32_t baseline; /* a side, or where strategies are compared a candidate */
  double baseline_median;
  Change change;
  bool is_noisy; /* the intervals overlap, but one is too wide for that to mean anything */
} Pair;

/* What a mean is over. The kind is the algo or scope. NO_ID for it or the candidate means all. */
typedef struct {
  uint32_t side, baseline, kind, candidate;
} MeanKey;

/* Stands for whichever candidate is the fastest of a side in each race. */
#define FASTEST_CANDIDATE (NO_ID - 1)

typedef struct {
  MeanKey key;
  size_t changes[CHANGE_COUNT], counts[BAND_COUNT];
  double log_ratio_sums[BAND_COUNT];
} RatioMean;

/* Starts zeroed. The means are in the order of their first pairs. */
typedef struct {
  InternTable keys;
  ARRAY(RatioMean) all;
} RatioMeans;

typedef struct {
  CompareOptions options;
  SchemaId schema;
  const Column *columns[FIELD_COUNT]; /* of a case: the setting's, then n, then the candidate's */
  int column_counts[DETAIL_COUNT];
  InternTable settings;   /* their cells, each terminated */
  InternTable candidates; /* a title, then their cells */
  InternTable picks, side_texts, side_keys, method_values[METHOD_COUNT];
  ARRAY(Side) sides;
  ARRAY(Timing) timings;

  bool by_strategy; /* a baseline is a strategy of the same side, not another side */
  ARRAY(Pair) pairs;
  InternTable kinds;
  Buffer headline; /* the sentences that open the summary, a line each */

  Section sections[SECTION_COUNT]; /* one with no title is not part of this comparison */
  ARRAY(const char *) warnings;
  const char *no_match; /* why there was too little to compare, or NULL */
} Comparison;

/* Whether strategies are compared: on request, or if one file or folder has just one side. */
static inline bool compares_strategies(const CompareOptions *options, bool has_one_side) {
  return options->by == BY_STRATEGY ||
         (options->by == BY_AUTO && options->inputs.sources.count == 1 && has_one_side);
}

/* dataset.c: the rows of all files. Loading leaves the timings sorted by case, then side. */
Status load_timings(Comparison *self, Error *error);
void sort_by_side(Comparison *self); /* then by race, then by candidate */
bool same_case(const Timing *a, const Timing *b);
bool same_race_on_side(const Timing *a, const Timing *b);
bool next_group(const Comparison *self, bool (*alike)(const Timing *, const Timing *),
                TimingGroup *group);

/* The strategy or mechanism; the title adds any launch shape that was asked for. */
const char *candidate_name(const Comparison *self, uint32_t candidate);
const char *candidate_title(const Comparison *self, uint32_t candidate);

/* The columns of a section that say what a row is about. */
void add_case_headings(const Comparison *self, CaseDetail detail, Section *section);
void add_case_cells(const Comparison *self, const Timing *timing, CaseDetail detail,
                    Section *section);

/* The cells of the timing's case, as a record that has no others. `n` stores one of them. */
Record case_of(const Comparison *self, const Timing *timing, char n[NUMBER_SIZE]);

/* sides.c: who the sides are, what they are called and how they measured. */
uint32_t side_of_row(Comparison *self, int source, const Record *record);
void pool_cards_of_folders(Comparison *self);
void name_sides(Comparison *self);
const char *side_text(const Comparison *self, uint32_t side, SideText text);
const char *side_name(const Comparison *self, uint32_t side);
Status choose_baselines(Comparison *self, Error *error);
void warn_of_methods(Comparison *self);

/* pairs.c: times against their baselines, case by case. */
void start_pairs(Comparison *self);
void judge_pair(Comparison *self, const Timing *baseline, const Timing *timing);
Buffer *leave_unmatched(Comparison *self, const Timing *timing); /* add the reason to the buffer */
const char *baseline_name(const Comparison *self, uint32_t baseline);
double pair_ratio(const Pair *pair); /* its time over the baseline's, or NAN */

/* means.c: geometric means of those ratios. */
MeanKey mean_key(Comparison *self, const Pair *pair);
void add_to_mean(RatioMeans *means, MeanKey key, const Pair *pair);
void means_free(RatioMeans *means);
double mean_ratio(const RatioMean *mean, SizeBand band);
void add_mean_headings(const Comparison *self, Section *section);
void add_mean_cells(const Comparison *self, MeanKey key, Section *section);
void list_means(Comparison *self);

/* summary.c and headline.c: the speeds by size, the largest changes, and what they come to. */
void summarize_pairs(Comparison *self);
void write_headline(Comparison *self, const RatioMeans *means);

/* The analyses, which fill the sections. Each takes the timings in the order named. */
void match_sides(Comparison *self);                      /* by case */
Status match_strategies(Comparison *self, Error *error); /* by side */
void find_winners(Comparison *self);                     /* by side */
void find_outliers(Comparison *self);                    /* by case */

/* report.c: the format compare/1. A warning goes to standard error at once, and into the report. */
Section *start_section(Comparison *self, SectionId id, const char *title);
void add_warning(Comparison *self, const char *text);
bool prints_summary(const Comparison *self);
Status print_report(Comparison *self, Error *error);
