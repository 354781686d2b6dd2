/* Hands a race's candidates to the sampler, and turns their times into rates, ratios and remarks.
 */
#include "engine/race/check.h"
#include "engine/race/rounding.h"

enum { PILOT_SAMPLES = 3 };

static const double SHORT_CALL_US = 200;

/* A GPU notices that a kernel has ended on steps coarser than its timer's tick: 0.16 us on Hopper.
 * Which step two equal calls land on can depend on nothing more than where their scratch lies. */
static const double EVENT_STEP_US = 0.2;

/* A ceiling has no answer to check, but all that comes before its call is the same. The sampler's
 * error is the race's own. */
static Status time_once(void *context, Sample *sample, Error *error) {
  Candidate *candidate = context;
  Race *race = candidate->race;
  const Setup *setup = &race->setup;
  const bool warm = setup->cache == CACHE_WARM;
  const Attempt attempt = {CALL_AS_TIMED, setup->launch, warm ? OUTPUT_SPOTTED : OUTPUT_POISONED,
                           candidate->role == ROLE_CEILING ? 0 : INSPECT_ANSWER | INSPECT_DAMAGE,
                           sample};
  TRY(device_unpin(race->device, error));
  race->running = candidate;
  /* A warm cache is as this strategy leaves it, not as the one before it did. */
  if (warm) TRY(call_once(candidate, setup->launch));
  Findings found;
  TRY(edit_for_sample(candidate));
  TRY(check_call(candidate, attempt, &found));
  race->running = NULL;
  return STATUS_OK;
}

static Series series_of(const Race *race, Candidate *candidate) {
  const Setup *setup = &race->setup;
  const int calls = calls_per_sample(race);
  const double tick_us = device_tick_us(race->device, setup->timing);
  const bool by_events = race->device->info.index != DEVICE_CPU && setup->timing != TIMING_LATENCY;
  return (Series){.time_once = time_once,
                  .context = candidate,
                  .status = &candidate->row.status,
                  .tick_us = tick_us / calls,
                  .step_us = fmax(tick_us, by_events ? EVENT_STEP_US : 0) / calls,
                  .short_us = SHORT_CALL_US / calls,
                  .sets_pace = candidate->role == ROLE_ENTERED,
                  .keeps_pace = candidate == race->cub || candidate->role == ROLE_CEILING,
                  .ungated = candidate->series.ungated};
}

/* A few samples that only inform a choice. Keeping the ones that won it would bias the result. */
static Status run_pilot(Candidate *candidate, double *median_us) {
  Race *race = candidate->race;
  const Budget pilot = {.reps = PILOT_SAMPLES};
  Series *series = &candidate->series;
  TRY(call_once(candidate, race->setup.launch));
  TRY(sample_in_turn(race->device, &pilot, 0, &series, 1, &race->error));
  *median_us = summarize_series(series).median;
  clear_series(series);
  return STATUS_OK;
}

static Status give_neighbours(Race *race) {
  FOR_EACH_LIVE(candidate, race) {
    double alone_us = 0;
    TRY(run_pilot(candidate, &alone_us));
    candidate->hold = hold_for(race, alone_us);
  }
  return STATUS_OK;
}

static Status pick_ceiling(Race *race) {
  double best = INFINITY;
  FOR_EACH_LIVE(candidate, race) {
    if (candidate->role != ROLE_CEILING) continue;
    double median = 0;
    TRY(run_pilot(candidate, &median));
    if (median < best) {
      best = median;
      race->ceiling = candidate;
    }
  }
  FOR_EACH_LIVE(candidate, race) {
    if (candidate->role == ROLE_CEILING && candidate != race->ceiling)
      candidate->row.status = ROW_SKIPPED;
  }
  return STATUS_OK;
}

Status time_candidates(Race *race) {
  Series *series[race->candidates.count];
  int count = 0;
  FOR_EACH_LIVE(candidate, race) {
    candidate->series = series_of(race, candidate);
    series[count++] = &candidate->series;
  }
  TRY(device_warm(race->device, &race->error));
  if (race->setup.busy) TRY(give_neighbours(race));
  TRY(pick_ceiling(race));
  const Setup *setup = &race->setup;
  TRY(sample_in_turn(race->device, &setup->budget, setup->seed, series, count, &race->error));
  if (!race_is_on(race)) return STATUS_OK;
  FOR_EACH_LIVE(candidate, race) { candidate->row.time = summarize_series(&candidate->series); }
  return STATUS_OK;
}

static void compare_with_baselines(const Race *race, Candidate *candidate) {
  RunRow *row = &candidate->row;
  const Candidate *cub = race->cub;
  if (cub && is_live(cub)) {
    row->cub_us = cub->row.time.median;
    row->speedup_vs_cub = row->cub_us / row->time.median;
    if (cub->series.ungated && !candidate->series.ungated)
      note_add(row->note, "CUB's time includes the host's launch cost, which could not be hidden");
  } else if (cub) {
    note_add(row->note, "no CUB reference, as it was %s: %s",
             cub->row.status == ROW_WRONG ? "wrong" : "skipped", cub->row.note);
  }
  if (race->ceiling) {
    row->ceiling_us = race->ceiling->row.time.median;
    row->pct_ceiling = 100 * row->ceiling_us / row->time.median;
  }
}

static void note_cache(const Race *race, RunRow *row) {
  const cb_device *limits = &race->device->info.limits;
  const char *cache = limits->cc ? "L2" : "cache";
  if (row->bytes <= (double)limits->l2_bytes) {
    const char *flush =
        row->timing == TIMING_BATCH ? "only before the first call of a batch" : "before each call";
    if (row->cache == CACHE_COLD)
      note_add(row->note, "fits in %s, but is flushed from it %s", cache, flush);
    else
      note_add(row->note, "fits in %s", cache);
  }
  if (row->pct_peak > 100) note_add(row->note, "above the memory's peak, with help from %s", cache);
}

Status complete_rows(Race *race) {
  const double peak_gbps = race->device->info.limits.peak_gbps;
  const Sharing sharing = device_sharing(race->device);
  char losses[NOTE_SIZE] = "";
  describe_losses(race, losses);
  FOR_EACH_LIVE(candidate, race) {
    if (candidate->role != ROLE_ENTERED) continue;
    RunRow *row = &candidate->row;
    const Series *series = &candidate->series;
    row->bytes = cb_bytes_moved(&race->setup.problem);
    note_add(row->note, "%s", losses);
    if (race->setup.profile) {
      note_add(row->note, "profiled, not timed");
      continue;
    }
    row->gbps = 1e-3 * row->bytes / row->time.median;
    if (peak_gbps > 0) row->pct_peak = 100 * row->gbps / peak_gbps;
    row->origin.sm_clock_mhz = series_clock_mhz(series);
    note_conditions(candidate);
    compare_with_baselines(race, candidate);
    if (series->samples.out_of_time) note_add(row->note, "the time limit ended sampling");
    if (series->ungated)
      note_add(row->note, "the time includes the host's launch cost, which could not be hidden");
    if (rounds_badly(candidate))
      note_add(row->note, "its order of adding rounds more than most: see max_rel_error");
    note_throttling(race->device, series, row->note);
    note_cache(race, row);
    note_add(row->note, "%s", describe_sharing(sharing));
  }
  return STATUS_OK;
}
