/* The single-threaded loops that every CPU strategy shares, one set for each dtype. */
#pragma once

#include "strategy.h"

/* The reduction of some consecutive elements. */
typedef struct {
  union {
    double real;      /* floats */
    uint64_t integer; /* integers, modulo 2^64 */
  };
  uint64_t index; /* argmin and argmax: where the value is, counted from the start of its row */
} Partial;

/* The loops take all that they need from the problem but its types and its rows. */
typedef struct {
  Partial (*identity)(cb_op op);
  Partial (*combine)(cb_op op, Partial earlier, Partial later);
  /* Of `count` elements, the first of which has this position in its row. A sum multiplies every
   * element by `weight`. */
  Partial (*reduce)(const cb_problem *problem, const void *in, size_t count, uint64_t position,
                    uint32_t weight);
  /* `carry` is the reduction of the row before these elements. Returns that of the row after. */
  Partial (*scan)(const cb_problem *problem, const void *in, void *out, size_t count,
                  Partial carry);
  /* Writes a reduction's result in its output type. */
  void (*store)(cb_op op, Partial result, void *out);
  /* Elements `step` apart to and from values, by way of which any type converts to a wider one. */
  void (*read)(const void *in, int64_t step, size_t count, Partial *values);
  void (*write)(const Partial *values, size_t count, void *out, int64_t step);
} Loops;

const Loops *cpu_loops(cb_dtype dtype);
