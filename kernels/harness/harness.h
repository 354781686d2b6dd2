/* The GPU kernels that check and time strategies. Each function queues one on `stream`, and
 * returns a cudaError_t. */
#pragma once

#include "harness/task.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { NEIGHBOUR_STAY, NEIGHBOUR_COUNT_DOWN, NEIGHBOUR_LEAVE };
enum { MAX_HELD_SMS = 1024 };

/* These three live in pinned host memory. */
typedef struct {
  volatile int open;    /* set by the host */
  volatile int expired; /* set by a gate that gave up waiting */
} Gate;

typedef struct {
  volatile int order;               /* set by the host */
  volatile int holds[MAX_HELD_SMS]; /* set by each block for as long as it has its SM */
} Neighbour;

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

/* Fills `sms` whole SMs. It stays until it is told to leave, for at most `patience_ns` until it is
 * told to count down, and then for at most `hold_ns`. */
int harness_occupy(Neighbour *neighbour, int sms, uint64_t patience_ns, uint64_t hold_ns,
                   void *stream);

int harness_read_clock(ClockReading *reading, void *stream);

int harness_launch_empty(void *stream);

#ifdef __cplusplus
}
#endif
