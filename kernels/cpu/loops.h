/* The single-threaded loops that every CPU strategy shares, one set for each dtype. */
#pragma once

#include "strategy.h"

/* The mean is measured from one of the elements, so that a large one costs it no digits. */
typedef struct {
  double count, origin, mean, squared_deviations;
} Moments;

/* The sum of exp(x) is exp(max) * sum. */
typedef struct {
  double max, sum;
} Exponentials;

/* Takes y to factor * 2^exponent * y + term. A long product would leave a double's range. */
typedef struct {
  double factor, term;
  int64_t exponent;
} AffineMap;

/* The reduction of some consecutive elements. */
typedef union {
  struct {
    union {
      double real;    /* floats */
      uint64_t whole; /* integers, modulo 2^64 */
    };
    uint64_t index; /* argmin and argmax: where the value is, counted from the start of its row */
  };
  Moments moments;           /* variance */
  Exponentials exponentials; /* logsumexp */
  AffineMap map;             /* recurrence */
} Partial;

/* The loops take all that they need from the problem but its types and its rows. What runs once
 * for every row takes a Partial by address, since copying one would slow short rows. */
typedef struct {
  Partial (*identity)(cb_op op);
  Partial (*combine)(cb_op op, Partial earlier, Partial later);
  /* Of `count` elements, the first of which has this position in its row. A sum multiplies every
   * element by `weight`. */
  Partial (*reduce)(const cb_problem *problem, const void *in, size_t count, uint64_t position,
                    uint32_t weight);
  /* `carry` is the reduction of the row before these elements. It becomes that after them. */
  void (*scan)(const cb_problem *problem, const void *in, void *out, size_t count, Partial *carry);
  /* Writes a reduction's result in its output type. */
  void (*store)(const cb_problem *problem, const Partial *result, void *out);
  /* Elements `step` apart to and from values, by way of which any type converts to a wider one. */
  void (*read)(const void *in, int64_t step, size_t count, cb_value *values);
  void (*write)(const cb_value *values, size_t count, void *out, int64_t step);
} Loops;

/* For sum, min, max, argmin and argmax. */
const Loops *cpu_loops(cb_dtype dtype);

/* For dot, variance, logsumexp and recurrence. These loops take a few hundred doubles, followed by
 * as many of the second operand, and have no `read` or `write`. */
extern const Loops float_operator_loops;
