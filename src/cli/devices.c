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

/* Under Slurm and MPI every rank runs the same command. The variables of the other launchers also
 * reach a program that one rank starts alone, as a training script does. */
typedef enum { ONE_MAY_RUN_US, ALL_RUN_US } Ranks;

/* The variables that a launcher sets. */
typedef struct {
  const char *rank, *count, *local;
  const char *sign; /* must be set too, where others set the same `rank` */
  Ranks ranks;
} Launcher;

/* A process inherits the variables of every launcher above it, so the innermost comes first. */
static const Launcher launchers[] = {
    {"RANK", "WORLD_SIZE", "LOCAL_RANK", "TORCHELASTIC_RUN_ID", ONE_MAY_RUN_US},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", NULL,
     ALL_RUN_US},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK", NULL, ALL_RUN_US},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALRANKID", ALL_RUN_US},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", NULL, ONE_MAY_RUN_US},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "JSM_NAMESPACE_LOCAL_RANK", NULL, ONE_MAY_RUN_US},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_STEP_NUM_TASKS", ALL_RUN_US},
    /* srun, or the script that calls it, may set these too. PALS counts only this node's ranks. */
    {"PALS_RANKID", "PALS_LOCAL_SIZE", "PALS_LOCAL_RANKID", NULL, ONE_MAY_RUN_US},
    {"PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK", NULL, ALL_RUN_US},
    {"PMIX_RANK", NULL, NULL, NULL, ONE_MAY_RUN_US},
    {"RANK", "WORLD_SIZE", "LOCAL_RANK", NULL, ONE_MAY_RUN_US},
    /* A batch script has no step, and so counts as one process. */
    {"SLURM_PROCID", NULL, "SLURM_LOCALID", NULL, ALL_RUN_US},
};

static int variable_or(const char *name, int fallback) {
  const char *text = name ? getenv(name) : NULL;
  uint64_t number = 0;
  Error ignored;
  return text && !parse_number(text, 0, INT_MAX - 1, &number, &ignored) ? (int)number : fallback;
}

static bool started_this_process(const Launcher *launcher) {
  if (launcher->sign && !getenv(launcher->sign)) return false;
  /* RANK is a common name, so it counts only in a job of several ranks. */
  if (strcmp(launcher->rank, "RANK") == 0 && variable_or(launcher->count, 1) < 2) return false;
  return variable_or(launcher->rank, -1) >= 0;
}

static Rank rank_under(const Launcher *launcher) {
  const int rank = variable_or(launcher->rank, 0), count = variable_or(launcher->count, 1);
  return (Rank){.rank = rank, .count = count > rank ? count : rank + 1};
}

/* A launcher of one task gives way to another that has several, which must be inside it. */
static Launcher find_launcher(void) {
  Launcher found = {0};
  for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
    if (!started_this_process(&launchers[i])) continue;
    if (rank_under(&launchers[i]).count > 1) return launchers[i];
    if (!found.rank) found = launchers[i];
  }
  return found;
}

Rank launcher_rank(void) {
  const Launcher launcher = find_launcher();
  Rank rank = rank_under(&launcher);
  if (launcher.ranks != ALL_RUN_US) rank.count = 1;
  return rank;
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

/* Whether srun gave this very rank all `count` GPUs. The ranks of a launcher inside a task share
 * them. SLURM_GPUS_PER_TASK cannot tell: srun does not set it, and --gpu-bind overrides it. */
static bool owns_its_gpus(const Launcher *launcher, int count) {
  static const char per_task[] = "per_task:";
  const char *binding = getenv("SLURMD_TRES_BIND");
  const char *found = binding ? strstr(binding, per_task) : NULL;
  return found && strcmp(launcher->rank, "SLURM_PROCID") == 0 &&
         strtol(found + strlen(per_task), NULL, 10) == count;
}

/* A launcher that gives each rank one GPU shows it as the only one. */
static Status add_local_gpu(int count, List *devices, Error *error) {
  const Launcher launcher = find_launcher();
  const int local = variable_or(launcher.local, -1);
  if (count == 1 || (local < 0 && rank_under(&launcher).count == 1))
    return list_add(devices, 0, error);
  if (local < 0)
    return fail(error, STATUS_DEVICE,
                "--device local: %s shows a job of several ranks, but nothing says which of the %d "
                "GPUs is this one's. Give each rank its own with --device INDEX or "
                "CUDA_VISIBLE_DEVICES, or use --device 0 if each node has one rank",
                launcher.rank, count);
  if (local >= count && !owns_its_gpus(&launcher, count))
    return fail(error, STATUS_DEVICE,
                "--device local: this is rank %d of its node, which shows only %d GPUs; ranks that "
                "share a GPU spoil each other's times, so start at most one for each. If no other "
                "rank sees these GPUs, use --device 0",
                local, count);
  return list_add(devices, local % count, error);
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
