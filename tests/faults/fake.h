/* A CUDA runtime that runs on the host, in simulated time, and fails when told to.
 *   FAKE_FAIL=N    the Nth call fails, and names itself on standard error
 *   FAKE_CODE=C    with this error (999 unless given); 700 is sticky
 *   FAKE_SMS=N     the GPU has N SMs (2 unless given)
 *   FAKE_SCENE=S   a state of the machine: see the uses of in_scene */
#pragma once

#include "harness/harness.h"
#include "strategy.h"

#include <cuda_runtime_api.h>

typedef void KernelBody(const cb_problem *problem, const cb_buffers *buffers);

typedef struct {
  KernelBody *body; /* may be NULL */
  double us;
  cb_problem problem;
  cb_buffers buffers;
  bool cooperative; /* it waits until it has every SM */
  bool is_memset;
} FakeKernel;

typedef struct {
  cudaError_t sticky;
  cudaError_t capture_error; /* what the capture under way will end with */
  bool capturing, stuck;
  const void *pinned; /* an input whose lines persist in L2 */
  bool has_window;    /* the stream makes every kernel's input persist */
  size_t set_aside;
  int current_sms; /* of the current green context, or 0 */
  Gate *gate;      /* the last that was launched */
  Neighbour *neighbour;
  int held_sms;
  double hold_us;
  bool has_waited; /* for the neighbour, since the stream was last seen to be idle */
  long calls;
  double now_us;
  double busy_until_s; /* by the host's clock, which alone can make a timeout pass */
} FakeState;

enum { SM_THREADS = 1536 };

extern FakeState fake;

bool in_scene(const char *name);
bool fake_is_throttled(void);
int fake_sm_count(void);

/* Counts a call, and returns the error that it must fail with, if any. */
cudaError_t fake_call(const char *name);

#define MAY_FAIL()                                                                                 \
  do {                                                                                             \
    const cudaError_t injected = fake_call(__func__);                                              \
    if (injected != cudaSuccess) return injected;                                                  \
  } while (0)

/* Runs the kernel now, or records it if its stream is being captured. */
cudaError_t fake_launch(FakeKernel kernel);

/* A KernelBody that gives the right answer. */
void solve(const cb_problem *problem, const cb_buffers *buffers);
