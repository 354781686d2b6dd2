/* The one sampler. It times several series in turn until each has a tight interval, and retakes
 * samples that a slow clock or a failed gate spoiled. */
#pragma once

#include "core/buffer.h"
#include "device/device.h"

/* How long to go on. */
typedef struct {
  int reps;                  /* 0 samples until the interval is tight or time_limit_s is spent */
  double time_limit_s;       /* of sampling, for each series */
  double timeout_s;          /* a call that takes longer has hung */
  bool (*should_stop)(void); /* whether the user has asked to stop; may be NULL */
} Budget;

/* What the sampler has gathered of one series. It starts zeroed. */
typedef struct {
  ARRAY(double) us;
  double spent_s, total_mhz;
  int throttled, retakes;
  bool done, out_of_time;
} Samples;

/* The times of one piece of work. */
typedef struct {
  Status (*time_once)(void *context, Sample *sample, Error *error);
  void *context;
  const RowStatus *status; /* sampling ends when this is no longer ROW_OK */
  double tick_us;          /* the timer's resolution, for one call */
  double step_us;          /* an interval is never narrower than this */
  double short_us;         /* a call shorter than this needs many samples */
  /* A series that keeps pace is sampled for as long as any that sets it, so that the two can be
   * compared over the same stretch of time. */
  bool sets_pace, keeps_pace;
  bool ungated; /* time_once must do without the gate, so times include the host's launch cost */
  Samples samples;
} Series;

/* Fails once the user has asked to stop. */
Status keep_going(bool (*should_stop)(void), Error *error);

/* Each round takes the series in a new order, drawn from `seed`. */
Status sample_in_turn(Device *device, const Budget *budget, uint64_t seed, Series *const *series,
                      int count, Error *error);

Summary summarize_series(Series *series);

/* The mean SM clock, or NAN. */
double series_clock_mhz(const Series *series);

/* Remarks on a clock that was slower than it should be. */
void note_throttling(const Device *device, const Series *series, char note[NOTE_SIZE]);

/* Frees the samples, so that the series can start again. */
void clear_series(Series *series);
