#include "device/watchdog.h"

#include "base/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATROL_NS = 20000000, NS_PER_S = 1000000000 };

typedef struct {
  void (*job)(void *context);
  void *context;
  pthread_mutex_t lock;
  double deadline;
  bool abandoned;
} Watch;

static _Thread_local Watch *this_watch;

static void *run_job(void *watch) {
  this_watch = watch;
  this_watch->job(this_watch->context);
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
void watchdog_disarm(void) { set_deadline(INFINITY); }

static bool joined_soon(pthread_t thread) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += PATROL_NS;
  until.tv_sec += until.tv_nsec / NS_PER_S;
  until.tv_nsec %= NS_PER_S;
  return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

/* A gap between patrols means that the process was stopped, which is not the job's fault. */
static bool abandon_if_late(Watch *watch, double gap) {
  pthread_mutex_lock(&watch->lock);
  if (gap > 1) watch->deadline += gap;
  const bool late = now_s() > watch->deadline;
  watch->abandoned = late;
  pthread_mutex_unlock(&watch->lock);
  return late;
}

WatchOutcome watchdog_run(void (*job)(void *context), void *context) {
  Watch *watch = malloc(sizeof *watch);
  if (!watch) return WATCH_NOT_STARTED;
  *watch = (Watch){job, context, PTHREAD_MUTEX_INITIALIZER, INFINITY, false};
  double patrolled = now_s();
  pthread_t thread;
  const bool started = pthread_create(&thread, NULL, run_job, watch) == 0;
  while (started && !joined_soon(thread)) {
    if (abandon_if_late(watch, now_s() - patrolled)) return WATCH_ABANDONED;
    patrolled = now_s();
  }
  free(watch);
  return started ? WATCH_FINISHED : WATCH_NOT_STARTED;
}
