/* Any text is a suite whose runs have every list filled, or is refused with a message. */
#include "cli/run/suite.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static RunSettings settings;
  Suite suite = {0};
  Error error = {""};
  Status status = suite_from_text("fuzz", (const char *)data, size, &suite, &error);
  for (uint64_t given = 1; status == STATUS_OK && given;) {
    status = suite_next(&suite, &settings, &given, &error);
    if (status != STATUS_OK || !given) break;
    assert(settings.cases.sizes.count && settings.cases.dtypes.count);
    assert(!settings.output.sink.path && !settings.dump && !settings.plugins.count);
  }
  assert(status == STATUS_OK || (status == STATUS_USAGE && error.message[0]));
  suite_close(&suite);
  return 0;
}
