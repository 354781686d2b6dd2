/* Any text is a size within bounds that survives printing, or is refused with a message. */
#include "cli/values.h"
#include "core/problem.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  uint64_t number = 0;
  Error error = {""};
  const Status status = parse_number(text, 1, UINT64_MAX, &number, &error);
  free(text);
  if (status != STATUS_OK) {
    assert(status == STATUS_USAGE && error.message[0]);
    return 0;
  }
  char printed[24];
  format_number(number, printed, sizeof printed);
  uint64_t again = 0;
  const Status reread = parse_number(printed, 1, UINT64_MAX, &again, &error);
  assert(reread == STATUS_OK && again == number);
  return 0;
}
