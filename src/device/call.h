/* One strategy bound to one problem: the only place that calls a strategy's hooks. */
#pragma once

#include "workloads/workload.h"

typedef struct {
  const cb_strategy *strategy;
  cb_problem problem;
  cb_plan plan;
  cb_buffers buffers;
  bool planned;
} Call;

/* Whether the strategy says that it can do a valid problem. If not, `reason` says why. */
bool strategy_admits(const cb_strategy *strategy, const cb_problem *problem,
                     char reason[REASON_SIZE]);

/* These give what the hook gives. Set the strategy and the problem first, and the buffers before
 * call_prepare. call_enqueue takes a Call, and serves as a Work. */
int call_plan(Call *call, const cb_device *device);
int call_prepare(Call *call);
int call_enqueue(void *call);

/* Harmless on a call that was never planned. */
void call_release(Call *call);
