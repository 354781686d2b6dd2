/* What a GPU allows of cooperative launches and clusters, found by trying. */
#ifndef COOPBENCH_SYNC_LIMITS_H
#define COOPBENCH_SYNC_LIMITS_H

#include "device/device.h"

enum { MAX_LIMITS = 16 };

/* One line of `list devices`: "largest cluster" is "16 blocks". */
typedef struct {
  char name[64];
  char value[160];
} Limit;

typedef struct {
  int count;
  Limit items[MAX_LIMITS];
} Limits;

/* Launches small kernels on the open device, for well under a second. The CPU device has none. */
Status try_limits(Device *device, Limits *limits, Error *error);

#endif
