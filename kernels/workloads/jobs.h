/* The list of jobs: each one's name, and the values of --algo that ask for it.
 *
 * NAME.h defines NAME_job for the host, and NAME_check, which runs on the CPU or the GPU. */
#pragma once

#include "workloads/reduce.h"
#include "workloads/scan.h"

#define FOR_EACH_JOB(DO)                                                                           \
  DO(reduce, CB_BIT(CB_REDUCE))                                                                    \
  DO(scan, CB_BIT(CB_INCLUSIVE_SCAN) | CB_BIT(CB_EXCLUSIVE_SCAN))
