/* Any bytes are a tuning profile of launchable shapes, or are refused with a message. */
#include "engine/tune/profile.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Profile profile;
  Error error = {""};
  if (profile_parse((const char *)data, size, &profile, &error) != STATUS_OK) {
    assert(error.message[0]);
    return 0;
  }
  for (const TuningRule *rule = profile.rules; rule < profile.rules + profile.count; rule++)
    assert(rule->block >= 0 && rule->block <= 1024 && rule->block % 32 == 0 && rule->grid >= 0);
  return 0;
}
