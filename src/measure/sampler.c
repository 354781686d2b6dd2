#include "measure/sampler.h"

#include "base/clock.h"
#include "measure/stats.h"

#include <stdlib.h>

enum {
  PILOT_SAMPLES = 3,
  FEWEST_SAMPLES = SAMPLES_FOR_INTERVAL, /* even when the time limit is spent */
  SHORT_CALL_SAMPLES = 100,
  MAX_GATED_LAUNCHES = 256,
  MAX_RETAKES = 16,
  SHORTEST_BATCH = 4,
  LONGEST_BATCH = 100
};

static const double THROTTLED_BELOW = 0.9; /* of the clock after warming up */
static const double SHORT_CALL_US = 200;
static const double EVENT_STEP_US = 0.2; /* 0.16 on Hopper, give or take a tick */
static const double BATCH_BYTES = 0x1p30;

/* The same for every lane, so that a batch's fixed cost weighs equally on all. */
static int calls_per_sample(const Contest *contest) {
  if (contest->race.timing != TIMING_BATCH) return 1;
  const double calls = BATCH_BYTES / (double)contest->in.bytes;
  return (int)fmax(fmin(calls, LONGEST_BATCH) / contest->race.problem.steps, SHORTEST_BATCH);
}

static Status time_once(Contest *contest, Lane *lane, Sample *sample) {
  const Race *race = &contest->race;
  const SampleMethod method = {.timing = race->timing,
                               .flush = race->cache == CACHE_COLD,
                               .no_gate = lane->samples.ungated,
                               .calls = calls_per_sample(contest)};
  contest->running = lane;
  /* Warm means as this strategy leaves the cache, not as the one before it did. */
  if (race->cache == CACHE_WARM) TRY(lane_call(contest, lane, race->launch));
  TRY(device_sample(contest->device, lane_work(lane, race->launch), method, sample,
                    &contest->error));
  contest->running = NULL;
  return STATUS_OK;
}

static bool is_throttled(const Contest *contest, const Sample *sample) {
  return sample->clock_mhz < THROTTLED_BELOW * contest->device->settled_mhz;
}

/* One failed gate may be a hiccup of the host's, but a second is there to stay. */
static Status time_past_gate(Contest *contest, Lane *lane, Sample *sample) {
  TRY(time_once(contest, lane, sample));
  if (sample->gate_failed) TRY(time_once(contest, lane, sample));
  if (!sample->gate_failed) return STATUS_OK;
  lane->samples.ungated = true;
  return time_once(contest, lane, sample);
}

static Status time_soundly(Contest *contest, Lane *lane, Sample *sample) {
  Samples *samples = &lane->samples;
  TRY(time_past_gate(contest, lane, sample));
  for (; is_throttled(contest, sample) && samples->retakes < MAX_RETAKES; samples->retakes++)
    TRY(time_past_gate(contest, lane, sample));
  return STATUS_OK;
}

static Status take_sample(Contest *contest, Lane *lane) {
  Samples *samples = &lane->samples;
  if (samples->count == samples->capacity) {
    const int capacity = (2 * samples->capacity) + 64;
    double *grown = realloc(samples->us, (size_t)capacity * sizeof *grown);
    if (!grown) return fail(&contest->error, STATUS_DEVICE, "out of host memory");
    samples->us = grown;
    samples->capacity = capacity;
  }
  const double start = now_s();
  Sample sample;
  TRY(time_soundly(contest, lane, &sample));
  samples->spent_s += now_s() - start;
  samples->us[samples->count++] = sample.us;
  samples->total_mhz += sample.clock_mhz;
  samples->throttled += is_throttled(contest, &sample);
  return STATUS_OK;
}

static Status pick_ceiling(Contest *contest) {
  double best = INFINITY;
  FOR_LIVE_LANES(lane, contest) {
    if (lane->role != ROLE_CEILING) continue;
    TRY(lane_call(contest, lane, contest->race.launch));
    TRY(device_wait(contest->device, &contest->error));
    for (int i = 0; i < PILOT_SAMPLES; i++) TRY(take_sample(contest, lane));
    const double median = summarize(lane->samples.us, PILOT_SAMPLES).median;
    if (median < best) {
      best = median;
      contest->ceiling = lane;
    }
    /* The pilot's samples won by being low, so keeping them would bias the ceiling. */
    free(lane->samples.us);
    lane->samples = (Samples){0};
  }
  FOR_LIVE_LANES(lane, contest) {
    lane->live = lane->role != ROLE_CEILING || lane == contest->ceiling;
  }
  return STATUS_OK;
}

static double tick_us(const Contest *contest) {
  return device_tick_us(contest->device, contest->race.timing) / calls_per_sample(contest);
}

/* A short call's times gather in modes up to about 1 us apart, which is more than the interval may
 * span, and a few samples can all come from one mode by luck. */
static bool is_settled(const Contest *contest, const Summary *summary) {
  const bool is_short = summary->median * calls_per_sample(contest) < SHORT_CALL_US;
  return summary_is_tight(summary, tick_us(contest)) &&
         (!is_short || summary->samples >= SHORT_CALL_SAMPLES);
}

/* A reference that was done, but keeps pace, is judged anew: its interval may have widened. */
static void judge_progress(const Contest *contest, Samples *samples) {
  const Race *race = &contest->race;
  if (race->reps > 0) {
    samples->done = samples->count >= race->reps;
    return;
  }
  const bool spent = samples->count >= MAX_SAMPLES ||
                     (samples->spent_s >= race->time_limit_s && samples->count >= FEWEST_SAMPLES);
  samples->done = false;
  /* Looking less often as the count grows keeps the sorting cheap. */
  if (!spent && samples->count % (1 + (samples->count / 32)) != 0) return;
  const Summary summary = summarize(samples->us, samples->count);
  const bool tight = is_settled(contest, &summary);
  samples->done = tight || spent;
  samples->out_of_time = spent && !tight;
}

/* Lists the lanes that need another sample, shuffled so that none always follows the same one.
 * The references keep pace with the entrants for as long as any of those goes on. */
static int draw_round(Contest *contest, uint64_t round, Lane **order) {
  bool entrants_go_on = false;
  FOR_LIVE_LANES(lane, contest) {
    entrants_go_on |= lane->role == ROLE_ENTRANT && !lane->samples.done;
  }
  int count = 0;
  FOR_LIVE_LANES(lane, contest) {
    const bool keeps_pace = entrants_go_on && (lane == contest->cub || lane == contest->ceiling) &&
                            lane->samples.spent_s < contest->race.time_limit_s;
    if (lane->samples.done && !keeps_pace) continue;
    const uint64_t random = random_bits(random_bits(contest->race.seed, round), (uint64_t)count);
    const uint64_t place = below((uint64_t)count + 1, random);
    order[count++] = order[place];
    order[place] = lane;
  }
  return count;
}

static Status run_rounds(Contest *contest, Lane **order) {
  for (uint64_t round = 0;; round++) {
    const int count = draw_round(contest, round, order);
    if (count == 0) return STATUS_OK;
    for (int i = 0; i < count; i++) {
      TRY(keep_going(contest));
      TRY(take_sample(contest, order[i]));
      judge_progress(contest, &order[i]->samples);
    }
  }
}

/* Equal readings of a timer do not make an interval of no width: each stands for a whole step. A
 * GPU notices that a kernel has ended on steps coarser than its timer's tick, and which step two
 * equal calls land on can depend on nothing more than where their scratch lies. */
static Summary summarize_lane(const Contest *contest, Samples *samples) {
  Summary summary = summarize(samples->us, samples->count);
  const bool by_events =
      contest->device->info.index != DEVICE_CPU && contest->race.timing != TIMING_LATENCY;
  const double step_us = by_events ? EVENT_STEP_US / calls_per_sample(contest) : 0;
  const double reach = 0.51 * fmax(tick_us(contest), step_us);
  summary.ci_low = fmax(0, fmin(summary.ci_low, summary.median - reach));
  summary.ci_high = fmax(summary.ci_high, summary.median + reach);
  return summary;
}

Status sample_lanes(Contest *contest) {
  const Race *race = &contest->race;
  FOR_LIVE_LANES(lane, contest) {
    lane->samples.ungated = race->timing == TIMING_GPU && race->launch == LAUNCH_STREAM &&
                            lane->graph.launches > MAX_GATED_LAUNCHES;
  }
  TRY(device_warm(contest->device, &contest->error));
  TRY(pick_ceiling(contest));
  Lane **order = (Lane **)calloc((size_t)contest->lane_count, sizeof *order);
  if (!order) return fail(&contest->error, STATUS_DEVICE, "out of host memory");
  const Status status = run_rounds(contest, order);
  free((void *)order);
  TRY(status);
  FOR_LIVE_LANES(lane, contest) { lane->row.time = summarize_lane(contest, &lane->samples); }
  return STATUS_OK;
}
