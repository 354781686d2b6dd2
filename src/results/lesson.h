/* What a race teaches, in the sentences that end its table. */
#pragma once

#include "results/record.h"

typedef struct {
  const Record *rows; /* those that have a time, fastest first */
  size_t count;
  bool mixes_launches;
} RankedRace;

/* Adds the result, the verdict and what the times mean, a line each. */
void add_lesson(const RankedRace *race, Buffer *out);
