// What `dependent-launch` borrows from `multi-launch`: everything but the way of launching.
#pragma once

#include "common/launch.cuh"

namespace coopbench {

int plan_launches(const cb_problem *problem, const cb_device *device, cb_plan *plan);
int enqueue_overlapped_launches(const cb_problem *problem, const cb_plan *plan,
                                const cb_buffers *buffers);

} // namespace coopbench
