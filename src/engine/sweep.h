/* The one sweep, for run, sync and tune. It opens each device in turn, counts the rows, and tells a
 * listener what happens. Nothing in the engine prints or exits: that is the listener's business. */
#pragma once

#include "core/list.h"
#include "engine/sampler.h"

/* A row is a RunRow or a SyncRow. Only should_stop is called from another thread. */
typedef struct {
  void *context;
  bool (*should_stop)(void);
  void (*progress)(void *context, double share_done, const char *doing);
  void (*warn)(void *context, const char *message);
  Status (*start_device)(void *context, int index, Error *error);
  /* Whether the case of this blank row has been measured already, and can be left out. */
  bool (*has_row)(void *context, const void *row);
  Status (*take_row)(void *context, const void *row, Error *error);
  /* The rows since the last call raced each other. */
  Status (*end_race)(void *context, Error *error);
} Listener;

typedef struct {
  Listener listener;
  Device *device;             /* the open one */
  double work_done, work_due; /* in any unit that is roughly proportional to time */
  int rows[ROW_ERROR + 1];    /* delivered, by status */
  int resumed;                /* cases that the listener had already */
  char first_skip[NOTE_SIZE + 100];
} Sweep;

/* Measures on the sweep's open device. */
typedef Status Measure(Sweep *sweep, void *what, Error *error);

/* Takes each listed device once, and stops at the first failure. */
Status sweep_devices(Sweep *sweep, const List *devices, Measure *measure, void *what, Error *error);

/* Says what is about to run, or fails if the user has asked to stop. */
Status sweep_announce(Sweep *sweep, const char *doing, Error *error);

void sweep_warn(const Sweep *sweep, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether to leave out the case of this blank row, which would have been that much work. */
bool sweep_resumes(Sweep *sweep, const void *row, double work);

/* Hands over a finished row, whose strategy or mechanism, status and note these are. */
Status sweep_deliver(Sweep *sweep, const void *row, const char *name, RowStatus status,
                     const char *note, Error *error);

/* Whether it has delivered a row, or found one that the listener had. */
bool sweep_has_rows(const Sweep *sweep);

/* STATUS_DEVICE after an error row or if no case could run, or else STATUS_WRONG after a wrong row.
 */
Status sweep_outcome(const Sweep *sweep, Error *error);
