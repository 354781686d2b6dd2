#include "compare/compare.h"

#include "compare/matching.h"
#include "compare/outliers.h"
#include "compare/winners.h"

#include <math.h>

/* Each analysis leaves a message in `nothing` if it found too little to compare. */
static void analyse_cards(const Dataset *data, Report *report, Error *nothing) {
  warn_of_methods(&data->sides, report);
  if (!find_outliers(data, report))
    fail(nothing, STATUS_USAGE, "nothing matched: no two cards of one model timed the same case");
}

static Status analyse_strategies(Dataset *data, Report *report, Error *nothing, Error *error) {
  sort_by_side(data);
  TRY(match_strategies(data, report, error));
  find_winners(data, report);
  if (!row_count(&report->sections[SECTION_CASES]))
    fail(nothing, STATUS_USAGE,
         "nothing matched: no race has a time for both a baseline and another %s; give a second "
         "file to compare with",
         schema_column(data->schema, FIELD_STRATEGY)->name);
  return STATUS_OK;
}

static Status analyse_sides(Dataset *data, Report *report, Error *nothing, Error *error) {
  if (data->sides.all.count < 2)
    return fail(error, STATUS_USAGE, "nothing to compare: all the rows are on one side, %s",
                side_name(&data->sides, 0));
  uint32_t lonely = NO_ID;
  warn_of_methods(&data->sides, report);
  TRY(match_sides(data, report, &lonely, error));
  sort_by_side(data);
  find_winners(data, report);
  /* A gate must not pass a side that it could not judge. */
  const bool is_fatal =
      !row_count(&report->sections[SECTION_CASES]) || !isnan(data->options->fail_above);
  if (lonely != NO_ID && is_fatal)
    fail(nothing, STATUS_USAGE,
         "nothing matched: %s has no counterpart that timed any of its cases; --ignore matches "
         "across settings",
         side_name(&data->sides, lonely));
  return STATUS_OK;
}

static Status analyse(Dataset *data, Report *report, Error *nothing, Error *error) {
  const CompareOptions *options = data->options;
  if (options->outliers) {
    analyse_cards(data, report, nothing);
    return STATUS_OK;
  }
  const bool is_alone = options->path_count == 1 && data->sides.all.count == 1;
  if (options->by == BY_STRATEGY || (options->by == BY_AUTO && is_alone))
    return analyse_strategies(data, report, nothing, error);
  return analyse_sides(data, report, nothing, error);
}

static Status compare(Dataset *data, const CompareOptions *options, Report *report, Error *error) {
  Error nothing = {0};
  TRY(dataset_load(data, options, report, error));
  TRY(analyse(data, report, &nothing, error));
  if (options->section != SECTION_COUNT && !report->sections[options->section].title)
    return fail(error, STATUS_USAGE,
                "this comparison has no section '%s': cards come with --outliers, regressions "
                "with --fail-above, and the others without --outliers",
                section_names[options->section]);
  TRY(print_report(report, options->format, options->section, error));
  const size_t regressions = row_count(&report->sections[SECTION_REGRESSIONS]);
  char percent[NUMBER_SIZE];
  if (regressions)
    return fail(error, STATUS_WRONG, "%zu regression%s: slower by more than %s%%, wrong or failing",
                regressions, regressions == 1 ? "" : "s",
                format_real(options->fail_above, percent));
  return *nothing.message ? fail(error, STATUS_USAGE, "%s", nothing.message) : STATUS_OK;
}

Status compare_results(const CompareOptions *options, Error *error) {
  Dataset data = {0};
  Report report = {0};
  const Status status = compare(&data, options, &report, error);
  report_free(&report);
  dataset_free(&data);
  return status;
}
