/* What `coopbench tune` measures: a ladder of problems, against the clock, for a profile. */
#pragma once

#include "engine/tune/search.h"

typedef struct {
  Profile profile;
  int problems, searched, kept;
} Tuned;

typedef struct {
  double time_limit_s; /* for each device */
  double started_s;    /* when the present device's time began, on now_s()'s clock */
  bool allow_shared;   /* tune a GPU that others are using */
  /* These get the listener's context. */
  void (*searched)(void *context, const cb_problem *problem, const Gains *gains);
  void (*saved)(void *context, const DeviceInfo *device, const Tuned *tuned);
} Tuning;

/* Takes a Tuning, and delivers no rows. What was searched before an interrupt is saved too. */
Measure measure_tuning;
