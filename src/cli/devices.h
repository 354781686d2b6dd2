/* Where this process runs: the --device flag, and its place in a job of several ranks. */
#pragma once

#include "cli/values.h"

/* Rank 0 of 1 outside a job. The count is of the ranks that are known to run this command. */
typedef struct {
  int rank, count;
} Rank;

Rank launcher_rank(void);

extern const Choices device_words;

/* Adds to a List, which may still hold stand-ins for `all` and `local`. Repeats are kept. */
ValueReader add_device;

/* Turns that list into CUDA indices and DEVICE_CPU. A GPU that is not there is STATUS_DEVICE, with
 * the cause and a pointer to --device cpu. */
Status resolve_devices(const List *asked, List *devices, Error *error);

/* The same, with each device once. */
Status resolve_distinct_devices(const List *asked, List *devices, Error *error);

// clang-format off
#define DEVICE_OPTION(Settings, member)                                                            \
  {"device", 'd', LIST_OF(add_device), FIELD(Settings, member), .preset = "0",                     \
   .choices = &device_words,                                                                       \
   .help = "a GPU's index, every GPU, this rank's GPU under Slurm, MPI or torchrun, or the CPU"}
// clang-format on
