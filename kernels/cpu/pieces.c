#include "pieces.h"

enum { BUFFERED = 512 }; /* elements */

static bool is_float_operator(cb_op op) { return op >= CB_DOT; }

/* A reduction's loops widen a narrow sum to 32 bits by themselves. */
static cb_dtype working_dtype(const cb_problem *problem) {
  if (is_float_operator(problem->op)) return CB_F64;
  return cb_widens(problem) ? cb_output_dtype(problem) : problem->dtype;
}

const Loops *loops_for(const cb_problem *problem) {
  return is_float_operator(problem->op) ? &float_operator_loops : cpu_loops(working_dtype(problem));
}

static bool is_direct(const cb_problem *problem, RowPiece piece) {
  return piece.row.step == 1 && working_dtype(problem) == problem->dtype &&
         !is_float_operator(problem->op);
}

static int64_t byte_of(RowPiece piece, cb_dtype dtype) {
  return ((int64_t)piece.row.first + ((int64_t)piece.begin * piece.row.step)) *
         (int64_t)cb_dtype_size(dtype);
}

static const void *input_of(const cb_problem *problem, const void *input, RowPiece piece) {
  return (const char *)input + byte_of(piece, problem->dtype);
}

static void *output_of(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece) {
  return (char *)buffers->out + byte_of(piece, cb_output_dtype(problem));
}

/* `count` is at most BUFFERED. Values are themselves elements of f64, which saves a copy. */
static void convert(cb_dtype from, const void *in, int64_t in_step, size_t count, cb_dtype to,
                    void *out, int64_t out_step) {
  cb_value values[BUFFERED];
  if (to == CB_F64 && out_step == 1) {
    cpu_loops(from)->read(in, in_step, count, out);
  } else if (from == CB_F64 && in_step == 1) {
    cpu_loops(to)->write(in, count, out, out_step);
  } else {
    cpu_loops(from)->read(in, in_step, count, values);
    cpu_loops(to)->write(values, count, out, out_step);
  }
}

/* Converts the piece's first elements into `elements`, then their b, and returns how many. */
static size_t gather(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece,
                     cb_value *elements) {
  const size_t count = piece.end - piece.begin < BUFFERED ? piece.end - piece.begin : BUFFERED;
  for (uint32_t operand = 0; operand < cb_operand_count(problem); operand++)
    convert(problem->dtype, input_of(problem, operand ? buffers->inputs[1] : buffers->in, piece),
            piece.row.step, count, working_dtype(problem), elements + (operand * count), 1);
  return count;
}

Partial reduce_piece(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece,
                     uint32_t weight) {
  const Loops *loops = loops_for(problem);
  if (is_direct(problem, piece))
    return loops->reduce(problem, input_of(problem, buffers->in, piece), piece.end - piece.begin,
                         piece.begin, weight);
  Partial aggregate = loops->identity(problem->op);
  while (piece.begin < piece.end) {
    cb_value elements[2 * BUFFERED];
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
    loops->scan(problem, input_of(problem, buffers->in, piece), output_of(problem, buffers, piece),
                piece.end - piece.begin, &carry);
    return;
  }
  while (piece.begin < piece.end) {
    cb_value elements[2 * BUFFERED];
    const size_t count = gather(problem, buffers, piece, elements);
    loops->scan(problem, elements, elements, count, &carry);
    convert(working_dtype(problem), elements, 1, count, cb_output_dtype(problem),
            output_of(problem, buffers, piece), piece.row.step);
    piece.begin += count;
  }
}
