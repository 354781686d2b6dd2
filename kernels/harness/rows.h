/* Where a problem's rows lie, worked out apart from the cb_row_at that strategies use.
 *
 * A line is what one reference tree covers, and its positions count in the scan's direction. Each
 * equal row or column is a line. Ragged rows all lie in one. */
#pragma once

#include "harness/numbers.h"

/* Code that runs between samples is kept small, or it would push the strategies' code out of a
 * GPU's instruction caches and slow their next call. */
#ifdef __CUDA_ARCH__
#define KEEP_ROLLED _Pragma("unroll 1")
#else
#define KEEP_ROLLED
#endif

typedef struct {
  uint64_t lines, line_length;
  uint64_t longest;    /* row */
  const void *offsets; /* of ragged rows */
} Rows;

typedef struct {
  uint64_t line, position;
} LinePlace;

typedef struct {
  uint64_t number, line;
  uint64_t begin, length; /* in its line */
} Row;

/* The element at position p of a line has the index first + p * step, modulo 2^64. */
typedef struct {
  uint64_t first, step;
} Line;

/* Ragged rows still need their offsets, and the length of the longest. */
CB_INLINE Rows rows_of(const cb_problem *problem) {
  const uint64_t lines = problem->offset_bytes ? 1 : problem->segments;
  const Rows rows = {lines, problem->n / lines, problem->n / lines, NULL};
  return rows;
}

CB_INLINE Line line_at(const cb_problem *problem, const Rows *rows, uint64_t number) {
  Line line = {number * rows->line_length, 1};
  if (problem->stride > 1) {
    line.step = problem->stride;
    line.first = (number / line.step * rows->line_length * line.step) + (number % line.step);
  }
  if (problem->reverse) {
    line.first += (rows->line_length - 1) * line.step;
    line.step = -line.step;
  }
  return line;
}

CB_INLINE uint64_t index_in(Line line, uint64_t position) {
  return line.first + (position * line.step);
}

CB_INLINE LinePlace place_of(const cb_problem *problem, const Rows *rows, uint64_t index) {
  const uint64_t along = problem->stride > 1 ? index / problem->stride : index;
  const uint64_t slab = rows->lines == 1 ? 0 : along / rows->line_length;
  LinePlace place = {slab, along - (slab * rows->line_length)};
  if (problem->stride > 1) place.line = index - ((along - slab) * problem->stride);
  if (problem->reverse) place.position = rows->line_length - 1 - place.position;
  return place;
}

CB_INLINE cb_dtype offset_dtype(const cb_problem *problem) {
  return problem->offset_bytes == 8 ? CB_U64 : CB_U32;
}

CB_INLINE uint64_t offset_of_row(const cb_problem *problem, const Rows *rows, uint64_t number) {
  return load_bits(rows->offsets, number, offset_dtype(problem));
}

CB_INLINE Row row_at(const cb_problem *problem, const Rows *rows, uint64_t number) {
  Row row = {number, number, 0, rows->line_length};
  if (problem->offset_bytes) {
    const uint64_t start = offset_of_row(problem, rows, number);
    const uint64_t end = offset_of_row(problem, rows, number + 1);
    row.line = 0;
    row.begin = problem->reverse ? problem->n - end : start;
    row.length = end - start;
  }
  return row;
}

CB_INLINE Row row_holding(const cb_problem *problem, const Rows *rows, LinePlace place) {
  const uint64_t index = problem->reverse ? problem->n - 1 - place.position : place.position;
  uint64_t number = place.line;
  KEEP_ROLLED
  for (uint64_t end = problem->offset_bytes ? problem->segments : 0; number + 1 < end;) {
    const uint64_t middle = number + ((end - number) / 2);
    if (offset_of_row(problem, rows, middle) <= index)
      number = middle;
    else
      end = middle;
  }
  return row_at(problem, rows, number);
}

/* The ragged row that holds the position after this one. Only a run of empty rows needs a search.
 */
CB_INLINE Row row_after(const cb_problem *problem, const Rows *rows, Row row) {
  const LinePlace next = {0, row.begin + row.length};
  KEEP_ROLLED
  for (int tries = 0; tries < 8; tries++) {
    row = row_at(problem, rows, problem->reverse ? row.number - 1 : row.number + 1);
    if (row.length > 0) return row;
  }
  return row_holding(problem, rows, next);
}
