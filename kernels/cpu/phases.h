/* The three phases that every CPU strategy runs. The strategies differ only in how one phase waits
 * for the one before:
 *   1. reduce_slice    every thread reduces its slice of the input;
 *   2. combine_slices  their partial results are combined in order, so floats are reproducible;
 *   3. scan_slice      for a scan, every thread scans its slice from the carry that reaches it.
 * Strategies deal out slices with `omp for`, which stays right if OpenMP grants fewer threads. */
#pragma once

#include "builtin.h"
#include "pieces.h"

#include <stdatomic.h>

/* Slices divide the rows' elements, laid end to end. A slice may finish a row (its head) and then
 * whole rows, and has a last row (its tail) that it leaves to the next slice to finish. */
typedef struct {
  _Alignas(128) uint64_t head_row; /* apart from the other threads' cache lines */
  uint64_t tail_row;               /* the same, if the slice finishes none */
  RowPiece head, tail;
  Partial head_partial, tail_partial;
  Partial carry; /* of the head's row, up to the head */
} Share;

typedef struct {
  atomic_int tickets;
  Share shares[]; /* two sets, so that a step can start while others still read the last one's */
} Scratch;

typedef struct {
  const cb_problem *problem;
  const cb_plan *plan;
  const cb_buffers *buffers;
  const Loops *loops;
  Scratch *scratch;
  bool scans;
  uint32_t step, weight;
} TeamCall;

enum {
  CPU_STRATEGY_FLAGS = CB_CAN_REDUCE | CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_CAN_STEPS | CB_CAN_SHAPE |
                       CB_CAN_DO_SPECIAL | CB_REPRODUCIBLE | CB_ON_CPU
};

int plan_call(const cb_problem *problem, const cb_device *device, cb_plan *plan);
TeamCall start_call(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers);

void reduce_slice(const TeamCall *call, int slice);

/* Writes a reduction's results or a scan's carries. Returns the last row's aggregate. */
Partial combine_slices(const TeamCall *call);

/* Writes nothing. Returns the aggregate of the last row in the first `count` slices, so far. */
Partial peek_slices(const TeamCall *call, int count);

void scan_slice(const TeamCall *call, int slice, Partial carry);

/* A parallel region that scans every slice from the carry that combine_slices left for it. */
void scan_from_carries(const TeamCall *call);

/* Moves on to the next step, whose weight depends on this step's aggregate. */
void next_step(TeamCall *call, Partial aggregate);
