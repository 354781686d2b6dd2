/* The GPU kernels that check and time strategies. Each function queues one on `stream`, and
 * returns a cudaError_t. */
#pragma once

#include "harness/task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These two live in pinned host memory. */
typedef struct {
  volatile int open;    /* set by the host */
  volatile int expired; /* set by a gate that gave up waiting */
} Gate;

typedef struct {
  uint64_t cycles, nanoseconds;
  uint64_t tick_ns; /* the smallest step that the GPU's timer took */
} ClockReading;

int harness_run_task(const Task *task, int sm_count, void *stream);

/* Reads a buffer of zeros, which evicts everything else from L2 and leaves no line dirty. */
int harness_flush(void *zeros, size_t bytes, int sm_count, void *stream);

/* Gives any lines of a buffer that persist in L2 the normal priority again. */
int harness_unpin(const void *start, size_t bytes, int sm_count, void *stream);

/* Holds the stream until the gate opens or the deadline passes. */
int harness_hold(Gate *gate, uint64_t deadline_ns, void *stream);

int harness_read_clock(ClockReading *reading, void *stream);

#ifdef __cplusplus
}
#endif
