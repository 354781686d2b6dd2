/* Turns the times of the lanes that finished into rates, ratios and warnings. */
#include "measure/contest.h"

static const double SLOW_CLOCK = 0.75; /* of the rated one */

static void compare_with_references(const Contest *contest, Lane *lane) {
  RunRow *row = &lane->row;
  const Lane *cub = contest->cub;
  if (cub && cub->live) {
    row->cub_us = cub->row.time.median;
    row->speedup_vs_cub = row->cub_us / row->time.median;
    if (cub->samples.ungated && !lane->samples.ungated)
      lane_note(lane, "CUB ran with no gate, so its time includes the host's launch cost");
  } else if (cub) {
    lane_note(lane, "no CUB reference, as it was %s: %s",
              cub->row.status == ROW_WRONG ? "wrong" : "skipped", cub->row.note);
  }
  if (contest->ceiling) {
    row->ceiling_us = contest->ceiling->row.time.median;
    row->pct_ceiling = 100 * row->ceiling_us / row->time.median;
  }
}

static void note_sampling(const Contest *contest, Lane *lane) {
  const Samples *samples = &lane->samples;
  const double mhz = lane->row.origin.sm_clock_mhz;
  if (samples->out_of_time) lane_note(lane, "the time limit ended sampling");
  if (samples->ungated) lane_note(lane, "no gate, so the time includes the host's launch cost");
  if (samples->throttled > 0) {
    lane_note(lane, "throttled in %d of %d samples", samples->throttled, samples->count);
  } else if (mhz < SLOW_CLOCK * contest->device->rated_mhz) {
    lane_note(lane, "throttled or locked: the SM clock was %.0f of a rated %.0f MHz", mhz,
              contest->device->rated_mhz);
  }
}

static void note_cache(const Contest *contest, Lane *lane) {
  const Race *race = &contest->race;
  const cb_device *limits = &contest->device->info.limits;
  const char *cache = limits->cc ? "L2" : "cache";
  if (lane->row.bytes <= (double)limits->l2_bytes) {
    lane_note(lane, "fits in %s", cache);
    if (race->timing == TIMING_BATCH && race->cache == CACHE_COLD)
      lane_note(lane, "only the first call of a batch is cold");
  }
  if (lane->row.pct_peak > 100)
    lane_note(lane, "above the memory's peak, with help from %s", cache);
}

void report(Contest *contest) {
  Device *device = contest->device;
  const double peak_gbps = device->info.limits.peak_gbps;
  const char *sharing = device->ops->sharing ? device->ops->sharing(device) : NULL;
  FOR_LIVE_LANES(lane, contest) {
    if (lane->role != ROLE_ENTRANT) continue;
    RunRow *row = &lane->row;
    row->bytes = (double)(contest->in.bytes + contest->out.bytes);
    if (contest->race.profile) {
      lane_note(lane, "profiled, not timed");
      continue;
    }
    row->gbps = 1e-3 * row->bytes / row->time.median;
    if (peak_gbps > 0) row->pct_peak = 100 * row->gbps / peak_gbps;
    row->origin.sm_clock_mhz = round(lane->samples.total_mhz / lane->samples.count);
    compare_with_references(contest, lane);
    note_sampling(contest, lane);
    note_cache(contest, lane);
    if (sharing) lane_note(lane, "%s", sharing);
  }
}
