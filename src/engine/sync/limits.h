/* What a GPU allows of cooperative launches and clusters, found by trying. */
#pragma once

#include "device/device.h"

/* Takes one finding: "largest cluster" is "16 blocks". */
typedef void LimitFound(const char *name, const char *value);

/* Launches small kernels on the open device, for well under a second. The CPU device has none. */
Status try_limits(Device *device, LimitFound *found, Error *error);
