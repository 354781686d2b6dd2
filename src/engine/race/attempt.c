#include "engine/race/attempt.h"

#include "core/problem.h"

/* The poison alternates, since any one value could be the right answer. All ones is a NaN. */
uint8_t poison_of(const Candidate *candidate) {
  return candidate->row.checked_calls % 2 ? 0x5D : 0xFF;
}

static Status call_in_range(Candidate *candidate) {
  Race *race = candidate->race;
  Device *device = race->device;
  if (race->setup.cache == CACHE_COLD) TRY(device->ops->flush(device, &race->error));
  TRY(device_wait(device, &race->error));
  if (device->ops->mark) device->ops->mark(name_range(&candidate->row).text);
  const Status status = call_once(candidate, LAUNCH_STREAM);
  if (device->ops->mark) device->ops->mark(NULL);
  return status;
}

static Status call(Candidate *candidate, Attempt attempt) {
  Race *race = candidate->race;
  Sample unwanted;
  switch (attempt.manner) {
  case CALL_AS_TIMED: return sample_call(candidate, attempt.sample ? attempt.sample : &unwanted);
  case CALL_PROFILED: return call_in_range(candidate);
  case CALL_ALONE:
    TRY(call_once(candidate, attempt.launch));
    return device_drain(race->device, &race->error);
  default: return call_once(candidate, attempt.launch);
  }
}

Status make_attempt(Candidate *candidate, Attempt attempt, Findings *found) {
  Race *race = candidate->race;
  *found = (Findings){0};
  TRY(keep_going(race->setup.budget.should_stop, &race->error));
  TRY(prefill_output(race, attempt.output, poison_of(candidate)));
  TRY(call(candidate, attempt));
  TRY(collect_answer(candidate, attempt.launch));
  return attempt.inspects ? inspect(race, candidate, attempt.inspects, found) : STATUS_OK;
}

Status count_right(Candidate *candidate, Attempt attempt, int attempts, int *right) {
  *right = 0;
  for (int i = 0; i < attempts; i++) {
    Findings found;
    TRY(make_attempt(candidate, attempt, &found));
    *right += !found_fault(&found);
  }
  return STATUS_OK;
}
