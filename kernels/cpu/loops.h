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

/* Elements begin to end - 1 of the input, all in the row that starts at row_begin. */
typedef struct {
  uint64_t row_begin, begin, end;
} RowPiece;

typedef struct {
  Partial (*identity)(cb_op op);
  Partial (*combine)(cb_op op, Partial earlier, Partial later);
  /* A sum multiplies every element by `weight`. */
  Partial (*reduce)(cb_op op, const void *in, RowPiece piece, uint32_t weight);
  /* `carry` is the reduction of the row up to the piece. */
  void (*scan)(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece, Partial carry);
  /* Writes a reduction's result in its output type. */
  void (*store)(cb_op op, Partial result, void *out);
} Loops;

const Loops *cpu_loops(cb_dtype dtype);
