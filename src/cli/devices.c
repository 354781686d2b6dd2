#include "cli/devices.h"

#include "cli/rank.h"
#include "device/device.h"

#include <inttypes.h>
#include <string.h>

enum { DEVICE_ALL = -2, DEVICE_LOCAL = -3, MAX_DEVICE_INDEX = 9999 };

static const char *const words[] = {"all", "local", "cpu"};
static const int word_values[] = {DEVICE_ALL, DEVICE_LOCAL, DEVICE_CPU};
const Choices device_words = {"device", words, 3, NULL};

Status read_devices(const Option *option, const char *text, void *field, Error *error) {
  (void)option;
  for (const char *rest = text; rest;) {
    char item[MAX_ITEM_LENGTH + 1];
    TRY(next_item(&rest, item, error));
    if (strchr("-0123456789", item[0])) {
      uint64_t index = 0;
      TRY(parse_number(item, 0, MAX_DEVICE_INDEX, &index, error));
      TRY(list_add(field, (int64_t)index, error));
      continue;
    }
    int word = 0;
    Error cause;
    if (parse_choice(&device_words, item, &word, &cause))
      return fail(error, STATUS_USAGE, "%.900s, or a GPU's index", cause.message);
    TRY(list_add(field, word_values[word], error));
  }
  return STATUS_OK;
}

static Status count_gpus(int *count, Error *error) {
  Error cause;
  if (gpu_count(count, &cause) == STATUS_OK) return STATUS_OK;
  const bool suggested = strstr(cause.message, "--device cpu") != NULL;
  return fail(error, STATUS_DEVICE, "%.900s%s", cause.message,
              suggested ? "" : "\nTo run without a GPU, use --device cpu");
}

/* A launcher that gives each rank its own GPU shows it as the only one. */
static Status add_local_gpu(int count, List *devices, Error *error) {
  const int local = launcher_rank().local;
  if (count > 1 && local >= count)
    return fail(error, STATUS_DEVICE,
                "--device local: this is rank %d of its node, which shows only %d GPUs; ranks that "
                "share a GPU spoil each other's times, so start at most one for each",
                local, count);
  return list_add(devices, count > 1 ? local : 0, error);
}

static Status add_gpus(int64_t asked, List *devices, Error *error) {
  int count = 0;
  TRY(count_gpus(&count, error));
  if (asked == DEVICE_LOCAL) return add_local_gpu(count, devices, error);
  if (asked >= count)
    return fail(error, STATUS_DEVICE,
                "there is no device %" PRId64 ": %d GPU%s visible, numbered from 0. See `coopbench "
                "list devices` and CUDA_VISIBLE_DEVICES",
                asked, count, count == 1 ? " is" : "s are");
  if (asked != DEVICE_ALL) return list_add(devices, asked, error);
  for (int index = 0; index < count; index++) TRY(list_add(devices, index, error));
  return STATUS_OK;
}

Status resolve_devices(const List *asked, List *devices, Error *error) {
  devices->count = 0;
  for (int i = 0; i < asked->count; i++) {
    const int64_t item = asked->items[i];
    TRY(item == DEVICE_CPU ? list_add(devices, item, error) : add_gpus(item, devices, error));
  }
  return STATUS_OK;
}

Status resolve_distinct_devices(const List *asked, List *devices, Error *error) {
  List resolved;
  TRY(resolve_devices(asked, &resolved, error));
  devices->count = 0;
  for (int i = 0; i < resolved.count; i++) TRY(list_add_once(devices, resolved.items[i], error));
  return STATUS_OK;
}
