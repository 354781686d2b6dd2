#include "engine/sampler.h"

#include "core/clock.h"
#include "core/stats.h"

#include <stdlib.h>

enum { SHORT_CALL_SAMPLES = 100, MAX_RETAKES = 16 };

static const double THROTTLED_BELOW = 0.9; /* of the clock after warming up */
static const double SLOW_CLOCK = 0.75;     /* of the rated one */

Status keep_going(bool (*should_stop)(void), Error *error) {
  if (!should_stop || !should_stop()) return STATUS_OK;
  return fail(error, STATUS_INTERRUPTED, "interrupted");
}

static bool is_throttled(const Device *device, const Sample *sample) {
  return sample->clock_mhz < THROTTLED_BELOW * device->settled_mhz;
}

/* A sample may end its series, by being wrong. */
static bool goes_on(const Series *series) { return *series->status == ROW_OK; }

/* The gate may fail once because the host was busy. If it fails again, it always will. */
static Status time_past_gate(Series *series, Sample *sample, Error *error) {
  TRY(series->time_once(series->context, sample, error));
  if (sample->gate_failed && goes_on(series))
    TRY(series->time_once(series->context, sample, error));
  if (!sample->gate_failed || !goes_on(series)) return STATUS_OK;
  series->ungated = true;
  return series->time_once(series->context, sample, error);
}

static Status take_sample(const Device *device, Series *series, Error *error) {
  Samples *samples = &series->samples;
  const double start = now_s();
  Sample sample;
  TRY(time_past_gate(series, &sample, error));
  for (; goes_on(series) && is_throttled(device, &sample) && samples->retakes < MAX_RETAKES;
       samples->retakes++)
    TRY(time_past_gate(series, &sample, error));
  samples->spent_s += now_s() - start;
  PUSH(samples->us, sample.us);
  samples->total_mhz += sample.clock_mhz;
  samples->throttled += is_throttled(device, &sample);
  return STATUS_OK;
}

/* A short call's times gather in modes up to about 1 us apart, which is more than the interval may
 * span. A few samples can all come from one mode by luck, so it needs many. */
static bool is_settled(Series *series) {
  const Summary summary = summarize(series->samples.us.items, (int)series->samples.us.count);
  return summary_is_tight(&summary, series->tick_us) &&
         (fabs(summary.median) >= series->short_us || summary.samples >= SHORT_CALL_SAMPLES);
}

/* Decides whether the series needs more samples. One that was done can need more again, because the
 * samples that it took to keep pace may have widened its interval. */
static void judge_progress(const Budget *budget, Series *series) {
  Samples *samples = &series->samples;
  const int count = (int)samples->us.count;
  if (budget->reps > 0) {
    samples->done = count >= budget->reps;
    return;
  }
  const bool spent = count >= MAX_SAMPLES ||
                     (samples->spent_s >= budget->time_limit_s && count >= SAMPLES_FOR_INTERVAL);
  samples->done = false;
  /* Looking less often as the count grows keeps the sorting cheap. */
  if (!spent && count % (1 + (count / 32)) != 0) return;
  const bool settled = is_settled(series);
  samples->done = settled || spent;
  samples->out_of_time = spent && !settled;
}

/* Lists the series that need another sample, shuffled so that none always follows the same one. */
static int draw_round(const Budget *budget, uint64_t seed, Series *const *series, int count,
                      Series **order) {
  bool pace_goes_on = false;
  for (int i = 0; i < count; i++)
    pace_goes_on |= series[i]->sets_pace && goes_on(series[i]) && !series[i]->samples.done;
  int drawn = 0;
  for (int i = 0; i < count; i++) {
    const Samples *samples = &series[i]->samples;
    const bool keeps_pace =
        pace_goes_on && series[i]->keeps_pace && samples->spent_s < budget->time_limit_s;
    if (!goes_on(series[i]) || (samples->done && !keeps_pace)) continue;
    const uint64_t place = below((uint64_t)drawn + 1, random_bits(seed, (uint64_t)drawn));
    order[drawn++] = order[place];
    order[place] = series[i];
  }
  return drawn;
}

/* Once all that set the pace have dropped out, the others have nothing to be compared with. */
static bool is_wanted(Series *const *series, int count) {
  bool has_pacer = false;
  for (int i = 0; i < count; i++) {
    if (series[i]->sets_pace && goes_on(series[i])) return true;
    has_pacer |= series[i]->sets_pace;
  }
  return !has_pacer;
}

Status sample_in_turn(Device *device, const Budget *budget, uint64_t seed, Series *const *series,
                      int count, Error *error) {
  Series *order[count];
  for (uint64_t round = 0;; round++) {
    const int drawn = draw_round(budget, random_bits(seed, round), series, count, order);
    if (drawn == 0) return STATUS_OK;
    for (int i = 0; i < drawn; i++) {
      if (!is_wanted(series, count)) return STATUS_OK;
      TRY(keep_going(budget->should_stop, error));
      TRY(take_sample(device, order[i], error));
      judge_progress(budget, order[i]);
    }
  }
}

/* Noise can make a difference of two times negative, but no true time is. */
Summary summarize_series(Series *series) {
  Summary summary = summarize(series->samples.us.items, (int)series->samples.us.count);
  const double reach = 0.51 * series->step_us;
  summary.ci_low = fmax(0, fmin(summary.ci_low, summary.median - reach));
  summary.ci_high = fmax(summary.ci_high, summary.median + reach);
  return summary;
}

double series_clock_mhz(const Series *series) {
  return round(series->samples.total_mhz / (double)series->samples.us.count);
}

void note_throttling(const Device *device, const Series *series, char note[NOTE_SIZE]) {
  const Samples *samples = &series->samples;
  const double mhz = series_clock_mhz(series);
  if (samples->throttled > 0) {
    note_add(note, "throttled in %d of %zu samples", samples->throttled, samples->us.count);
  } else if (mhz < SLOW_CLOCK * device->rated_mhz) {
    note_add(note, "throttled or locked: the SM clock was %.0f of a rated %.0f MHz", mhz,
             device->rated_mhz);
  }
}

void clear_series(Series *series) {
  free(series->samples.us.items);
  series->samples = (Samples){0};
}
