/* The solver's loops over one slice. cg.c includes this file once for each type, having defined
 * REAL and TYPED. Vectors have that type, and dot products are summed in double. */

static double TYPED(start)(const Solver *solver, Slice slice) {
  const REAL *b = solver->b;
  REAL *x = solver->x, *r = solver->r, *p = solver->p;
  double rr = 0;
#pragma omp simd reduction(+ : rr)
  for (uint64_t i = slice.begin; i < slice.end; i++) {
    x[i] = 0;
    r[i] = p[i] = b[i];
    rr += (double)b[i] * b[i];
  }
  return rr;
}

static inline REAL TYPED(stencil)(const REAL *point, int64_t width, bool left, bool right) {
  return (4 * *point) - point[-width] - point[width] - (left ? point[-1] : 0) -
         (right ? point[1] : 0);
}

/* A row's first and last points go one by one, and those between them in a loop with no branch. */
static double TYPED(multiply)(const Solver *solver, Slice slice) {
  const uint64_t width = solver->problem->width;
  const REAL *p = solver->p;
  REAL *q = solver->q;
  double pq = 0;
  for (uint64_t at = slice.begin; at < slice.end;) {
    const uint64_t column = at % width, row_last = at - column + width - 1;
    if (column == 0 || at == row_last) {
      q[at] = TYPED(stencil)(p + at, width, column > 0, at < row_last);
      pq += (double)p[at] * q[at];
      at++;
      continue;
    }
    const uint64_t end = row_last < slice.end ? row_last : slice.end;
#pragma omp simd reduction(+ : pq)
    for (uint64_t i = at; i < end; i++) {
      q[i] = TYPED(stencil)(p + i, width, true, true);
      pq += (double)p[i] * q[i];
    }
    at = end;
  }
  return pq;
}

static double TYPED(step)(const Solver *solver, Slice slice) {
  const REAL alpha = (REAL)solver->alpha, *p = solver->p, *q = solver->q;
  REAL *x = solver->x, *r = solver->r;
  double rr = 0;
#pragma omp simd reduction(+ : rr)
  for (uint64_t i = slice.begin; i < slice.end; i++) {
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    rr += (double)r[i] * r[i];
  }
  return rr;
}

static void TYPED(turn)(const Solver *solver, Slice slice) {
  const REAL beta = (REAL)solver->beta, *r = solver->r;
  REAL *p = solver->p;
#pragma omp simd
  for (uint64_t i = slice.begin; i < slice.end; i++) p[i] = r[i] + (beta * p[i]);
}

static void TYPED(run_phase)(const Solver *solver, Slice slice, PartialDots *dots) {
  switch (solver->phase) {
  case CG_START: dots->rr = TYPED(start)(solver, slice); break;
  case CG_MULTIPLY: dots->pq = TYPED(multiply)(solver, slice); break;
  case CG_STEP:
    if (solver->moves) dots->rr = TYPED(step)(solver, slice);
    break;
  case CG_TURN:
    if (solver->moves) TYPED(turn)(solver, slice);
    break;
  }
}

#undef REAL
#undef TYPED
