#include "cli/devices.h"

#include "device/device.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICE_ALL = -2, DEVICE_LOCAL = -3, MAX_DEVICE_INDEX = 9999 };

static const char *const words[] = {"all", "local", "cpu"};
static const int word_values[] = {DEVICE_ALL, DEVICE_LOCAL, DEVICE_CPU};
const Choices device_words = {"device", words, 3, NULL};

/* MPI comes first: mpirun inside a Slurm job inherits Slurm's variables, which describe the batch
 * script or a daemon. A batch script itself has no step, and so counts as one process. */
static const struct {
  const char *rank, *count, *local;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
};

static int variable_or(const char *name, int fallback) {
  const char *text = getenv(name);
  uint64_t number = 0;
  Error ignored;
  return text && !parse_number(text, 0, INT_MAX - 1, &number, &ignored) ? (int)number : fallback;
}

Rank launcher_rank(void) {
  const int slurm_local = variable_or("SLURM_LOCALID", 0);
  for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
    const int rank = variable_or(launchers[i].rank, -1);
    if (rank < 0) continue;
    return (Rank){.rank = rank,
                  .count = variable_or(launchers[i].count, rank + 1),
                  .local = variable_or(launchers[i].local, slurm_local)};
  }
  return (Rank){.local = slurm_local};
}

Status add_device(const Option *option, const char *text, void *field, Error *error) {
  (void)option;
  if (strchr("-0123456789", text[0])) {
    uint64_t index = 0;
    TRY(parse_number(text, 0, MAX_DEVICE_INDEX, &index, error));
    return list_add(field, (int64_t)index, error);
  }
  int word = 0;
  if (parse_choice(&device_words, text, &word, error))
    return fail(error, STATUS_USAGE, "%s, or a GPU's index", error->message);
  return list_add(field, word_values[word], error);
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
  if (gpu_count(&count, error) != STATUS_OK) {
    const bool suggested = strstr(error->message, "--device cpu") != NULL;
    return fail(error, STATUS_DEVICE, "%s%s", error->message,
                suggested ? "" : "\nTo run without a GPU, use --device cpu");
  }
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
