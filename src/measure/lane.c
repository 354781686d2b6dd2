/* Calls a strategy's hooks, and keeps its row's status and note. */
#include "base/interrupt.h"
#include "device/registry.h"
#include "device/watchdog.h"
#include "measure/contest.h"

#include <stdarg.h>
#include <stdio.h>

static void append_note(RunRow *row, const char *format, va_list arguments) {
  size_t used = strlen(row->note);
  if (used + 3 >= sizeof row->note) return;
  if (used > 0) used += (size_t)snprintf(row->note + used, sizeof row->note - used, "; ");
  vsnprintf(row->note + used, sizeof row->note - used, format, arguments);
}

void lane_note(Lane *lane, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  append_note(&lane->row, format, arguments);
  va_end(arguments);
}

void lane_retire(Lane *lane, RowStatus status, const char *format, ...) {
  lane->live = false;
  lane->row.status = status;
  lane->row.note[0] = 0;
  va_list arguments;
  va_start(arguments, format);
  append_note(&lane->row, format, arguments);
  va_end(arguments);
}

Status lane_plan(Contest *contest, Lane *lane) {
  Device *device = contest->device;
  cb_plan *plan = &lane->plan;
  int code = CB_SKIP;
  contest->running = lane;
  if (contest->race.launch == LAUNCH_GRAPH && !device->ops->capture) {
    snprintf(plan->note, sizeof plan->note, "--launch graph needs a GPU");
  } else if (lane->role == ROLE_CEILING ||
             strategy_admits(lane->strategy, &lane->problem, plan->note, sizeof plan->note)) {
    watchdog_arm(device->timeout_s);
    code = lane->strategy->plan(&lane->problem, &device->info.limits, plan);
    watchdog_disarm();
  }
  plan->note[sizeof plan->note - 1] = 0;
  if (code == CB_SKIP) {
    lane_retire(lane, ROW_SKIPPED, "%s", *plan->note ? plan->note : "the strategy declined");
  } else {
    TRY(device_check(device, code, "planning failed", &contest->error));
    lane->row.block = plan->block;
    lane->row.grid = plan->grid;
    if (*plan->note) lane_note(lane, "%s", plan->note);
  }
  contest->running = NULL;
  return STATUS_OK;
}

Status lane_prepare(Contest *contest, Lane *lane) {
  if (!lane->strategy->prepare) return STATUS_OK;
  contest->running = lane;
  watchdog_arm(contest->device->timeout_s);
  const int code = lane->strategy->prepare(&lane->problem, &lane->plan, &lane->buffers);
  watchdog_disarm();
  TRY(device_check(contest->device, code, "preparing the scratch failed", &contest->error));
  TRY(device_drain(contest->device, &contest->error));
  contest->running = NULL;
  return STATUS_OK;
}

static int enqueue(void *context) {
  const Lane *lane = context;
  return lane->strategy->enqueue(&lane->problem, &lane->plan, &lane->buffers);
}

static int replay(void *context) {
  const Lane *lane = context;
  return lane->device->ops->replay(lane->device, &lane->graph);
}

Work lane_work(Lane *lane, LaunchMode launch) {
  return (Work){launch == LAUNCH_GRAPH ? replay : enqueue, lane};
}

Status lane_capture(Contest *contest, Lane *lane) {
  Device *device = contest->device;
  contest->running = lane;
  TRY(device->ops->capture(device, lane_work(lane, LAUNCH_STREAM), &lane->graph, &contest->error));
  TRY(device_drain(device, &contest->error));
  contest->running = NULL;
  if (lane->graph.escapes) {
    lane_retire(lane, ROW_WRONG, "work on another stream escapes the timer: %s",
                lane->graph.refusal);
  } else if (lane->graph.refusal) {
    lane_retire(lane, ROW_SKIPPED,
                "its call cannot be captured in a graph, so it cannot be timed: enqueue must not "
                "wait (%s)",
                lane->graph.refusal);
  }
  return STATUS_OK;
}

Status lane_call(Contest *contest, Lane *lane, LaunchMode launch) {
  return device_call(contest->device, lane_work(lane, launch), 1, NULL, &contest->error);
}

bool has_live_entrant(Contest *contest) {
  FOR_LIVE_LANES(lane, contest) {
    if (lane->role == ROLE_ENTRANT) return true;
  }
  return false;
}

Status keep_going(Contest *contest) {
  return interrupted() ? fail(&contest->error, STATUS_INTERRUPTED, "interrupted") : STATUS_OK;
}
