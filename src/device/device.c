/* The part of a device that is the same for both back ends. */
#include "device/device.h"
#include "core/clock.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double HOST_TICK_US = 0.02; /* about what reading the clock costs */

static const double SLOWDOWN_ALLOWED = 10;

static bool any_hung;

Status device_open(int index, Device **device, Error *error) {
  *device = NULL;
  TRY(index == DEVICE_CPU ? cpu_open(device, error) : gpu_open(index, device, error));
  DeviceInfo *info = &(*device)->info;
  info->index = index;
  info->origin.sm_count = info->limits.sm_count;
  info->origin.l2_bytes = info->limits.l2_bytes ? (double)info->limits.l2_bytes : NAN;
  snprintf(info->origin.version, sizeof info->origin.version, "%s", COOPBENCH_VERSION);
  if (gethostname(info->origin.host, sizeof info->origin.host - 1) != 0) info->origin.host[0] = 0;
  return STATUS_OK;
}

void device_release_arena(Device *device) {
  if (device->arena.start) device->ops->release(device->arena.start);
  device->arena = (Region){0};
}

void device_close(Device *device) {
  if (!device || device->hung) return;
  device_release_arena(device);
  device->ops->close(device);
}

Origin device_origin(const Device *device) {
  Origin origin = device->info.origin;
  const time_t now = time(NULL);
  struct tm utc;
  strftime(origin.timestamp, sizeof origin.timestamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
  return origin;
}

double device_tick_us(const Device *device, TimingMode timing) {
  return timing == TIMING_LATENCY || device->event_tick_us == 0 ? HOST_TICK_US
                                                                : device->event_tick_us;
}

Status device_check(Device *device, int code, const char *doing, Error *error) {
  return code == 0 ? STATUS_OK : device->ops->explain(device, code, doing, error);
}

/* Each call of a batch may take the timeout. But where calls are known to be far shorter, a hang
 * need not go unreported for that long. */
static double patience_s(const Device *device, Work work, int calls) {
  const double for_each = device->timeout_s * calls;
  if (work.longest_s == 0) return for_each;
  return fmin(for_each,
              device->timeout_s + LOADING_S + (SLOWDOWN_ALLOWED * calls * work.longest_s));
}

Status device_call(Device *device, Work work, int calls, double *us, Error *error) {
  const double patience = patience_s(device, work, calls);
  const bool only_queues = device->ops->wait != NULL;
  if (only_queues) device->queued_s += patience;
  watchdog_arm(patience + (only_queues ? LOADING_S : 0));
  const double start = now_s();
  int code = 0;
  for (int i = 0; i < calls && code == 0; i++) code = work.enqueue(work.context);
  if (us) *us = 1e6 * (now_s() - start);
  return device_check(device, watchdog_disarm(code), "the call failed", error);
}

Status device_wait(Device *device, Error *error) {
  return device->ops->wait ? device->ops->wait(device, false, error) : STATUS_OK;
}

Status device_drain(Device *device, Error *error) {
  return device->ops->wait ? device->ops->wait(device, true, error) : STATUS_OK;
}

Status device_confine(Device *device, int sms, char refusal[REASON_SIZE], Error *error) {
  if (device->ops->confine) return device->ops->confine(device, sms, refusal, error);
  if (sms) cb_refuse(refusal, "only a GPU takes --sms");
  return STATUS_OK;
}

Status device_warm(Device *device, Error *error) {
  return device->ops->warm ? device->ops->warm(device, error) : STATUS_OK;
}

Status device_unpin(Device *device, Error *error) {
  return device->ops->unpin ? device->ops->unpin(device, error) : STATUS_OK;
}

Status device_restore_cache(Device *device, Error *error) {
  return device->ops->restore_cache ? device->ops->restore_cache(device, error) : STATUS_OK;
}

Status device_sample(Device *device, Work work, SampleMethod method, Sample *sample, Error *error) {
  if (method.calls < 1) method.calls = 1;
  *sample = (Sample){.clock_mhz = NAN};
  if (method.flush) TRY(device->ops->flush(device, error));
  TRY(device->ops->sample(device, work, method, sample, error));
  sample->us /= method.calls;
  return STATUS_OK;
}

Status device_read(Device *device, void *to, const void *from, size_t bytes, Error *error) {
  TRY(device_wait(device, error)); /* the copy would wait too, but with no deadline */
  TRY(device->ops->copy(device, to, from, bytes, error));
  return device_wait(device, error);
}

Sharing device_sharing(Device *device) {
  return device->ops->sharing ? device->ops->sharing(device) : SHARING_NONE;
}

const char *describe_sharing(Sharing sharing) {
  static const char *const remarks[] = {
      "", "the GPU is a MIG instance", "the GPU is shared through MPS",
      "another process is using this GPU", "a desktop or other graphics process is using this GPU"};
  return remarks[sharing];
}

Status device_hang(Device *device, Error *error) {
  any_hung = device->hung = true;
  return fail(error, STATUS_DEVICE, "hung: no answer within the timeout of %g s (see --timeout)",
              device->timeout_s);
}

bool any_device_hung(void) { return any_hung; }
