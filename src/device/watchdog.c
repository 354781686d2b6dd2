/* A deadline for calls that cannot be given one: a CPU strategy, or a CUDA call that blocks. Work
 * that is given up never gets past watchdog_disarm. */
#include "core/buffer.h"
#include "core/clock.h"
#include "device/device.h"
#include "device/function.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATROL_NS = 20000000, NS_PER_S = 1000000000 };

typedef struct {
  Device *device;
  Status (*work)(void *context);
  void *context;
  Error *error;
  Status status;
  pthread_mutex_t lock;
  double deadline;
  locale_t locale; /* of the thread that waits */
  bool abandoned;
} Watch;

static _Thread_local Watch *this_watch;

static void *run_watched(void *untyped) {
  Watch *watch = this_watch = untyped;
  watch->status = watch->device->ops->enter(watch->device, watch->error);
  if (watch->status == STATUS_OK) watch->status = watch->work(watch->context);
  return NULL;
}

static void *start_thread(void *watch) {
  uselocale(((Watch *)watch)->locale);
  if (!function_hooks) return run_watched(watch);
  function_hooks->host(run_watched, watch);
  return NULL;
}

static void set_deadline(double deadline) {
  if (!this_watch) return;
  pthread_mutex_lock(&this_watch->lock);
  const bool abandoned = this_watch->abandoned;
  this_watch->deadline = deadline;
  pthread_mutex_unlock(&this_watch->lock);
  if (!abandoned) return;
  for (;;) pause();
}

void watchdog_arm(double seconds) { set_deadline(now_s() + seconds); }

int watchdog_disarm(int result) {
  set_deadline(INFINITY);
  return result;
}

static bool joined_soon(pthread_t thread) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += PATROL_NS;
  until.tv_sec += until.tv_nsec / NS_PER_S;
  until.tv_nsec %= NS_PER_S;
  return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

/* A gap between patrols means that the process was stopped, which is not the work's fault. */
static bool abandon_if_late(Watch *watch, double gap) {
  pthread_mutex_lock(&watch->lock);
  if (gap > 1) watch->deadline += gap;
  const bool late = now_s() > watch->deadline;
  watch->abandoned = late;
  pthread_mutex_unlock(&watch->lock);
  return late;
}

Status device_supervise(Device *device, double timeout_s, Status (*work)(void *context),
                        void *context, Error *error) {
  device->timeout_s = timeout_s;
  Watch *watch = allocate(1, sizeof *watch);
  *watch = (Watch){device,
                   work,
                   context,
                   error,
                   STATUS_INTERRUPTED,
                   PTHREAD_MUTEX_INITIALIZER,
                   INFINITY,
                   uselocale((locale_t)0)};
  pthread_t thread;
  const bool started = pthread_create(&thread, NULL, start_thread, watch) == 0;
  double patrolled = now_s();
  while (started && !joined_soon(thread)) {
    if (abandon_if_late(watch, now_s() - patrolled)) return device_hang(device, error);
    patrolled = now_s();
  }
  const Status status =
      started ? watch->status : fail(error, STATUS_DEVICE, "cannot start a thread");
  free(watch);
  return status;
}
