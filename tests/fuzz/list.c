/* Any text is a list of numbers within bounds, of names or of devices, or is refused. */
#include "cli/devices.h"
#include "core/names.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void check(ValueReader *read, const Option *option, const char *text) {
  List list = {0};
  Error error = {""};
  const Status status = read(option, text, &list, &error);
  assert(status == STATUS_OK ? list.count > 0 : status == STATUS_USAGE && error.message[0]);
  assert(list.count <= MAX_LIST);
  for (int i = 0; i < list.count; i++)
    assert(list.items[i] >= option->min && list.items[i] <= option->max);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const Choices dtypes = {"dtype", dtype_names, CB_DTYPE_COUNT, NULL};
  char *text = strndup((const char *)data, size);
  check(read_numbers, &(Option){.max = INT64_MAX}, text);
  check(read_blocks, &(Option){.min = 32, .max = 1024}, text);
  check(read_list, &(Option){NAMES(dtypes), .max = CB_DTYPE_COUNT - 1}, text);
  check(read_list, &(Option){LIST_OF(add_device), .min = INT32_MIN, .max = INT32_MAX}, text);
  free(text);
  return 0;
}
