/* An operator of a plugin's own, which the variable OPERATOR chooses, with a right strategy for it
 * and the mistakes that one could make. */
#include "named_cpu.h"

#include <stdio.h>

// clang-format off
#define FOR_EACH_KIND(DO) \
  DO(tree) DO(chain) DO(skips_one) DO(skips_last) DO(skips_a_lane) DO(swaps) DO(narrow) \
  DO(narrow_inputs) DO(keeps) DO(keeps_late)
// clang-format on
enum { FOR_EACH_KIND(AS_ENUM) };

enum { SQUARES, PRODUCT, MAX_ABS, SHIFTED_SQUARES, AFFINE, DISTANCE, OPERATOR_COUNT };
static const char *const operators[] = {"squares",         "product", "max-abs",
                                        "shifted-squares", "affine",  "distance"};
static int chosen;

/* Each operator is a pair of numbers of type T, which ROUND rounds. Only `affine` uses `factor`. */
// NOLINTBEGIN(bugprone-macro-parentheses): two of the arguments name types.
#define DEFINE_ARITHMETIC(T, State, ROUND)                                                         \
  typedef struct {                                                                                 \
    T factor, value;                                                                               \
  } State;                                                                                         \
  static State State##_of(T a, T b, T size) {                                                      \
    const T terms[] = {a * a, a, size, (a - (T)1.1) * (a - (T)1.1), b, (a - b) * (a - b)};         \
    return (State){a, ROUND(terms[chosen])};                                                       \
  }                                                                                                \
  static State State##_join(State left, State right) {                                             \
    T value = left.value + right.value;                                                            \
    if (chosen == PRODUCT) value = left.value * right.value;                                       \
    if (chosen == MAX_ABS) value = left.value > right.value ? left.value : right.value;            \
    if (chosen == AFFINE) value = (left.value * right.factor) + right.value;                       \
    return (State){chosen == AFFINE ? ROUND(left.factor * right.factor) : 1, ROUND(value)};        \
  }
// NOLINTEND(bugprone-macro-parentheses)

static cb_dtype accumulator;
#define ROUNDED(value) round_to(value, accumulator)
#define EXACT(value) (value)
DEFINE_ARITHMETIC(long double, Precise, EXACT)
DEFINE_ARITHMETIC(double, Real, ROUNDED)
DEFINE_ARITHMETIC(uint64_t, Whole, EXACT)

static bool takes_integers;

static uint64_t size_of(uint64_t whole) { return (int64_t)whole < 0 ? -whole : whole; }

static void reference(const cb_value *a, const cb_value *b, uint64_t length, cb_value *answers) {
  Precise real = {1, chosen == PRODUCT};
  Whole whole = {1, chosen == PRODUCT};
  for (uint64_t i = 0; i <= length; i++) {
    answers[i] = takes_integers ? (cb_value){.whole = whole.value} : (cb_value){(double)real.value};
    if (i == length) break;
    const cb_value second = b ? b[i] : a[i];
    if (takes_integers)
      whole = Whole_join(whole, Whole_of(a[i].whole, second.whole, size_of(a[i].whole)));
    else
      real = Precise_join(real, Precise_of(a[i].real, second.real, fabs(a[i].real)));
  }
}

typedef struct {
  Real real;
  Whole whole;
} State;

typedef struct {
  const cb_problem *problem;
  const cb_buffers *buffers;
  int kind;
  cb_row row;
} Work;

static State identity(void) { return (State){{1, chosen == PRODUCT}, {1, chosen == PRODUCT}}; }

static State join_states(State left, State right) {
  if (takes_integers) return (State){.whole = Whole_join(left.whole, right.whole)};
  return (State){.real = Real_join(left.real, right.real)};
}

static State state_at(const Work *work, uint64_t i) {
  const cb_problem *problem = work->problem;
  const cb_dtype dtype = problem->dtype;
  const uint64_t index = work->row.first + (i * work->row.step);
  if ((work->kind == skips_one && index == problem->n / 3) ||
      (work->kind == skips_last && index == problem->n - 1) ||
      (work->kind == skips_a_lane && index % 16 == 5))
    return identity();
  const uint64_t a = widen(load_bits(work->buffers->in, index, dtype), dtype);
  const void *last_input = work->buffers->inputs[cb_operand_count(problem) - 1];
  const uint64_t b = widen(load_bits(last_input, index, dtype), dtype);
  if (takes_integers) return (State){.whole = Whole_of(a, b, size_of(a))};
  double real = double_from_bits(a);
  if (work->kind == narrow_inputs) real = round_to(real, dtype == CB_F64 ? CB_F32 : CB_F16);
  return (State){.real = Real_of(real, double_from_bits(b), fabs(real))};
}

static State reduce(const Work *work, uint64_t first, uint64_t end) {
  const uint64_t middle = first + ((end - first) / 2);
  if (end - first > 16 && work->kind != chain) {
    const State left = reduce(work, first, middle), right = reduce(work, middle, end);
    return work->kind == swaps ? join_states(right, left) : join_states(left, right);
  }
  State state = identity();
  for (uint64_t i = first; i < end; i++) state = join_states(state, state_at(work, i));
  return state;
}

static void store_state(const Work *work, uint64_t index, State state) {
  if (takes_integers)
    store_bits(work->buffers->out, index, cb_output_dtype(work->problem), state.whole.value);
  else
    store(work->problem, work->buffers->out, index, state.real.value);
}

static void scan(const Work *work) {
  enum { TILE = 256 };
  const bool inclusive = work->problem->algo == CB_INCLUSIVE_SCAN;
  State carry = identity(), state = carry;
  for (uint64_t i = 0; i < work->row.length; i++) {
    if (i > 0 && i % TILE == 0 && work->kind != chain)
      state = carry = join_states(carry, reduce(work, i - TILE, i));
    const State after = join_states(state, state_at(work, i));
    store_state(work, work->row.first + (i * work->row.step), inclusive ? after : state);
    state = after;
  }
}

static int plan_call(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)problem, (void)device, (void)plan;
  return CB_OK;
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  Work work = {problem, buffers, kind_of(plan), {0}};
  const bool wide = problem->dtype == CB_F64;
  accumulator = work.kind == narrow ? (wide ? CB_F32 : CB_F16) : (wide ? CB_F64 : CB_F32);
  const bool may_keep = work.kind == keeps || work.kind == keeps_late;
  if (may_keep && recalls(problem, buffers, work.kind == keeps_late ? 330 : 0, 0)) return CB_OK;
  for (uint64_t row = 0; row < problem->segments; row++) {
    work.row = cb_row_at(problem, buffers->row_offsets, row);
    if (problem->algo == CB_REDUCE)
      store_state(&work, row, reduce(&work, 0, work.row.length));
    else
      scan(&work);
  }
  if (may_keep) remember(problem, buffers);
  return CB_OK;
}

#define AS_STRATEGY(kind) NAMED_STRATEGY(kind, EVERY_SHAPE, 0, CB_BIT(CB_PLUGIN_OP)),
static const cb_strategy strategies[] = {FOR_EACH_KIND(AS_STRATEGY)};

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, sizeof strategies / sizeof *strategies,
                                    strategies};

/* On a GPU, each of these shows that it was asked by declining. */
static int decline(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)problem, (void)device;
  snprintf(plan->note, sizeof plan->note, "declined by %s", (const char *)plan->context);
  return CB_SKIP;
}

#define STAND_IN(name)                                                                             \
  {name, "a test", EVERY_SHAPE, decline, NULL, enqueue, name, .ops = CB_BIT(CB_PLUGIN_OP)}
static const cb_strategy stand_ins[] = {STAND_IN("own-auto"), STAND_IN("own-cub")};

/* strategy.h declares the symbol const, and these tests fill it in as the plugin loads. */
cb_operator own_operator __asm__("coopbench_operator");

/* OPERATOR is a name, and then " integers" or a tolerance. */
__attribute__((constructor)) static void choose_operator(void) {
  const char *choice = getenv("OPERATOR");
  if (!choice) choice = operators[0];
  while (chosen + 1 < OPERATOR_COUNT && strstr(choice, operators[chosen]) != choice) chosen++;
  const uint64_t floats = CB_BIT(CB_BF16 + 1) - 1;
  takes_integers = strstr(choice, "integers");
  own_operator = (cb_operator){CB_INTERFACE_VERSION,
                               "own",
                               CB_CAN_REDUCE | CB_CAN_SCAN,
                               takes_integers ? CB_BIT(CB_BOOL) - 1 - floats : floats,
                               chosen >= AFFINE ? 2 : 1,
                               reference,
                               &stand_ins[0],
                               &stand_ins[1],
                               .tolerance = strtod(choice + strlen(operators[chosen]), NULL)};
}
