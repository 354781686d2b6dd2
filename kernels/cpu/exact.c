/* exact: every output is the true sum, rounded once. Threads take slices of the rows, laid end to
 * end. Their sums are integers, so where the slices meet cannot change a bit. */
#include "builtin.h"
#include "superaccumulator.h"
#include "team.h"

/* What a slice knows of the rows that it shares with others. */
typedef struct {
  _Alignas(128) Superaccumulator head; /* of a row that an earlier slice began and this one ends */
  Superaccumulator tail;               /* of a row that a later slice ends */
  Superaccumulator carry;              /* of its first row, up to the slice */
} SliceSums;

typedef struct {
  const cb_problem *problem;
  const cb_plan *plan;
  const cb_buffers *buffers;
  uint64_t row_length;
  SliceSums *sums;
} ExactCall;

static const void *input_at(const ExactCall *call, uint64_t index) {
  return (const char *)call->buffers->in + (index * cb_dtype_size(call->problem->dtype));
}

static void *output_at(const ExactCall *call, uint64_t index) {
  return (char *)call->buffers->out + (index * cb_dtype_size(cb_output_dtype(call->problem)));
}

static void add_elements(const ExactCall *call, Superaccumulator *sum, Slice elements) {
  add_terms(sum, call->problem->dtype, input_at(call, elements.begin),
            elements.end - elements.begin);
}

static void store_row(const ExactCall *call, uint64_t row, const Superaccumulator *sum) {
  store_rounded(sum, cb_output_dtype(call->problem), output_at(call, row));
}

static Slice part_of_row(const ExactCall *call, uint64_t row, Slice own) {
  const uint64_t begin = row * call->row_length, end = begin + call->row_length;
  return (Slice){begin > own.begin ? begin : own.begin, end < own.end ? end : own.end};
}

/* A reduction also writes the rows that lie wholly in the slice. A scan needs only the tail. */
static void sum_slice(const ExactCall *call, int slice) {
  const Slice own = team_slice(call->problem, call->plan, slice);
  const uint64_t tail_row = own.end / call->row_length;
  SliceSums *sums = &call->sums[slice];
  *sums = (SliceSums){0};
  add_elements(call, &sums->tail, part_of_row(call, tail_row, own));
  if (call->problem->algo != CB_REDUCE) return;
  for (uint64_t row = own.begin / call->row_length; row < tail_row; row++) {
    Superaccumulator sum = {0};
    add_elements(call, &sum, part_of_row(call, row, own));
    if (row * call->row_length < own.begin)
      sums->head = sum;
    else
      store_row(call, row, &sum);
  }
}

/* Gives each slice its carry, and writes a reduction's shared rows. */
static void join_slices(const ExactCall *call) {
  Superaccumulator carry = {0};
  for (int slice = 0; slice < call->plan->grid; slice++) {
    const Slice own = team_slice(call->problem, call->plan, slice);
    const uint64_t first_row = own.begin / call->row_length;
    SliceSums *sums = &call->sums[slice];
    sums->carry = carry;
    if (first_row < own.end / call->row_length) {
      add_sum(&carry, &sums->head);
      if (call->problem->algo == CB_REDUCE && own.begin % call->row_length)
        store_row(call, first_row, &carry);
      carry = (Superaccumulator){0};
    }
    add_sum(&carry, &sums->tail);
  }
}

static void scan_from_carry(const ExactCall *call, int slice) {
  const Slice own = team_slice(call->problem, call->plan, slice);
  Superaccumulator sum = call->sums[slice].carry;
  for (uint64_t row = own.begin / call->row_length; row * call->row_length < own.end; row++) {
    const Slice part = part_of_row(call, row, own);
    scan_terms(&sum, call->problem->dtype, call->problem->algo == CB_INCLUSIVE_SCAN,
               input_at(call, part.begin), output_at(call, part.begin), part.end - part.begin);
    sum = (Superaccumulator){0};
  }
}

static int plan_exact(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  const int status = plan_team(problem, device, plan);
  plan->scratch_bytes = sizeof(SliceSums) * plan->grid;
  return status;
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const ExactCall call = {problem, plan, buffers, problem->n / problem->segments, buffers->scratch};
#pragma omp parallel num_threads(plan->grid)
  {
#pragma omp for schedule(static)
    for (int slice = 0; slice < plan->grid; slice++) sum_slice(&call, slice);
#pragma omp single
    join_slices(&call);
    if (problem->algo != CB_REDUCE) {
#pragma omp for schedule(static) nowait
      for (int slice = 0; slice < plan->grid; slice++) scan_from_carry(&call, slice);
    }
  }
  return CB_OK;
}

const cb_strategy cpu_exact = {.name = "exact",
                               .summary = "adds floats as one long integer, and rounds once",
                               .flags = CB_EXACT_FLAGS | CB_CAN_SHAPE | CB_ON_CPU,
                               .plan = plan_exact,
                               .enqueue = enqueue,
                               .dtypes = CB_FLOAT_DTYPES,
                               .ops = CB_BIT(CB_SUM)};
