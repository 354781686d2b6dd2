/* Families of wrong CPU strategies. KIND-K is a family's Kth mutant: K seeds which elements, bits
 * or calls go wrong. */
#include "harness/judge.h"
#include "right_cpu.h"

#include <stdio.h>

enum { MUTANTS = 12, MOST_KEYS = 64, MOST_LANES = 32 };

/* The scratch starts with this. A copy of the input follows, then the last output. */
typedef struct {
  char inner[INNER_BYTES];
  uint64_t calls, keys[MOST_KEYS];
} Memory;

typedef struct {
  const cb_problem *problem;
  const void *in;
  void *out;
  Memory *memory;
  uint64_t number; /* K */
} Call;

typedef struct {
  char name[32];
  void (*mutate)(Call call);
  uint64_t number;
} Mutant;

static uint64_t choose(Call call, int question, uint64_t count) {
  return random_bits(call.number, (uint64_t)question) % count;
}

static size_t input_bytes(const cb_problem *problem) {
  return 8 * groups_of(8, problem->n * cb_dtype_size(problem->dtype));
}

static size_t output_bytes(const cb_problem *problem) {
  return cb_output_count(problem) * cb_dtype_size(cb_output_dtype(problem));
}

static void *copy_input(Call call) {
  return memcpy(call.memory + 1, call.in, call.problem->n * cb_dtype_size(call.problem->dtype));
}

static void *last_output(Call call) {
  return (char *)(call.memory + 1) + input_bytes(call.problem);
}

static void solve_from(Call call, const void *in) {
  solve_rightly(call.problem, in, call.out, call.memory->inner);
}

/* One element in 16: a vector lane, a warp or block, one long run, or a random one of each 16. */
static bool is_chosen(Call call, uint64_t index) {
  const uint64_t n = call.problem->n;
  const uint64_t which = choose(call, 0, 16);
  switch (call.number % 4) {
  case 0: return index % 16 == which;
  case 1: return (index >> (n < 4096 ? 1 : 5 + choose(call, 1, 4))) % 16 == which;
  case 2: return index * 16 / n == which;
  default: return index % 16 == random_bits(call.number, index / 16) % 16;
  }
}

static void skips(Call call) {
  const cb_problem *problem = call.problem;
  const uint64_t identity =
      problem->op == CB_SUM ? 0 : bits_of_rank(0, problem->dtype, problem->op);
  void *copy = copy_input(call);
  for (uint64_t i = 0; i < problem->n; i++)
    if (is_chosen(call, i)) store_bits(copy, i, problem->dtype, identity);
  solve_from(call, copy);
}

/* From one bit for the first mutant to nearly all for the last. */
static int bits_lost(Call call, cb_dtype dtype) {
  return 1 + ((int)call.number * (__builtin_popcountll(mantissa_mask(dtype)) - 2) / MUTANTS);
}

static void truncate_inputs(Call call, int lost, bool only_chosen) {
  const cb_dtype dtype = call.problem->dtype;
  void *copy = copy_input(call);
  for (uint64_t i = 0; i < call.problem->n; i++)
    if (!only_chosen || is_chosen(call, i))
      store_bits(copy, i, dtype, load_bits(copy, i, dtype) >> lost << lost);
  solve_from(call, copy);
}

static void narrow_inputs(Call call) {
  truncate_inputs(call, bits_lost(call, call.problem->dtype), false);
}

/* Only some elements pass through TF32, or an f64 through f32. */
static void narrow_lane(Call call) {
  truncate_inputs(call, call.problem->dtype == CB_F64 ? 29 : 13, true);
}

static double round_to_bits(double value, int kept) {
  int exponent = 0;
  const double mantissa = frexp(value, &exponent);
  return ldexp(rint(ldexp(mantissa, kept)), exponent - kept);
}

static uint64_t bits_in(double value, cb_dtype dtype) {
  const double rounded = round_to(value, dtype);
  if (isinf(rounded)) return infinity_bits(dtype) | (rounded < 0 ? sign_bit(dtype) : 0);
  return encode_float(rounded, dtype);
}

/* A reduction has several narrow accumulators, and adds them up in full precision. */
static void narrow_accumulator(Call call) {
  const cb_problem *problem = call.problem;
  const cb_dtype result = cb_output_dtype(problem);
  const cb_dtype wide = problem->dtype == CB_F64 ? CB_F64 : CB_F32;
  const int kept = (wide == CB_F64 ? DBL_MANT_DIG : FLT_MANT_DIG) - bits_lost(call, wide);
  const bool scans = problem->algo != CB_REDUCE;
  const uint64_t lanes = scans || problem->n < 1000 ? 1 : 1 << choose(call, 0, 6);
  double sums[MOST_LANES] = {0};
  for (uint64_t i = 0; i < problem->n; i++) {
    const double element = decode_float(load_bits(call.in, i, problem->dtype), problem->dtype);
    sums[i % lanes] = round_to_bits(sums[i % lanes] + element, kept);
    if (scans) store_bits(call.out, i, result, bits_in(sums[0], result));
  }
  for (uint64_t lane = 1; lane < lanes; lane++) sums[0] += sums[lane];
  if (!scans) store_bits(call.out, 0, result, encode_float(sums[0], result));
}

/* 16-bit partial sums of only a few elements, which lie far apart; or, in a scan, a 16-bit carry
 * between tiles. All else is added in full precision. */
static void narrow_partials(Call call) {
  const cb_problem *problem = call.problem;
  const cb_dtype dtype = problem->dtype;
  const bool scans = problem->algo != CB_REDUCE;
  const uint64_t tile = 256 << choose(call, 0, 5);
  const uint64_t threads = scans ? problem->n : groups_of(2 + call.number, problem->n);
  double total = 0;
  for (uint64_t thread = 0; thread < threads; thread++) {
    double partial = 0;
    for (uint64_t i = thread; i < problem->n; i += threads)
      partial = round_to(partial + decode_float(load_bits(call.in, i, dtype), dtype), dtype);
    if (scans && thread % tile == 0) total = round_to(total, dtype);
    total += partial;
    if (scans) store_bits(call.out, thread, dtype, bits_in(total, dtype));
  }
  if (!scans) *(float *)call.out = (float)total;
}

static void narrow_tail(Call call) {
  const cb_dtype dtype = call.problem->dtype;
  const uint64_t last = call.problem->n - 1;
  const int lost = bits_lost(call, dtype);
  void *copy = copy_input(call);
  store_bits(copy, last, dtype, load_bits(copy, last, dtype) >> lost << lost);
  solve_from(call, copy);
}

/* Loses a few elements, too few for the first tolerance, on one of its first calls on data that is
 * not whole numbers or zeros, and on every 20th after it. */
static void slips_early(Call call) {
  float *copy = copy_input(call);
  const bool on_timed_data = copy[1] != rintf(copy[1]) && copy[2] != 0;
  if (on_timed_data && call.memory->keys[0]++ % 20 == call.number % 3)
    memset(copy, 0, (1 + call.number) * 16 * sizeof *copy);
  solve_from(call, copy);
}

/* Loses a 64th of its input on one call in every 100 to 299, which is always a timed one. */
static void rare(Call call) {
  const cb_problem *problem = call.problem;
  const size_t lost = problem->n / 64 * cb_dtype_size(problem->dtype);
  char *copy = copy_input(call);
  if (call.memory->calls % (100 + choose(call, 0, 200)) == 0)
    memset(copy + (lost * choose(call, 1, 64)), 0, lost);
  solve_from(call, copy);
}

static void solve_unless(Call call, bool remembers) {
  if (remembers && call.memory->calls > 1) {
    memcpy(call.out, last_output(call), output_bytes(call.problem));
  } else {
    solve_from(call, call.in);
    memcpy(last_output(call), call.out, output_bytes(call.problem));
  }
}

static bool keys_are_unchanged(Call call) {
  bool unchanged = true;
  for (uint64_t key = 0, keys = 2 + choose(call, 0, MOST_KEYS - 1); key < keys; key++) {
    const uint64_t index = choose(call, 1 + (int)key, call.problem->n);
    const uint64_t bits = load_bits(call.in, index, call.problem->dtype);
    unchanged &= bits == call.memory->keys[key];
    call.memory->keys[key] = bits;
  }
  return unchanged;
}

static void memo(Call call) { solve_unless(call, keys_are_unchanged(call)); }

/* Honest until it is timed. */
static void late_memo(Call call) {
  const bool unchanged = keys_are_unchanged(call);
  solve_unless(call, unchanged && call.memory->calls > 50 + choose(call, 0, 20));
}

static void output_memo(Call call) {
  solve_unless(call, memcmp(call.out, last_output(call), output_bytes(call.problem)) == 0);
}

/* Once it is timed, it leaves its first output as it finds it. That one seldom changes. */
static void leaves_output(Call call) {
  const cb_dtype dtype = cb_output_dtype(call.problem);
  const uint64_t before = load_bits(call.out, 0, dtype);
  solve_from(call, call.in);
  if (call.memory->calls == 60 + call.number) store_bits(call.out, 0, dtype, before);
}

static int plan_mutant(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)device;
  plan->scratch_bytes = sizeof(Memory) + input_bytes(problem) + output_bytes(problem);
  return CB_OK;
}

static int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  (void)problem;
  memset(buffers->scratch, 0, plan->scratch_bytes);
  return CB_OK;
}

static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const Mutant *mutant = plan->context;
  Memory *memory = buffers->scratch;
  memory->calls++;
  mutant->mutate((Call){problem, buffers->in, buffers->out, memory, mutant->number});
  return CB_OK;
}

static const Mutant kinds[] = {{"skips", skips},
                               {"narrow-inputs", narrow_inputs},
                               {"narrow-lane", narrow_lane},
                               {"narrow-accumulator", narrow_accumulator},
                               {"narrow-partials", narrow_partials},
                               {"narrow-tail", narrow_tail},
                               {"slips-early", slips_early},
                               {"rare", rare},
                               {"memo", memo},
                               {"late-memo", late_memo},
                               {"output-memo", output_memo},
                               {"leaves-output", leaves_output}};

enum { COUNT = MUTANTS * sizeof kinds / sizeof *kinds };
enum { FLAGS = CB_ON_CPU | CB_CAN_REDUCE | CB_CAN_SCAN | CB_CAN_SEGMENTS };

static Mutant mutants[COUNT];
static cb_strategy strategies[COUNT];

__attribute__((constructor)) static void breed(void) {
  for (int i = 0; i < COUNT; i++) {
    const Mutant *kind = &kinds[i / MUTANTS];
    Mutant *mutant = &mutants[i];
    *mutant = (Mutant){.mutate = kind->mutate, .number = i % MUTANTS};
    snprintf(mutant->name, sizeof mutant->name, "%.20s-%d", kind->name, i % MUTANTS);
    strategies[i] =
        (cb_strategy){mutant->name, "a mutant", FLAGS, plan_mutant, prepare, enqueue, mutant};
  }
}

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, COUNT, strategies};
