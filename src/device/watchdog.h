/* A deadline for calls that cannot be given one: a CPU strategy, or a CUDA call that blocks. */
#ifndef COOPBENCH_DEVICE_WATCHDOG_H
#define COOPBENCH_DEVICE_WATCHDOG_H

typedef enum { WATCH_FINISHED, WATCH_ABANDONED, WATCH_NOT_STARTED } WatchOutcome;

/* Runs `job` on a thread of its own and waits for it. A job that stays armed past its deadline is
 * abandoned: it never gets past watchdog_disarm, but what it was using must never be freed. */
WatchOutcome watchdog_run(void (*job)(void *context), void *context);

/* Outside a job these do nothing. They do not nest. */
void watchdog_arm(double seconds);
void watchdog_disarm(void);

#endif
