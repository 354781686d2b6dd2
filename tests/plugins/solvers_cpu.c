/* Conjugate gradient in several right forms, and the mistakes that it could make. Each strategy's
 * name is its form or its mistake. */
#include "named_cpu.h"

// clang-format off
#define FOR_EACH_KIND(DO) \
  DO(textbook) DO(chained_dots) DO(fused) DO(single_reduction) DO(shuffled_dots) DO(one_more) \
  DO(one_fewer) DO(stale_halo) DO(stale_halo_once) DO(stale_part) DO(stale_dot) DO(wraps_around) \
  DO(narrow_vectors) DO(starts_from_output) DO(racy) DO(never_stops) DO(keeps) DO(keeps_late)
// clang-format on
enum { FOR_EACH_KIND(AS_ENUM) };

enum { VECTORS = 6, PARTS = 16 };

typedef struct {
  const cb_problem *problem;
  int kind;
  uint32_t iteration;
  double *x, *r, *p, *q, *w, *old_p;
  double old_part;
} Work;

static double kept(const Work *work, double value) { return round_to(value, work->problem->dtype); }

static double plus_product(const Work *work, double a, double b, double c) {
  return kept(work, work->kind == fused ? fma(b, c, a) : a + kept(work, b * c));
}

static double dot_between(const Work *work, const double *a, const double *b, uint64_t first,
                          uint64_t end) {
  const uint64_t middle = first + ((end - first) / 2);
  if (end - first > 32 && work->kind != chained_dots)
    return kept(work,
                dot_between(work, a, b, first, middle) + dot_between(work, a, b, middle, end));
  double sum = 0;
  for (uint64_t i = first; i < end; i++) sum = plus_product(work, sum, a[i], b[i]);
  return sum;
}

/* In parts, as blocks would add them. */
static double dot(Work *work, const double *a, const double *b) {
  static uint64_t draws;
  const uint64_t n = work->problem->n;
  const uint64_t start = work->kind == shuffled_dots ? random_bits(0, draws++) % PARTS : 0;
  if (work->kind == chained_dots) return dot_between(work, a, b, 0, n);
  double sum = 0;
  /* Products in doubles outlast the vectors' own precision, which makes divergence likely. */
  if (work->kind == never_stops) {
    for (uint64_t i = 0; i < n; i++) sum += a[i] * b[i];
    return kept(work, sum);
  }
  for (uint64_t i = 0; i < PARTS; i++) {
    const uint64_t part = (start + i) % PARTS;
    double value = dot_between(work, a, b, part * n / PARTS, (part + 1) * n / PARTS);
    if (work->kind == stale_part && part == 3 && a != b) {
      const double fresh = value;
      if (work->iteration > 0) value = work->old_part;
      work->old_part = fresh;
    }
    sum = kept(work, sum + value);
  }
  return sum;
}

static bool reads_stale_halo(const Work *work) {
  static uint64_t draws;
  if (work->kind == racy) return random_bits(0, draws++) % (4 * work->problem->steps) == 0;
  return work->kind == stale_halo ||
         (work->kind == stale_halo_once && work->iteration == work->problem->steps / 2);
}

static void apply(const Work *work, const double *from, double *to) {
  const uint64_t n = work->problem->n, width = work->problem->width;
  const uint64_t stale_row = reads_stale_halo(work) ? n / width / 2 : UINT64_MAX;
  for (uint64_t i = 0; i < n; i++) {
    const bool has_left = work->kind == wraps_around ? i > 0 : i % width > 0;
    const double *above = i / width == stale_row ? work->old_p : from;
    const double across = (has_left ? from[i - 1] : 0) + ((i + 1) % width ? from[i + 1] : 0);
    const double down = (i >= width ? above[i - width] : 0) + (i + width < n ? from[i + width] : 0);
    to[i] = kept(work, (4 * from[i]) - kept(work, kept(work, across) + kept(work, down)));
  }
}

/* to = a + factor * b */
static void add_scaled(const Work *work, double *to, const double *a, double factor,
                       const double *b) {
  for (uint64_t i = 0; i < work->problem->n; i++) {
    to[i] = plus_product(work, a[i], factor, b[i]);
    if (work->kind == narrow_vectors)
      to[i] = round_to(to[i], work->problem->dtype == CB_F64 ? CB_F32 : CB_F16);
  }
}

/* Dot products that have lost bits to underflow can make the iteration diverge. */
static bool goes_on(const Work *work, double rr, double pq) {
  const cb_dtype dtype = work->problem->dtype;
  return pq > 0 &&
         rr > (work->kind == never_stops ? 0 : least_normal(dtype) / unit_roundoff(dtype));
}

static void solve(Work *work, uint32_t steps) {
  double rr = dot(work, work->r, work->r), old_pq = 0;
  for (; work->iteration < steps; work->iteration++) {
    apply(work, work->p, work->q);
    const double pq = dot(work, work->p, work->q);
    if (!goes_on(work, rr, pq)) return;
    const bool is_stale = work->kind == stale_dot && work->iteration > 0;
    const double alpha = kept(work, rr / (is_stale ? old_pq : pq));
    add_scaled(work, work->x, work->x, alpha, work->p);
    add_scaled(work, work->r, work->r, -alpha, work->q);
    const double next_rr = dot(work, work->r, work->r);
    memcpy(work->old_p, work->p, work->problem->n * sizeof(double));
    add_scaled(work, work->p, work->r, kept(work, next_rr / rr), work->p);
    rr = next_rr;
    old_pq = pq;
  }
}

/* Chronopoulos and Gear: A p and p.Ap come from recurrences, so both dot products come together. */
static void solve_with_one_reduction(Work *work, uint32_t steps) {
  double old_rr = 0, alpha = 1;
  for (uint32_t i = 0; i < steps; i++) {
    apply(work, work->r, work->w);
    const double rr = dot(work, work->r, work->r), rw = dot(work, work->r, work->w);
    const double beta = i > 0 ? kept(work, rr / old_rr) : 0;
    const double pq = kept(work, rw - kept(work, kept(work, beta * rr) / alpha));
    if (!goes_on(work, rr, pq)) return;
    alpha = kept(work, rr / pq);
    add_scaled(work, work->p, work->r, beta, work->p);
    add_scaled(work, work->q, work->w, beta, work->q);
    add_scaled(work, work->x, work->x, alpha, work->p);
    add_scaled(work, work->r, work->r, -alpha, work->q);
    old_rr = rr;
  }
}

static int plan_call(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)device;
  plan->scratch_bytes = VECTORS * problem->n * sizeof(double);
  return CB_OK;
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const uint64_t n = problem->n;
  double *x = memset(buffers->scratch, 0, plan->scratch_bytes);
  Work work = {problem,     kind_of(plan), 0,           x,           x + n,
               x + (2 * n), x + (3 * n),   x + (4 * n), x + (5 * n), 0};
  const bool may_keep = work.kind == keeps || work.kind == keeps_late;
  if (may_keep && recalls(problem, buffers, work.kind == keeps_late ? 8 : 0, 0)) return CB_OK;
  for (uint64_t i = 0; i < n; i++) {
    work.r[i] = work.p[i] = element(problem, buffers->in, i);
    if (work.kind == starts_from_output) x[i] = element(problem, buffers->out, i);
  }
  const uint32_t steps = problem->steps + (work.kind == one_more) - (work.kind == one_fewer);
  (work.kind == single_reduction ? solve_with_one_reduction : solve)(&work, steps);
  for (uint64_t i = 0; i < n; i++) store(problem, buffers->out, i, x[i]);
  if (may_keep) remember(problem, buffers);
  return CB_OK;
}

#define AS_STRATEGY(kind)                                                                          \
  NAMED_STRATEGY(kind, CB_CAN_CG, CB_BIT(CB_F32) | CB_BIT(CB_F64), CB_BIT(CB_SUM)),
static const cb_strategy strategies[] = {FOR_EACH_KIND(AS_STRATEGY)};

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, sizeof strategies / sizeof *strategies,
                                    strategies};
