/* Stand-ins for the harness's kernels and for the GPU strategies, with fixed simulated times. */
#include "builtin.h"
#include "core/clock.h"
#include "fake.h"
#include "harness/harness.h"
#include "harness/host.h"
#include "workloads/workload.h"

#include <time.h>

enum { SCRATCH_BYTES = 1 << 12 };

static int flushes, clock_readings;

int __real_clock_gettime(clockid_t clock, struct timespec *now);

/* The first flush takes a second, so that warming up makes the same few calls in every run. */
int __wrap_clock_gettime(clockid_t clock, struct timespec *now) {
  const int result = __real_clock_gettime(clock, now);
  if (clock == CLOCK_MONOTONIC && flushes > 0) now->tv_sec++;
  return result;
}

static void keep_busy(double seconds) {
  fake.busy_until_s = fmax(fake.busy_until_s, now_s()) + seconds;
}

int harness_run_task(const Task *task, int sm_count, void *stream) {
  (void)sm_count;
  (void)stream;
  MAY_FAIL();
  if (in_scene("slow-checks") && task->kind == TASK_GENERATE) keep_busy(0.1);
  run_task_on_host(task);
  return cudaSuccess;
}

int harness_flush(void *zeros, size_t bytes, int sm_count, void *stream) {
  (void)zeros;
  (void)bytes;
  (void)sm_count;
  (void)stream;
  flushes++;
  return fake_call(__func__);
}

int harness_unpin(const void *start, size_t bytes, int sm_count, void *stream) {
  (void)sm_count;
  (void)stream;
  if ((uintptr_t)fake.pinned - (uintptr_t)start < bytes) fake.pinned = NULL;
  return fake_call(__func__);
}

int harness_hold(Gate *gate, uint64_t deadline_ns, void *stream) {
  (void)deadline_ns;
  (void)stream;
  fake.gate = gate;
  if (in_scene("other-gpu")) return cudaErrorNoKernelImageForDevice;
  if (in_scene("blocking") && !gate->open) gate->expired = 1;
  return fake_call(__func__);
}

int harness_occupy(Neighbour *neighbour, int sms, uint64_t patience_ns, uint64_t hold_ns,
                   void *stream) {
  (void)patience_ns;
  (void)stream;
  MAY_FAIL();
  if (in_scene("blocking")) return cudaSuccess; /* it has come and gone */
  for (int i = 0; i < sms; i++) neighbour->holds[i] = 1;
  fake.neighbour = neighbour;
  fake.held_sms = sms;
  fake.hold_us = 1e-3 * (double)hold_ns;
  return cudaSuccess;
}

int harness_launch_empty(void *stream) {
  return fake_launch((FakeKernel){.us = 1, .buffers.stream = stream});
}

bool fake_is_throttled(void) {
  return in_scene("locked") || (in_scene("throttled") && flushes > 4) ||
         (in_scene("dips") && flushes > 4 && flushes <= 12) ||
         (in_scene("clock-dips") && clock_readings > 10 && clock_readings <= 30) ||
         (in_scene("clock-drops") && clock_readings > 3);
}

int harness_read_clock(ClockReading *reading, void *stream) {
  (void)stream;
  clock_readings++;
  *reading = (ClockReading){
      .cycles = fake_is_throttled() ? 500 : 1000, .nanoseconds = 1000, .tick_ns = 32};
  return fake_call(__func__);
}

void solve(const cb_problem *problem, const cb_buffers *buffers) {
  const cb_strategy *right = cb_cpu_strategies[0];
  cb_problem one_thread = *problem; /* more might outgrow the scratch */
  one_thread.grid = 1;
  cb_plan plan = {0};
  right->plan(&one_thread, &(cb_device){.sm_count = 1}, &plan);
  if (right->prepare) right->prepare(problem, &plan, buffers);
  right->enqueue(problem, &plan, buffers);
}

static void fault(const cb_problem *problem, const cb_buffers *buffers) {
  (void)problem;
  (void)buffers;
  fake.sticky = cudaErrorIllegalAddress;
}

static void stall(const cb_problem *problem, const cb_buffers *buffers) {
  (void)problem;
  (void)buffers;
  fake.stuck = true;
}

/* Like a data race: no answer on the first call, and on every third after it. */
static void flicker(const cb_problem *problem, const cb_buffers *buffers) {
  static int calls;
  if (calls++ % 3 != 0) solve(problem, buffers);
}

static void stumble(const cb_problem *problem, const cb_buffers *buffers) {
  static int calls;
  if (calls++ > 0) solve(problem, buffers);
}

static void linger(const cb_problem *problem, const cb_buffers *buffers) {
  solve(problem, buffers);
  keep_busy(0.001);
}

static void pin(const cb_problem *problem, const cb_buffers *buffers) {
  solve(problem, buffers);
  fake.pinned = buffers->in;
}

static void pin_through_stream(const cb_problem *problem, const cb_buffers *buffers) {
  pin(problem, buffers);
  fake.has_window = true;
}

static void set_aside(const cb_problem *problem, const cb_buffers *buffers) {
  solve(problem, buffers);
  if (problem->n == 100) fake.set_aside = 1 << 15;
}

/* Like a delay in place of a barrier: no answer straight after a flush. */
static void hurry(const cb_problem *problem, const cb_buffers *buffers) {
  static int flushes_seen;
  if (flushes == flushes_seen) solve(problem, buffers);
  flushes_seen = flushes;
}

/* Like calls that overlap: a wrong answer unless the host waited for the call before. */
static void overlap(const cb_problem *problem, const cb_buffers *buffers) {
  static long last_call;
  solve(problem, buffers);
  if (fake.calls - last_call <= 2) *(char *)buffers->out ^= 1;
  last_call = fake.calls;
}

/* Like a barrier that counts on all blocks running at once: no answer beside a neighbour. */
static void crowd_out(const cb_problem *problem, const cb_buffers *buffers) {
  if (!fake.held_sms) solve(problem, buffers);
}

/* Reads the byte after the buffer that the scene names, and makes no use of it. */
static void peek(const cb_problem *problem, const cb_buffers *buffers) {
  const size_t size = cb_dtype_size(problem->dtype);
  const volatile char *end = (const char *)buffers->in + (problem->n * size);
  if (in_scene("output")) end = (char *)buffers->out + (cb_output_count(problem) * size);
  if (in_scene("scratch")) end = (char *)buffers->scratch + SCRATCH_BYTES;
  (void)*end;
  solve(problem, buffers);
}

static void change_last_byte(const cb_problem *problem, const cb_buffers *buffers) {
  solve(problem, buffers);
  ((char *)buffers->in)[(problem->n * cb_dtype_size(problem->dtype)) - 1] ^= 1;
}

/* Keeps to its rarer mode for the first calls. */
static double bimodal_us(void) {
  static int calls;
  calls++;
  return calls > 30 && calls % 4 != 0 ? 7.2 : 6.7;
}

/* Settles just when CUB, in the scene "cub-shifts", has as many slow samples as fast ones. */
static double late_us(void) {
  static int calls;
  calls++;
  return calls < 200 && calls % 2 ? 11 : 10;
}

static double cub_us(void) {
  static int calls;
  return in_scene("cub-shifts") && ++calls > 120 ? 22 : 20;
}

/* Times grow with large problems, so that they stay within the memory's peak. */
static double slowdown(const cb_problem *problem) {
  return (fake_is_throttled() ? 2 : 1) * fmax(1, cb_bytes_moved(problem) / 1e5);
}

/* Defines a hook that evaluates `result`, in which LAUNCH queues a kernel. */
#define HOOK(name, result)                                                                         \
  static int name(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {     \
    (void)plan;                                                                                    \
    return (int)(result);                                                                          \
  }
#define LAUNCH(body, us)                                                                           \
  fake_launch((FakeKernel){body, slowdown(problem) * (us), *problem, *buffers})

static cudaError_t launch_elsewhere(const cb_problem *problem, cb_buffers buffers) {
  buffers.stream = NULL;
  return fake_launch((FakeKernel){solve, 0, *problem, buffers});
}

static cudaError_t launch_many(const cb_problem *problem, const cb_buffers *buffers) {
  for (int i = 0; i < 300; i++) LAUNCH(NULL, 1);
  return LAUNCH(solve, 10);
}

HOOK(prepare_nothing, LAUNCH(NULL, 1))
HOOK(enqueue_fast, LAUNCH(solve, 10))
HOOK(enqueue_auto, LAUNCH(solve, in_scene("slow-auto") ? 20 : 10))
HOOK(enqueue_tunable, LAUNCH(solve, in_scene("likes-512") && problem->block == 512 ? 8 : 10))
HOOK(enqueue_cub, LAUNCH(in_scene("wrong-cub") ? NULL : solve, cub_us()))
HOOK(enqueue_slow_ceiling, LAUNCH(NULL, 9))
HOOK(enqueue_fast_ceiling, LAUNCH(NULL, 8))
HOOK(enqueue_faults, LAUNCH(fault, 1))
HOOK(enqueue_stalls, LAUNCH(stall, 1))
HOOK(enqueue_flickers, LAUNCH(flicker, 1))
HOOK(enqueue_stumbles, LAUNCH(stumble, 1))
HOOK(enqueue_peeks, LAUNCH(peek, 1))
HOOK(enqueue_changes, LAUNCH(change_last_byte, 1))
HOOK(enqueue_lingers, LAUNCH(linger, 10))
HOOK(enqueue_pins, LAUNCH(pin, 10))
HOOK(enqueue_windows, LAUNCH(pin_through_stream, 10))
HOOK(enqueue_sets_aside, LAUNCH(set_aside, 10))
HOOK(enqueue_hurries, LAUNCH(hurry, 10))
HOOK(enqueue_overlaps, LAUNCH(overlap, 10))
HOOK(enqueue_crowded_out, LAUNCH(crowd_out, 10))
HOOK(enqueue_cooperative,
     fake_launch((FakeKernel){solve, 10 * slowdown(problem), *problem, *buffers, true}))
HOOK(enqueue_too_fast, LAUNCH(solve, 1))
HOOK(enqueue_instant, LAUNCH(solve, 0.01))
HOOK(enqueue_bimodal, LAUNCH(solve, bimodal_us()))
HOOK(enqueue_late, LAUNCH(solve, late_us()))
HOOK(enqueue_elsewhere, launch_elsewhere(problem, *buffers))
HOOK(enqueue_many, launch_many(problem, buffers))
HOOK(enqueue_unjoined, (fake.capture_error = cudaErrorStreamCaptureUnjoined, LAUNCH(solve, 1)))
HOOK(enqueue_waits, (fake.capture_error = cudaErrorStreamCaptureInvalidated, LAUNCH(solve, 1)))

static int plan_any(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  plan->block = problem->block;
  plan->grid = device->sm_count;
  plan->scratch_bytes = SCRATCH_BYTES;
  return fake_call(__func__);
}

#define STRATEGY(name, enqueue)                                                                    \
  &(const cb_strategy){name,     "simulated",     CB_CAN_REDUCE | CB_CAN_SCAN,                     \
                       plan_any, prepare_nothing, enqueue}

static const cb_strategy tunable = {
    "tunable", "simulated",     CB_CAN_REDUCE | CB_CAN_SCAN | CB_CAN_SHAPE | CB_REPRODUCIBLE,
    plan_any,  prepare_nothing, enqueue_tunable};

/* As cub-atomic is in a build with an older CUB. */
static const cb_strategy absent = {"absent", "needs a newer CUB", 0,
                                   plan_any, prepare_nothing,     enqueue_fast};

const cb_strategy *const cb_gpu_strategies[] = {STRATEGY("grid-sync", enqueue_fast),
                                                &absent,
                                                STRATEGY("twin", enqueue_fast),
                                                STRATEGY("cub", enqueue_cub),
                                                STRATEGY("faults", enqueue_faults),
                                                STRATEGY("stalls", enqueue_stalls),
                                                STRATEGY("elsewhere", enqueue_elsewhere),
                                                STRATEGY("many", enqueue_many),
                                                STRATEGY("unjoined", enqueue_unjoined),
                                                STRATEGY("waits", enqueue_waits),
                                                STRATEGY("flickers", enqueue_flickers),
                                                STRATEGY("stumbles", enqueue_stumbles),
                                                STRATEGY("peeks", enqueue_peeks),
                                                STRATEGY("changes", enqueue_changes),
                                                STRATEGY("lingers", enqueue_lingers),
                                                STRATEGY("pins", enqueue_pins),
                                                STRATEGY("windows", enqueue_windows),
                                                STRATEGY("sets-aside", enqueue_sets_aside),
                                                STRATEGY("hurries", enqueue_hurries),
                                                STRATEGY("overlaps", enqueue_overlaps),
                                                STRATEGY("crowded-out", enqueue_crowded_out),
                                                STRATEGY("cooperative", enqueue_cooperative),
                                                STRATEGY("too-fast", enqueue_too_fast),
                                                STRATEGY("instant", enqueue_instant),
                                                STRATEGY("bimodal", enqueue_bimodal),
                                                STRATEGY("late", enqueue_late),
                                                STRATEGY("auto", enqueue_auto),
                                                &tunable,
                                                NULL};

const cb_strategy *const cb_gpu_ceilings[] = {STRATEGY("slow", enqueue_slow_ceiling),
                                              STRATEGY("fast", enqueue_fast_ceiling), NULL};

const int cb_cub_version = 300001;
