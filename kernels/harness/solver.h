/* The steps of the reference's conjugate gradient, which src/engine/race/reference_solve.c runs in
 * turn. An item takes POINTS_PER_ITEM points of the grid, and leaves their part of a dot product.
 */
#pragma once

#include "harness/task.h"

/* Neighbouring items take alternate points, so that a GPU's threads share cache lines. */
enum { POINTS_PER_ITEM = 32, ITEMS_ABREAST = 8 };

CB_INLINE uint64_t solver_items(uint64_t points) {
  return groups_of(POINTS_PER_ITEM * ITEMS_ABREAST, points) * ITEMS_ABREAST;
}

/* a + factor * b, in the solver's precision. */
CB_INLINE DoubleDouble add_scaled(const SolverTask *solver, DoubleDouble a, DoubleDouble factor,
                                  DoubleDouble b) {
  if (solver->in_pairs) return normalised(add_pairs(a, multiply_pairs(factor, b)));
  const double sum = a.high + (factor.high * b.high);
  return pair_of(solver->in_f32 ? (float)sum : sum);
}

CB_INLINE DoubleDouble product_of(const SolverTask *solver, DoubleDouble a, DoubleDouble b) {
  return solver->in_pairs ? multiply_pairs(a, b) : pair_of(a.high * b.high);
}

CB_INLINE DoubleDouble less(const SolverTask *solver, DoubleDouble a, DoubleDouble b) {
  return solver->in_pairs ? add_pairs(a, negated(b)) : add_scaled(solver, a, pair_of(-1), b);
}

CB_INLINE DoubleDouble laplacian_at(const SolverTask *solver, const cb_problem *problem,
                                    uint64_t i) {
  const DoubleDouble *p = solver->p;
  const uint64_t width = problem->width, column = i % width;
  DoubleDouble sum = {4 * p[i].high, 4 * p[i].low};
  if (column > 0) sum = less(solver, sum, p[i - 1]);
  if (column + 1 < width) sum = less(solver, sum, p[i + 1]);
  if (i >= width) sum = less(solver, sum, p[i - width]);
  if (i + width < problem->n) sum = less(solver, sum, p[i + width]);
  return normalised(sum);
}

/* As bits, a NaN is greater than any size. */
CB_INLINE void keep_largest(Findings *found, double value) {
  const uint64_t size = bits_of_double(value) & ~sign_bit(CB_F64);
  if (size > found->worst_error) found->worst_error = size;
}

/* Returns the point's term of the step's dot product. */
CB_INLINE DoubleDouble solve_at(const Task *task, const cb_problem *problem, uint64_t i,
                                Findings *found) {
  const SolverTask *solver = &task->solver;
  DoubleDouble *x = solver->x, *r = solver->r, *p = solver->p, *q = solver->q;
  switch (solver->step) {
  case SOLVE_START:
    x[i] = pair_of(0);
    r[i] = p[i] =
        pair_of(decode_float(load_bits(task->inputs[0], i, problem->dtype), problem->dtype));
    return product_of(solver, r[i], r[i]);
  case SOLVE_APPLY: q[i] = laplacian_at(solver, problem, i); return product_of(solver, p[i], q[i]);
  case SOLVE_ADVANCE:
    x[i] = add_scaled(solver, x[i], solver->factor, p[i]);
    r[i] = add_scaled(solver, r[i], negated(solver->factor), q[i]);
    return product_of(solver, r[i], r[i]);
  case SOLVE_TURN: p[i] = add_scaled(solver, r[i], solver->factor, p[i]); break;
  case SOLVE_GATHER: return solver->parts[i];
  case SOLVE_SAVE:
    task->key.expected[i] = bits_of_double(x[i].high);
    keep_largest(found, x[i].high);
    break;
  case SOLVE_MEASURE_P: keep_largest(found, p[i].high); break;
  case SOLVE_MEASURE_ERROR:
    keep_largest(found, x[i].high - double_from_bits(task->key.expected[i]));
  }
  return pair_of(0);
}

CB_INLINE void solve_item(const Task *task, const cb_problem *problem, uint64_t item,
                          Findings *found) {
  const uint64_t place = item % ITEMS_ABREAST, first = (item - place) * POINTS_PER_ITEM;
  const uint64_t end = lesser(first + (POINTS_PER_ITEM * ITEMS_ABREAST), task->solver.points);
  DoubleDouble sum = pair_of(0);
  KEEP_ROLLED
  for (uint64_t i = first + place; i < end; i += ITEMS_ABREAST)
    sum = add_pairs(sum, solve_at(task, problem, i, found));
  task->solver.sums[item] = sum;
}
