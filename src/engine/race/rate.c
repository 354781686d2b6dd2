/* A call that ends before its bytes could have moved did not move them, whatever its answer. */
#include "engine/race/stages.h"

/* For a memory that is clocked above what it reports. */
static const double MARGIN = 1.25;

static const char SUSPICION[] = "so it probably keeps an earlier answer, or stops early";

/* The most of a call's bytes that need not touch the memory. Writes can end in the cache. */
static double bytes_in_cache(const Race *race, double bytes) {
  const Setup *setup = &race->setup;
  const bool input_is_flushed = setup->cache == CACHE_COLD && setup->timing != TIMING_BATCH;
  return fmin(input_is_flushed ? (double)race->output->memory.bytes : bytes,
              (double)race->device->info.limits.l2_bytes);
}

Status check_rates(Race *race) {
  const Device *device = race->device;
  const double bytes = cb_bytes_moved(&race->setup.problem);
  const double uncached = bytes - bytes_in_cache(race, bytes);
  const double peak_gbps = device->info.limits.peak_gbps;
  const double least_us = peak_gbps > 0 ? 1e-3 * uncached / peak_gbps : 0;
  FOR_EACH_LIVE(candidate, race) {
    if (candidate->role == ROLE_CEILING) continue;
    RunRow *row = &candidate->row;
    const double us = row->time.median;
    const double gbps = 1e-3 * bytes / us;
    if (MARGIN * us < least_us) {
      CONCLUDE(row, ROW_WRONG,
               "too fast to be true: %.4g MB in %.4g us is %.0f GB/s. L2 can hold %.4g MB of that, "
               "and the other %.4g MB take %.4g us at the memory's peak of %.0f GB/s, %s",
               1e-6 * bytes, us, gbps, 1e-6 * (bytes - uncached), 1e-6 * uncached, least_us,
               peak_gbps, SUSPICION);
    } else if (gbps > device->cache_gbps) {
      CONCLUDE(row, ROW_WRONG,
               "too fast to be true: %.4g MB in %.4g us is %.0f GB/s, and not even this device's "
               "fastest caches could deliver more than %.0f GB/s, %s",
               1e-6 * bytes, us, gbps, device->cache_gbps, SUSPICION);
    }
  }
  return STATUS_OK;
}
