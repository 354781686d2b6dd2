#pragma once

#include "harness/task.h"

/* Runs a task whose pointers are to host memory. */
void run_task_on_host(const Task *task);
