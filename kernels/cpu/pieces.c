#include "pieces.h"

enum { BUFFERED = 512 }; /* elements */

/* A reduction's loops widen a narrow sum to 32 bits by themselves. */
static cb_dtype working_dtype(const cb_problem *problem) {
  return cb_widens(problem) ? cb_output_dtype(problem) : problem->dtype;
}

const Loops *loops_for(const cb_problem *problem) { return cpu_loops(working_dtype(problem)); }

static bool is_direct(const cb_problem *problem, RowPiece piece) {
  return piece.row.step == 1 && working_dtype(problem) == problem->dtype;
}

static int64_t byte_of(RowPiece piece, cb_dtype dtype) {
  return ((int64_t)piece.row.first + ((int64_t)piece.begin * piece.row.step)) *
         (int64_t)cb_dtype_size(dtype);
}

static const void *input_of(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece) {
  return (const char *)buffers->in + byte_of(piece, problem->dtype);
}

static void *output_of(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece) {
  return (char *)buffers->out + byte_of(piece, working_dtype(problem));
}

/* Converts the piece's first elements into `elements`, and returns how many. */
static size_t gather(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece,
                     void *elements) {
  const size_t count = piece.end - piece.begin < BUFFERED ? piece.end - piece.begin : BUFFERED;
  Partial values[BUFFERED];
  cpu_loops(problem->dtype)->read(input_of(problem, buffers, piece), piece.row.step, count, values);
  loops_for(problem)->write(values, count, elements, 1);
  return count;
}

Partial reduce_piece(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece,
                     uint32_t weight) {
  const Loops *loops = loops_for(problem);
  if (is_direct(problem, piece))
    return loops->reduce(problem, input_of(problem, buffers, piece), piece.end - piece.begin,
                         piece.begin, weight);
  Partial aggregate = loops->identity(problem->op);
  while (piece.begin < piece.end) {
    uint64_t elements[BUFFERED];
    const size_t count = gather(problem, buffers, piece, elements);
    aggregate = loops->combine(problem->op, aggregate,
                               loops->reduce(problem, elements, count, piece.begin, weight));
    piece.begin += count;
  }
  return aggregate;
}

void scan_piece(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece,
                Partial carry) {
  const Loops *loops = loops_for(problem);
  if (is_direct(problem, piece)) {
    loops->scan(problem, input_of(problem, buffers, piece), output_of(problem, buffers, piece),
                piece.end - piece.begin, carry);
    return;
  }
  while (piece.begin < piece.end) {
    uint64_t elements[BUFFERED];
    Partial values[BUFFERED];
    const size_t count = gather(problem, buffers, piece, elements);
    carry = loops->scan(problem, elements, elements, count, carry);
    loops->read(elements, 1, count, values);
    loops->write(values, count, output_of(problem, buffers, piece), piece.row.step);
    piece.begin += count;
  }
}
