/* Runs the loops on a piece of one row. A piece that is strided, backwards or of a narrower type
 * than the loops take goes through a small buffer, so that the loops need know none of that. So
 * does every piece for the float operators. */
#pragma once

#include "loops.h"

/* The positions from `begin` up to `end` of a row. */
typedef struct {
  cb_row row;
  uint64_t begin, end;
} RowPiece;

/* The loops that work out a problem's answer, and whose Partials these functions take. */
const Loops *loops_for(const cb_problem *problem);

Partial reduce_piece(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece,
                     uint32_t weight);

/* `carry` is the reduction of the row up to the piece. */
void scan_piece(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece,
                Partial carry);
