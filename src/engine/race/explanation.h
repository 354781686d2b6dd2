/* What --explain finds out about a candidate, beyond its row. */
#pragma once

#include "device/device.h"

typedef struct {
  Launches launches; /* none on the CPU device, or if they cannot be known */
  /* The time of as many empty launches as the call makes, and of one; 0 with no launches. */
  double empty_us, one_empty_us;
} Explanation;
