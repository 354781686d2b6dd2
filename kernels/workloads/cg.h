/* Conjugate gradient: `steps` iterations on the five-point Laplacian of a grid. Its outputs are
 * compared with an answer key, which a reference solver fills. */
#pragma once

#include "workloads/workload.h"

#ifndef __CUDACC__

#include "workloads/names.h"

#include <inttypes.h>

static bool cg_is_valid(const cb_problem *problem, char reason[REASON_SIZE]) {
  if (problem->dtype != CB_F32 && problem->dtype != CB_F64)
    return cb_refuse(reason, "cg takes f32 or f64, not '%s'", dtype_names[problem->dtype]);
  if (problem->op != CB_SUM)
    return cb_refuse(reason, "cg takes no --op, such as '%s'", op_name_of(problem));
  if (problem->reverse) return cb_refuse(reason, "the flag '--reverse' is for scans, not cg");
  if (problem->segments > 1 || problem->stride > 1 || problem->offset_bytes)
    return cb_refuse(reason, "cg solves one grid, so it takes no --segments, --axis or --ragged");
  if (cb_widens(problem))
    return cb_refuse(reason, "out-dtype '%s' is not the %s that cg gives",
                     dtype_names[problem->out_dtype], dtype_names[problem->dtype]);
  if (problem->width > 0 && problem->n % problem->width == 0) return true;
  return cb_refuse(reason, "the width '%" PRIu64 "' of cg's grid must divide n=%" PRIu64,
                   problem->width, problem->n);
}

/* A results file may give a problem no width. */
static Arrays cg_arrays(const cb_problem *problem) {
  const ArrayShape x = {problem->n, problem->dtype, problem->offset};
  return cb_arrays_with_output(problem, x, problem->width ? problem->n / problem->width : 1);
}

static TestPatterns cg_test_patterns(const cb_problem *problem) {
  (void)problem;
  return (TestPatterns){.count = 1, .patterns = {PATTERN_FRACTIONS}};
}

/* A solver that keeps its vectors on chip moves only b and x. */
static const Job cg_job = {.name = "cg",
                           .capability = CB_CAN_CG,
                           .is_valid = cg_is_valid,
                           .arrays = cg_arrays,
                           .bytes_moved = cb_bytes_of_one_pass,
                           .test_patterns = cg_test_patterns};

#endif
