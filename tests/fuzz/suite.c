/* Any text is a suite whose runs have every list filled, or is refused with a message. */
#include "cli/run.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static Status check_line(RunSettings *line, uint64_t flags_given, Error *error) {
  (void)flags_given, (void)error;
  assert(line->run.lists[SWEPT_SIZE].count && line->run.lists[SWEPT_DTYPE].count);
  assert(!line->output.sink.path && !line->dump && !line->plugins.files.count);
  return STATUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  Error error = {""};
  const Status status = read_suite("fuzz", text, check_line, &error);
  assert(status == STATUS_OK || (status == STATUS_USAGE && error.message[0]));
  free(text);
  return 0;
}
