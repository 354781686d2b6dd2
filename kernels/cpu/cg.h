/* Conjugate gradient as a sequence of phases, three to an iteration. Every slice must finish one
 * phase before any starts the next, and the strategies differ only in how they see to that. */
#pragma once

#include "strategy.h"

typedef enum {
  CG_START,    /* x = 0, r = p = b, and r.r */
  CG_MULTIPLY, /* q = A p, and p.q */
  CG_STEP,     /* x += alpha p, r -= alpha q, and r.r */
  CG_TURN      /* p = r + beta p */
} SolverPhase;

/* A slice's shares of the two dot products. They are added in order, so floats are reproducible. */
typedef struct {
  _Alignas(128) double rr; /* apart from the other threads' cache lines */
  double pq;
} PartialDots;

typedef struct {
  const cb_problem *problem;
  const cb_plan *plan;
  const void *b;
  void *x, *r, *q;
  void *p; /* with a row of zeros above the grid, and one below */
  PartialDots *dots;
  SolverPhase phase;
  uint32_t iteration;
  double rr, alpha, beta;
  bool moves; /* false in an iteration that must change nothing */
} Solver;

size_t solver_scratch_bytes(const cb_problem *problem, const cb_plan *plan);
Solver start_solver(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers);

void run_solver_phase(const Solver *solver, int slice);

/* Works out the scalars from the phase that has ended. Returns false after the last. It writes only
 * to `solver`, so each thread may call it on a copy while others have moved on. */
bool next_solver_phase(Solver *solver);
