/* Running and timing work on an open device. */
#ifndef COOPBENCH_DEVICE_TIMING_H
#define COOPBENCH_DEVICE_TIMING_H

#include "device/device.h"

/* Queues one call on the device's stream, or runs it on the CPU. Returns 0 or a cudaError_t. */
typedef struct {
  int (*enqueue)(void *context);
  void *context;
} Work;

typedef struct {
  /* TIMING_GPU: events, behind a gate that hides the host. Queue at most 256 launches behind it.
   * TIMING_LATENCY: the host's clock. TIMING_BATCH: events, with no gate. */
  TimingMode timing;
  bool flush;   /* empty the L2 cache first */
  bool no_gate; /* for work with too many launches to wait behind a gate */
  int calls;    /* back-to-back calls in the sample; 0 means 1 */
} SampleMethod;

typedef struct {
  double us;        /* for one call */
  double clock_mhz; /* the SM clock around the sample; NAN on the CPU */
  bool gate_failed; /* the gate could not be used, so the time includes the host's launch cost */
} Sample;

/* The cudaStream_t for all work; NULL on the CPU device. */
void *device_stream(const Device *device);

/* Waiting for longer than this fails as a hang. The default is 60 s. */
void device_set_timeout(Device *device, double seconds);

/* Waits for the stream, and reports a failed launch, a fault or a hang. */
Status device_wait(Device *device, Error *error);

/* Brings the clocks up, unless the device has been busy just now. */
Status device_warm(Device *device, Error *error);

/* Times the work once. Run it once untimed first: a kernel cannot load behind the gate. */
Status device_sample(Device *device, Work work, SampleMethod method, Sample *sample, Error *error);

/* The timer's resolution in microseconds. */
double device_tick_us(const Device *device, TimingMode timing);

/* STATUS_OK for 0. Otherwise the message is "DOING: what went wrong", with any known remedy. */
Status device_check(Device *device, int code, const char *doing, Error *error);

/* The device's origin, stamped with the present time. Its seed and label are left empty. */
Origin device_origin(const Device *device);

#endif
