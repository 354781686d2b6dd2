/* A right CPU strategy with one deliberate fault after another. */
#include "right_cpu.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The scratch starts with this, and the right strategy's own follows. */
typedef struct {
  uint64_t calls, answer, never_prepared;
} Memory;

enum { MEMORY_BYTES = 256 };

typedef struct {
  cb_problem problem;
  const char *in;
  char *out;
  Memory *memory;
  size_t in_size, out_size, out_bytes;
} Call;

static void solve(Call call) {
  solve_rightly(&call.problem, call.in, call.out, (char *)call.memory + MEMORY_BYTES);
}

static void dropped_tail(Call call) {
  call.problem.n--;
  solve(call);
}

static void dropped_head(Call call) {
  call.in += call.in_size;
  dropped_tail(call);
}

static void reads_past(Call call) {
  call.problem.n++;
  solve(call);
}

static void swapped_scan(Call call) {
  call.problem.algo =
      call.problem.algo == CB_INCLUSIVE_SCAN ? CB_EXCLUSIVE_SCAN : CB_INCLUSIVE_SCAN;
  solve(call);
}

static void ignores_rows(Call call) {
  call.problem.segments = 1;
  solve(call);
}

static void ignores_weights(Call call) {
  solve(call);
  for (uint32_t step = 1; step < call.problem.steps; step++)
    memcpy(call.out + (step * call.out_size), call.out, call.out_size);
}

static void lost_carry(Call call) {
  solve(call);
  call.in += 512 * call.in_size;
  call.out += 512 * call.out_size;
  call.problem.n -= 512;
  solve(call);
}

static void runs_ahead(Call call) {
  solve(call);
  const char *last = call.out + call.out_bytes - call.out_size;
  memcpy(call.out + (126 * call.out_size), last, call.out_size);
}

static void copies(Call call) { memcpy(call.out, call.in, call.out_bytes); }

static void unwritten(Call call) { (void)call; }

static void gives_nan(Call call) {
  solve(call);
  memset(call.out + call.out_bytes - call.out_size, 0xFF, call.out_size);
}

static void overrun(Call call) {
  solve(call);
  memset(call.out + call.out_bytes, 0, call.out_size);
}

static void underrun(Call call) {
  solve(call);
  memset(call.out - call.out_size, 0, call.out_size);
}

static void scratch_overrun(Call call) {
  solve(call);
  ((char *)call.memory)[MEMORY_BYTES + INNER_BYTES] = 0;
}

static void changes_input(Call call) {
  solve(call);
  ((char *)call.in)[7 * call.in_size] ^= 1;
}

static void cached(Call call) {
  if (call.memory->calls == 1) {
    solve(call);
    memcpy(&call.memory->answer, call.out, call.out_size);
  }
  memcpy(call.out, &call.memory->answer, call.out_size);
}

/* Stops computing once timing is under way, and repeats its last answer. */
static void tires(Call call) {
  if (call.memory->calls <= 42) {
    solve(call);
    memcpy(&call.memory->answer, call.out, call.out_size);
  }
  memcpy(call.out, &call.memory->answer, call.out_size);
}

static void slips_once(Call call) {
  if (call.memory->calls != 80) solve(call);
}

static void damages_once(Call call) {
  solve(call);
  if (call.memory->calls == 50) changes_input(call);
}

static void trusts_scratch(Call call) {
  if (call.memory->never_prepared == 0) solve(call);
}

/* The faults below are for f32 reductions. */
static float *answer_of(Call call) {
  solve(call);
  return (float *)call.out;
}

/* Like atomics, it varies only where the sum has to be rounded. */
static void drifts(Call call) {
  float *answer = answer_of(call);
  const float *in = (const float *)call.in;
  const bool is_rounded = in[0] != rintf(in[0]) && in[1] != 0;
  if (is_rounded && call.memory->calls % 2) *answer = nextafterf(*answer, 0);
}

static void trusts_output(Call call) {
  const float before = *(float *)call.out;
  *answer_of(call) += before;
}

static void never_resets(Call call) {
  float *total = (float *)&call.memory->answer;
  if (call.memory->calls == 1) *total = 0;
  float *answer = answer_of(call);
  *answer = *total += *answer;
}

static void flushes(Call call) {
  float *answer = answer_of(call);
  if (fabsf(*answer) < FLT_MIN) *answer = 0;
}

/* Right, for the max of bytes, but it does not move the bytes that its rate stands for. */
static void stops_early(Call call) {
  if (memchr(call.in, 0xFF, call.problem.n)) {
    memset(call.out, 0xFF, 1);
  } else {
    solve(call);
  }
}

static void imprecise(Call call) {
  float *answer = answer_of(call);
  *answer = rintf(*answer);
}

static void starts_from_zero(Call call) {
  float *answer = answer_of(call);
  *answer = fmaxf(*answer, 0);
}

static void starts_from_finite(Call call) {
  float *answer = answer_of(call);
  *answer = fmaxf(*answer, -FLT_MAX);
}

static void last_tie(Call call) {
  const float *in = (const float *)call.in;
  uint64_t best = 0;
  for (uint64_t i = 0; i < call.problem.n; i++)
    if (in[i] >= in[best]) best = i;
  memcpy(call.out, &best, sizeof best);
}

static void hangs(Call call) {
  (void)call;
  for (;;) pause();
}

static int plan_any(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)problem;
  (void)device;
  plan->scratch_bytes = MEMORY_BYTES + INNER_BYTES;
  return CB_OK;
}

static int plan_remarking(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  snprintf(plan->note, sizeof plan->note, "block %d, has_nan %d", problem->block, problem->has_nan);
  return plan_any(problem, device, plan);
}

static int plan_greedy(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  plan_any(problem, device, plan);
  plan->scratch_bytes = SIZE_MAX;
  return CB_OK;
}

static int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  (void)problem;
  (void)plan;
  ((Memory *)buffers->scratch)->calls = 0;
  return CB_OK;
}

static Call begin_call(const cb_problem *problem, const cb_buffers *buffers) {
  Memory *memory = buffers->scratch;
  memory->calls++;
  const size_t out_size = cb_dtype_size(cb_output_dtype(problem));
  return (Call){*problem,
                buffers->in,
                buffers->out,
                memory,
                cb_dtype_size(problem->dtype),
                out_size,
                out_size * cb_output_count(problem)};
}

#define FAULTS(X)                                                                                  \
  X(solve)                                                                                         \
  X(dropped_tail)                                                                                  \
  X(dropped_head)                                                                                  \
  X(reads_past)                                                                                    \
  X(swapped_scan)                                                                                  \
  X(ignores_rows)                                                                                  \
  X(ignores_weights)                                                                               \
  X(lost_carry)                                                                                    \
  X(copies)                                                                                        \
  X(unwritten)                                                                                     \
  X(runs_ahead)                                                                                    \
  X(gives_nan)                                                                                     \
  X(overrun)                                                                                       \
  X(underrun)                                                                                      \
  X(scratch_overrun)                                                                               \
  X(changes_input)                                                                                 \
  X(cached)                                                                                        \
  X(tires)                                                                                         \
  X(slips_once)                                                                                    \
  X(damages_once)                                                                                  \
  X(trusts_scratch)                                                                                \
  X(trusts_output)                                                                                 \
  X(never_resets)                                                                                  \
  X(flushes)                                                                                       \
  X(stops_early)                                                                                   \
  X(drifts) X(imprecise) X(starts_from_zero) X(starts_from_finite) X(last_tie) X(hangs)

#define DEFINE_HOOK(fault)                                                                         \
  static int enqueue_##fault(const cb_problem *problem, const cb_plan *plan,                       \
                             const cb_buffers *buffers) {                                          \
    (void)plan;                                                                                    \
    fault(begin_call(problem, buffers));                                                           \
    return CB_OK;                                                                                  \
  }
FAULTS(DEFINE_HOOK)

enum { FLAGS = CB_ON_CPU | CB_CAN_REDUCE | CB_CAN_SCAN | CB_CAN_SEGMENTS | CB_CAN_STEPS };

#define ENTRY(fault) {#fault, "a test", FLAGS, plan_any, prepare, enqueue_##fault},
static const cb_strategy strategies[] = {
    {"breaks_promise", "a test", FLAGS | CB_REPRODUCIBLE, plan_any, prepare, enqueue_drifts},
    {"remarks", "a test", FLAGS, plan_remarking, prepare, enqueue_solve},
    {"greedy", "a test", FLAGS, plan_greedy, prepare, enqueue_solve},
    FAULTS(ENTRY)};

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, sizeof strategies / sizeof *strategies,
                                    strategies};
