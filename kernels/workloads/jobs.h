/* The list of jobs: each one's name, and the values of --algo that ask for it.
 *
 * NAME.h defines NAME_job for the host, and NAME_check, which runs on the CPU or the GPU. A job
 * that is checked against an answer key has no check of its own. */
#pragma once

#include "workloads/cg.h"
#include "workloads/reduce.h"
#include "workloads/scan.h"

#define FOR_EACH_CHECKING_JOB(DO)                                                                  \
  DO(reduce, CB_BIT(CB_REDUCE))                                                                    \
  DO(scan, CB_BIT(CB_INCLUSIVE_SCAN) | CB_BIT(CB_EXCLUSIVE_SCAN))

#define FOR_EACH_JOB(DO) FOR_EACH_CHECKING_JOB(DO) DO(cg, CB_BIT(CB_CG))
