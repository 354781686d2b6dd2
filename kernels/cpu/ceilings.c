/* The least that a reduction or a scan must do: read the input, or copy it. */
#include "builtin.h"
#include "team.h"

#include <string.h>

enum { LANES = 16, STRIDE = LANES * sizeof(uint64_t) };
enum { CEILING_FLAGS = CB_CAN_SEGMENTS | CB_CAN_SHAPE | CB_ON_CPU };

typedef struct {
  size_t first, count;
} Bytes;

static Bytes slice_bytes(const cb_problem *problem, const cb_plan *plan, int thread) {
  const size_t size = cb_dtype_size(problem->dtype);
  const Slice slice = team_slice(problem, plan, thread);
  return (Bytes){slice.begin * size, (slice.end - slice.begin) * size};
}

static uint64_t checksum(const unsigned char *in, Bytes bytes) {
  const unsigned char *at = in + bytes.first, *end = at + bytes.count;
  uint64_t lanes[LANES] = {0}, sum = 0;
  for (; end - at >= STRIDE; at += STRIDE) {
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++) {
      uint64_t word;
      memcpy(&word, at + (lane * sizeof word), sizeof word);
      lanes[lane] ^= word;
    }
  }
  for (size_t lane = 0; lane < LANES; lane++) sum ^= lanes[lane];
  for (; at < end; at++) sum ^= *at;
  return sum;
}

static int enqueue_read(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
#pragma omp parallel for num_threads(plan->grid) schedule(static)
  for (int thread = 0; thread < plan->grid; thread++) {
    /* Volatile, or the compiler would drop the reads. */
    volatile uint64_t sum = checksum(buffers->in, slice_bytes(problem, plan, thread));
    (void)sum;
  }
  return CB_OK;
}

static int enqueue_copy(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
#pragma omp parallel for num_threads(plan->grid) schedule(static)
  for (int thread = 0; thread < plan->grid; thread++) {
    const Bytes bytes = slice_bytes(problem, plan, thread);
    memcpy((char *)buffers->out + bytes.first, (const char *)buffers->in + bytes.first,
           bytes.count);
  }
  return CB_OK;
}

static const cb_strategy plain_read = {.name = "read",
                                       .summary = "reads the input, once per step",
                                       .flags = CEILING_FLAGS | CB_CAN_REDUCE | CB_CAN_STEPS,
                                       .plan = plan_team,
                                       .enqueue = enqueue_read};

static const cb_strategy plain_copy = {.name = "copy",
                                       .summary = "copies the input to the output",
                                       .flags = CEILING_FLAGS | CB_CAN_SCAN,
                                       .plan = plan_team,
                                       .enqueue = enqueue_copy};

const cb_strategy *const cb_cpu_ceilings[] = {&plain_read, &plain_copy, NULL};
