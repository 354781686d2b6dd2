/* The choices that flags and CSV cells share, with their canonical names. */
#pragma once

#include "workloads/names.h"

typedef enum { CACHE_COLD, CACHE_WARM, CACHE_COUNT } CacheMode;
typedef enum { TIMING_GPU, TIMING_LATENCY, TIMING_BATCH, TIMING_COUNT } TimingMode;
typedef enum { LAUNCH_STREAM, LAUNCH_GRAPH, LAUNCH_COUNT } LaunchMode;

extern const char *const cache_names[CACHE_COUNT];
extern const char *const timing_names[TIMING_COUNT];
extern const char *const launch_names[LAUNCH_COUNT];

/* Names ignore letter case, and `_` equals `-`. */
bool same_name(const char *a, const char *b);
int fold_name_letter(char letter);

enum { MAX_NAME_LENGTH = 48 };

/* Whether a plugin's name survives a comma-separated flag, a file name and a spreadsheet cell. */
bool is_plain_name(const char *name);
