/* A race on less than a whole, idle GPU: in a green context, or beside a neighbour. */
#include "engine/race/stages.h"

/* Before Turing, a block that takes all of an SM's shared memory leaves room for others. */
enum { LEAST_CC_FOR_BUSY = 75 };

static const double SHORTEST_HOLD_S = 5e-3;
/* A hold is this many times what a sample would take on the SMs that are left. */
static const double HOLD_MULTIPLE = 4;
/* A sample that lasts this much of the hold has waited. The two clocks start a little apart. */
static const double WAITED_SHARE = 0.8;

static void refuse_busy(const Race *race, char refusal[REASON_SIZE]) {
  const cb_device *limits = &race->device->info.limits;
  if (race->setup.profile)
    cb_refuse(refusal, "a call under --profile is made alone, so it takes no --busy");
  else if (limits->cc < LEAST_CC_FOR_BUSY)
    cb_refuse(refusal, "only a GPU of sm_%d or later takes --busy", LEAST_CC_FOR_BUSY);
  else if (race->setup.busy >= limits->sm_count)
    cb_refuse(refusal, "none of the %d SMs is left for the call by --busy %d", limits->sm_count,
              race->setup.busy);
}

Status set_conditions(Race *race) {
  Device *device = race->device;
  char refusal[REASON_SIZE] = "";
  TRY(device_confine(device, race->setup.sms, refusal, &race->error));
  for (size_t i = 0; i < race->candidates.count; i++)
    race->candidates.items[i].row.origin.sm_count = device->info.limits.sm_count;
  if (!*refusal && race->setup.busy) refuse_busy(race, refusal);
  if (!*refusal) return STATUS_OK;
  FOR_EACH_LIVE(candidate, race) { CONCLUDE(&candidate->row, ROW_SKIPPED, "%s", refusal); }
  return STATUS_OK;
}

/* Holds double, so that candidates of about one speed get the same. */
Hold hold_for(const Race *race, double alone_us) {
  const int sm_count = race->device->info.limits.sm_count;
  const double slowdown = (double)sm_count / (sm_count - race->setup.busy);
  const double sample_s = 1e-6 * alone_us * calls_per_sample(race) * slowdown;
  Hold hold = {race->setup.busy, SHORTEST_HOLD_S};
  while (hold.seconds < HOLD_MULTIPLE * sample_s) hold.seconds *= 2;
  return hold;
}

void note_conditions(Candidate *candidate) {
  RunRow *row = &candidate->row;
  if (row->sms_asked && row->sms_asked != row->origin.sm_count)
    note_add(row->note, "the driver rounded --sms %d up to %d", row->sms_asked,
             row->origin.sm_count);
  const Samples *samples = &candidate->series.samples;
  const double hold_us = 1e6 * candidate->hold.seconds;
  size_t waited = 0;
  for (size_t i = 0; candidate->hold.sms && i < samples->us.count; i++)
    waited += samples->us.items[i] * calls_per_sample(candidate->race) >= WAITED_SHARE * hold_us;
  if (waited)
    note_add(row->note, WAITED_REMARK ", which left after %g ms, in %zu of %zu samples",
             1e-3 * hold_us, waited, samples->us.count);
}
