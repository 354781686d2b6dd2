#ifndef COOPBENCH_HARNESS_HOST_H
#define COOPBENCH_HARNESS_HOST_H

#include "harness/task.h"

/* Runs a task whose pointers are to host memory. */
void run_task_on_host(const Task *task);

#endif
