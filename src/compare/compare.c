#include "compare/comparison.h"

static Status analyse(Comparison *self, Error *error) {
  const CompareOptions *options = &self->options;
  const bool one_side = self->sides.count == 1;
  if (options->outliers) {
    warn_of_methods(self);
    find_outliers(self);
    return STATUS_OK;
  }
  self->by_strategy = compares_strategies(options, one_side);
  start_pairs(self);
  if (self->by_strategy) {
    sort_by_side(self);
    TRY(match_strategies(self, error));
  } else if (one_side) {
    return fail(error, STATUS_USAGE, "nothing to compare: all the rows are on one side, %s",
                side_name(self, 0));
  } else {
    warn_of_methods(self);
    TRY(choose_baselines(self, error));
    match_sides(self);
    sort_by_side(self);
  }
  list_means(self);
  if (prints_summary(self)) summarize_pairs(self);
  find_winners(self);
  return STATUS_OK;
}

Status compare_results(const CompareOptions *options, Error *error) {
  static Comparison self;
  self.options = *options;
  TRY(load_timings(&self, error));
  TRY(analyse(&self, error));
  if (options->section < SECTION_COUNT && !self.sections[options->section].title)
    return fail(error, STATUS_USAGE,
                "this comparison has no section '%s': cards come with --outliers, regressions "
                "with --fail-above, and the others without --outliers",
                section_names[options->section]);
  TRY(print_report(&self, error));
  const size_t regressions = row_count(&self.sections[SECTION_REGRESSIONS]);
  char percent[NUMBER_SIZE];
  if (regressions)
    return fail(error, STATUS_WRONG, "%zu regression%s: slower by more than %s%%, wrong or failing",
                regressions, regressions == 1 ? "" : "s",
                format_real(options->fail_above, percent));
  /* Only now, since the report shows what did not match. */
  if (self.no_match) return fail(error, STATUS_USAGE, "nothing matched: %s", self.no_match);
  return STATUS_OK;
}
