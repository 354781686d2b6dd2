/* The least that a reduction or a scan must do: read the inputs, and write the output. */
#include "builtin.h"
#include "team.h"

#include <string.h>

enum { LANES = 16, STRIDE = LANES * sizeof(uint64_t) };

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

/* A thread's share of another array. */
static Bytes share_of(size_t size, const cb_plan *plan, int thread) {
  const size_t first = size / plan->grid * thread;
  return (Bytes){first, thread == plan->grid - 1 ? size - first : size / plan->grid};
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const size_t out_size = cb_output_count(problem) * cb_dtype_size(cb_output_dtype(problem));
  const size_t offsets_size = (problem->segments + 1) * problem->offset_bytes;
  const bool copies = out_size == problem->n * cb_dtype_size(problem->dtype);
  char *out = buffers->out;
#pragma omp parallel for num_threads(plan->grid) schedule(static)
  for (int thread = 0; thread < plan->grid; thread++) {
    const Bytes read = slice_bytes(problem, plan, thread),
                written = share_of(out_size, plan, thread);
    /* Volatile, or the compiler would drop the reads. */
    volatile uint64_t sum = copies ? 0 : checksum(buffers->in, read);
    if (cb_operand_count(problem) == 2) sum ^= checksum(buffers->inputs[1], read);
    if (offsets_size) sum ^= checksum(buffers->row_offsets, share_of(offsets_size, plan, thread));
    if (copies)
      memcpy(out + read.first, (const char *)buffers->in + read.first, read.count);
    else
      memset(out + written.first, (int)sum, written.count);
  }
  return CB_OK;
}

static const cb_strategy plain_move = {.name = "move",
                                       .summary = "reads the inputs and writes the output",
                                       .flags =
                                           CB_CAN_REDUCE | CB_CAN_SCAN | CB_CAN_SHAPE | CB_ON_CPU,
                                       .plan = plan_team,
                                       .enqueue = enqueue};

const cb_strategy *const cb_cpu_ceilings[] = {&plain_move, NULL};
