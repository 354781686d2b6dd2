/* Dot, variance, logsumexp and recurrence in several right orders, and the mistakes that they could
 * make. Each strategy's name is its order or its mistake. */
#include "named_cpu.h"

enum { TILE = 256, LANES = 16 };

/* A dot is `sum`, a variance (count, mean, squares), a logsumexp (largest, sum) and a recurrence
 * (factor, sum). */
typedef struct {
  double count, first, sum;
} State;

typedef struct {
  const cb_problem *problem;
  const cb_buffers *buffers;
  int kind;
  cb_dtype accumulator;
  cb_row row;
} Work;

// clang-format off
#define FOR_EACH_KIND(DO) \
  DO(tree) DO(chain) DO(looks_back) DO(fast_math) DO(pairwise_logs) DO(skips_one) DO(skips_last) \
  DO(skips_a_lane) DO(loses_carry) DO(swaps) DO(narrow) DO(narrow_partials) DO(narrow_b) \
  DO(ignores_b) DO(keeps) DO(keeps_late) DO(keeps_b) DO(sample) DO(squares) DO(no_shift) \
  DO(shifts_from_0) DO(inf_less_inf) DO(changes_b) DO(overruns_b)
// clang-format on
enum { FOR_EACH_KIND(AS_ENUM) };

static double kept(const Work *work, double value) { return round_to(value, work->accumulator); }

/* Off by as much as __expf and __logf may be, and always upwards. */
static double fast(const Work *work, double value, double roundoffs) {
  if (work->kind != fast_math || !is_finite(value)) return kept(work, value);
  return kept(work, value + (roundoffs * unit_roundoff(work->accumulator) * fabs(value)));
}

static double exp_of(const Work *work, double x) {
  return x == 0 ? 1 : fast(work, exp(kept(work, x)), 2 + fmin(fabs(x), 100));
}

static State identity(const Work *work) {
  if (work->problem->op == CB_RECURRENCE) return (State){0, 1, 0};
  const bool from_0 = work->kind == no_shift || work->kind == shifts_from_0;
  return (State){0, work->problem->op == CB_LOGSUMEXP && !from_0 ? -INFINITY : 0, 0};
}

static State state_at(const Work *work, uint64_t i) {
  const cb_problem *problem = work->problem;
  const uint64_t index = work->row.first + (i * work->row.step);
  if ((work->kind == skips_one && index == problem->n / 3) ||
      (work->kind == skips_last && index == problem->n - 1) ||
      (work->kind == skips_a_lane && index % LANES == 5))
    return identity(work);
  const double a = element(problem, work->buffers->in, index);
  if (problem->op == CB_VARIANCE)
    return (State){1, a, work->kind == squares ? kept(work, a * a) : a * 0};
  if (problem->op == CB_LOGSUMEXP)
    return work->kind == no_shift ? (State){1, 0, exp_of(work, a)} : (State){1, a, 1};
  double b = element(problem, work->buffers->inputs[work->kind != ignores_b], index);
  if (work->kind == narrow_b) b = round_to(b, problem->dtype == CB_F64 ? CB_F32 : CB_BF16);
  return (State){1, a, problem->op == CB_DOT ? kept(work, a * b) : b};
}

static State combine_moments(const Work *work, State left, State right) {
  const double count = left.count + right.count;
  if (left.count == 0 || right.count == 0) return left.count == 0 ? right : left;
  if (work->kind == squares)
    return (State){count, kept(work, left.first + right.first), kept(work, left.sum + right.sum)};
  const double delta = kept(work, right.first - left.first);
  const double step = kept(work, delta * kept(work, right.count / count));
  const double between = kept(work, kept(work, delta * step) * left.count);
  return (State){count, kept(work, left.first + step),
                 kept(work, kept(work, left.sum + right.sum) + between)};
}

static State combine_exponentials(const Work *work, State left, State right) {
  if (isnan(left.first) || isnan(right.first)) return (State){0, NAN, NAN};
  const State high = left.first < right.first ? right : left;
  const State low = left.first < right.first ? left : right;
  if (isinf(high.first) && work->kind != inf_less_inf) return high;
  const double sum = kept(work, high.sum + (low.sum * exp_of(work, low.first - high.first)));
  if (work->kind == pairwise_logs) return (State){0, kept(work, high.first + log(sum)), 1};
  return (State){0, high.first, sum};
}

static State combine(const Work *work, State left, State right) {
  switch (work->problem->op) {
  case CB_DOT: return (State){0, 0, kept(work, left.sum + right.sum)};
  case CB_VARIANCE: return combine_moments(work, left, right);
  case CB_LOGSUMEXP: return combine_exponentials(work, left, right);
  default:
    return (State){0, kept(work, left.first * right.first),
                   kept(work, kept(work, right.first * left.sum) + right.sum)};
  }
}

static double result_of(const Work *work, State state) {
  if (work->problem->op == CB_LOGSUMEXP)
    return kept(work, state.first + fast(work, log(state.sum), 4));
  if (work->problem->op != CB_VARIANCE) return state.sum;
  const double mean = kept(work, state.first / state.count);
  const double spread = kept(work, state.sum / (state.count - (work->kind == sample)));
  return work->kind == squares ? spread - kept(work, mean * mean) : spread;
}

static State chain_of(const Work *work, uint64_t first, uint64_t end) {
  State state = identity(work);
  for (uint64_t i = first; i < end; i++) state = combine(work, state, state_at(work, i));
  if (work->kind == narrow_partials)
    state.sum = round_to(state.sum, work->accumulator == CB_F64 ? CB_F32 : CB_BF16);
  return state;
}

static State tree_of(const Work *work, uint64_t first, uint64_t end) {
  if (end - first <= LANES || work->kind == chain) return chain_of(work, first, end);
  const uint64_t middle = first + ((end - first) / 2);
  const State left = tree_of(work, first, middle), right = tree_of(work, middle, end);
  return work->kind == swaps ? combine(work, right, left) : combine(work, left, right);
}

/* Decoupled look-back: a tile's carry is an earlier one's, and then the tiles between, nearest
 * first. How far back it looks changes from call to call. */
static State carry_of(const Work *work, const State *carries, const State *tiles, uint64_t tile) {
  static uint64_t draws;
  const uint64_t depth = work->kind == looks_back ? 1 + (random_bits(0, draws++) % 32) : 1;
  const uint64_t start = tile - lesser(depth, tile);
  State between = identity(work);
  for (uint64_t t = tile; t > start; t--) between = combine(work, tiles[t - 1], between);
  if (start == 0 || (work->kind == loses_carry && tile == 3)) return between;
  return combine(work, carries[start], between);
}

static void scan_row(const Work *work) {
  const uint64_t length = work->row.length, count = groups_of(TILE, length);
  const bool inclusive = work->problem->algo == CB_INCLUSIVE_SCAN;
  State *carries = work->buffers->scratch, *tiles = carries + count;
  State state = identity(work);
  for (uint64_t i = 0; i < length; i++) {
    if (i % TILE == 0 && work->kind != chain) {
      tiles[i / TILE] = tree_of(work, i, lesser(i + TILE, length));
      state = carries[i / TILE] = carry_of(work, carries, tiles, i / TILE);
    }
    const State after = combine(work, state, state_at(work, i));
    store(work->problem, work->buffers->out, work->row.first + (i * work->row.step),
          result_of(work, inclusive ? after : state));
    state = after;
  }
}

static int plan_call(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)device;
  plan->scratch_bytes = 2 * groups_of(TILE, problem->n) * sizeof(State);
  return CB_OK;
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const bool wide = problem->dtype == CB_F64;
  Work work = {problem, buffers, kind_of(plan), wide ? CB_F64 : CB_F32, {0}};
  if (work.kind == narrow) work.accumulator = wide ? CB_F32 : CB_F16;
  const int inputs_seen = work.kind == keeps_b ? 1 : 0;
  const bool may_keep = work.kind == keeps || work.kind == keeps_late || work.kind == keeps_b;
  if (may_keep && recalls(problem, buffers, work.kind == keeps_late ? 60 : 0, inputs_seen))
    return CB_OK;
  for (uint64_t row = 0; row < problem->segments; row++) {
    work.row = cb_row_at(problem, buffers->row_offsets, row);
    if (problem->algo == CB_REDUCE)
      store(problem, buffers->out, row, result_of(&work, tree_of(&work, 0, work.row.length)));
    else
      scan_row(&work);
  }
  if (may_keep) remember(problem, buffers);
  char *b = (char *)buffers->inputs[1];
  if (work.kind == changes_b) b[7 * cb_dtype_size(problem->dtype)] ^= 1;
  if (work.kind == overruns_b) b[problem->n * cb_dtype_size(problem->dtype)] = 0;
  return CB_OK;
}

#define AS_STRATEGY(kind)                                                                          \
  NAMED_STRATEGY(kind, EVERY_SHAPE, CB_BIT(CB_BF16 + 1) - 1, CB_BIT(CB_PLUGIN_OP) - CB_BIT(CB_DOT)),
static const cb_strategy strategies[] = {FOR_EACH_KIND(AS_STRATEGY)};

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, sizeof strategies / sizeof *strategies,
                                    strategies};
