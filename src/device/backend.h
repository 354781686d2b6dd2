/* What a race needs from a device. The CPU and CUDA back ends each fill in one DeviceOps. */
#ifndef COOPBENCH_DEVICE_BACKEND_H
#define COOPBENCH_DEVICE_BACKEND_H

#include "device/timing.h"
#include "harness/task.h"

typedef struct {
  char *start;
  size_t bytes;
} Span;

/* One call, captured as a graph. */
typedef struct {
  void *executable;    /* NULL if the call could not be captured */
  size_t launches;     /* the graph's nodes */
  const char *refusal; /* why it could not */
  bool escapes;        /* it left work on another stream */
} Graph;

/* `fill`, `copy`, `run_task` and `replay` may only queue their work. */
typedef struct {
  void (*close)(Device *device);
  /* Makes the device current on this thread. */
  Status (*enter)(Device *device, Error *error);
  Status (*free_memory)(Device *device, size_t *bytes, Error *error);
  /* A lack of memory gives NULL and is no failure. */
  Status (*allocate)(Device *device, size_t bytes, char **memory, Error *error);
  void (*release)(char *memory);
  Status (*fill)(Device *device, Span span, int byte, Error *error);
  Status (*copy)(Device *device, void *to, const void *from, size_t bytes, Error *error);
  Status (*run_task)(Device *device, const Task *task, Error *error);
  Status (*flush)(Device *device, Error *error);
  Status (*sample)(Device *device, Work work, SampleMethod method, Sample *sample, Error *error);
  Status (*explain)(Device *device, int code, const char *doing, Error *error);

  /* The rest are NULL on the CPU device. */
  Status (*wait)(Device *device, bool all_streams, Error *error);
  Status (*warm)(Device *device, Error *error);
  Status (*capture)(Device *device, Work work, Graph *graph, Error *error);
  int (*replay)(Device *device, const Graph *graph);
  void (*discard)(Graph *graph);
  /* Opens a profiler range, or closes it if `name` is NULL. */
  void (*mark)(const char *name);
  /* How the device is shared just now, or NULL if we have it to ourselves. */
  const char *(*sharing)(Device *device);
} DeviceOps;

/* A back end's own struct starts with this one. */
struct Device {
  const DeviceOps *ops;
  DeviceInfo info;
  void *stream;
  double timeout_s;
  double event_tick_us;          /* 0 if times come from the host's clock */
  double rated_mhz, settled_mhz; /* the SM clock as specified and once warm; 0 if not known */
  Span arena;                    /* the memory of races, kept from one to the next */
  Span in_use[2];                /* the present race's input and output */
  bool hung;                     /* work is still running, so nothing can be freed */
};

Status cpu_open(Device **device, Error *error);
Status gpu_open(int index, Device **device, Error *error);

/* Runs or queues the work `calls` times, under the watchdog. `us`, unless NULL, receives how long
 * that kept the host. */
Status device_call(Device *device, Work work, int calls, double *us, Error *error);

/* Like device_wait, for every stream. */
Status device_drain(Device *device, Error *error);

/* Waits for the stream, then copies from the device to the host. */
Status device_read(Device *device, void *to, const void *from, size_t bytes, Error *error);

/* Gives the device up as hung. */
Status device_hang(Device *device, Error *error);

#endif
