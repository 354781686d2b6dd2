/* Summaries split sizes in three, since launches set the time of small ones, and memory that of
 * large ones. */
#pragma once

#include <stdint.h>

enum { MOST_SMALL_N = 1 << 20, LEAST_LARGE_N = 100000000 };

typedef enum { BAND_SMALL, BAND_MIDDLE, BAND_LARGE, BAND_ALL, BAND_COUNT } SizeBand;

static inline SizeBand size_band(uint64_t n) {
  if (n <= MOST_SMALL_N) return BAND_SMALL;
  return n < LEAST_LARGE_N ? BAND_MIDDLE : BAND_LARGE;
}
