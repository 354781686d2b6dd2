/* How the CPU device's threads divide an input. */
#pragma once

#include "strategy.h"

typedef struct {
  uint64_t begin, end;
} Slice;

/* The grid is the number of threads. The input is dealt out in whole blocks of `block` elements. */
int plan_team(const cb_problem *problem, const cb_device *device, cb_plan *plan);

/* Slices are consecutive and differ by at most one block. Some may be empty. */
Slice team_slice(const cb_problem *problem, const cb_plan *plan, int thread);
