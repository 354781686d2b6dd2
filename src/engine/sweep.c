#include "engine/sweep.h"

#include <stdio.h>

Status sweep_devices(Sweep *sweep, const List *devices, Measure *measure, void *what,
                     Error *error) {
  for (int i = 0; i < devices->count; i++) {
    const int index = (int)devices->items[i];
    if (list_find(devices, index) < i) continue;
    TRY(sweep->listener.start_device(sweep->listener.context, index, error));
    TRY(device_open(index, &sweep->device, error));
    const Status status = measure(sweep, what, error);
    device_close(sweep->device);
    sweep->device = NULL;
    TRY(status);
  }
  return STATUS_OK;
}

Status sweep_announce(Sweep *sweep, const char *doing, Error *error) {
  const Listener *listener = &sweep->listener;
  TRY(keep_going(listener->should_stop, error));
  const double share = sweep->work_done > 0 ? fmin(sweep->work_done / sweep->work_due, 1) : 0;
  listener->progress(listener->context, share, doing);
  return STATUS_OK;
}

void sweep_warn(const Sweep *sweep, const char *format, ...) {
  Buffer message = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vprintf(&message, format, arguments);
  va_end(arguments);
  sweep->listener.warn(sweep->listener.context, buffer_text(&message));
  buffer_free(&message);
}

bool sweep_resumes(Sweep *sweep, const void *row, double work) {
  if (!sweep->listener.has_row(sweep->listener.context, row)) return false;
  sweep->resumed++;
  sweep->work_due -= work;
  return true;
}

Status sweep_deliver(Sweep *sweep, const void *row, const char *name, RowStatus status,
                     const char *note, Error *error) {
  TRY(sweep->listener.take_row(sweep->listener.context, row, error));
  if (sweep->rows[status]++ == 0 && status == ROW_SKIPPED)
    snprintf(sweep->first_skip, sizeof sweep->first_skip, "%s: %s", name, note);
  return STATUS_OK;
}

bool sweep_has_rows(const Sweep *sweep) {
  int rows = sweep->resumed;
  for (int status = 0; status <= ROW_ERROR; status++) rows += sweep->rows[status];
  return rows > 0;
}

Status sweep_outcome(const Sweep *sweep, Error *error) {
  const int wrong = sweep->rows[ROW_WRONG], errors = sweep->rows[ROW_ERROR];
  if (errors)
    return fail(error, STATUS_DEVICE, "%d case%s ended in an error", errors,
                errors == 1 ? "" : "s");
  if (wrong) return fail(error, STATUS_WRONG, "%d wrong result%s", wrong, wrong == 1 ? "" : "s");
  if (sweep->rows[ROW_OK] || sweep->resumed) return STATUS_OK;
  return fail(error, STATUS_DEVICE, "no case could run. %s", sweep->first_skip);
}
