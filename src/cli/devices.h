/* The --device flag. */
#ifndef COOPBENCH_CLI_DEVICES_H
#define COOPBENCH_CLI_DEVICES_H

#include "cli/values.h"

extern const Choices device_words;

/* Fills a List, which may still hold stand-ins for `all` and `local`. Repeats are kept. */
ValueReader read_devices;

/* Turns that list into CUDA indices and DEVICE_CPU. A GPU that is not there is STATUS_DEVICE, with
 * the cause and a pointer to --device cpu. */
Status resolve_devices(const List *asked, List *devices, Error *error);

/* The same, with each device once. */
Status resolve_distinct_devices(const List *asked, List *devices, Error *error);

#define DEVICE_OPTION(Settings, member)                                                            \
  {.name = "device",                                                                               \
   .letter = 'd',                                                                                  \
   .value = "LIST",                                                                                \
   .preset = "0",                                                                                  \
   .choices = &device_words,                                                                       \
   .help = "a GPU's index, every GPU, this rank's GPU under Slurm or MPI, or the CPU",             \
   .read = read_devices,                                                                           \
   FIELD(Settings, member)}

#endif
