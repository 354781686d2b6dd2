#include "core/stats.h"

#include <math.h>
#include <stdlib.h>

static const double TIGHT_FRACTION = 0.005;

static int ascending(const void *left, const void *right) {
  const double a = *(const double *)left;
  const double b = *(const double *)right;
  return (a > b) - (a < b);
}

/* How many samples to leave out at each end: the most for which the count of samples below the
 * true median, a binomial variable, still falls short with a probability of at most 2.5%. */
static int interval_margin(int count) {
  double log_term = -count * M_LN2;
  double tail = 0;
  int below = 0;
  while ((tail += exp(log_term)) <= 0.025) {
    below++;
    log_term += log((double)(count - below + 1) / below);
  }
  return below > 0 ? below - 1 : 0;
}

Summary summarize(double *samples, int count) {
  qsort(samples, (size_t)count, sizeof *samples, ascending);
  double total = 0;
  for (int i = 0; i < count; i++) total += samples[i];
  const int margin = interval_margin(count);
  return (Summary){.samples = count,
                   .median = (samples[(count - 1) / 2] + samples[count / 2]) / 2,
                   .ci_low = samples[margin],
                   .ci_high = samples[count - 1 - margin],
                   .min = samples[0],
                   .mean = total / count,
                   .p95 = samples[(((95L * count) + 99) / 100) - 1]};
}

bool summary_is_tight(const Summary *summary, double tick) {
  /* Times reach us as rounded floats, so one tick can read slightly long. */
  const double allowed = fmax(TIGHT_FRACTION * fabs(summary->median), 1.01 * tick);
  return summary->samples >= MIN_SAMPLES && summary->median - summary->ci_low <= allowed &&
         summary->ci_high - summary->median <= allowed;
}

bool has_interval(const Summary *summary) { return summary->samples >= SAMPLES_FOR_INTERVAL; }

double interval_reach(const Summary *summary) {
  if (!has_interval(summary)) return NAN;
  const double median = summary->median;
  return fmax(summary->ci_high - median, median - summary->ci_low) / fabs(median);
}

bool is_noisy(const Summary *summary) { return 100 * interval_reach(summary) > NOISY_PERCENT; }

bool clearly_faster(const Summary *a, const Summary *b) {
  return has_interval(a) && has_interval(b) && a->ci_high < b->ci_low;
}

Summary no_summary(void) { return (Summary){0, NAN, NAN, NAN, NAN, NAN, NAN}; }
