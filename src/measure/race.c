#include "measure/race.h"

#include "builtin.h"
#include "device/registry.h"
#include "device/watchdog.h"
#include "measure/sampler.h"
#include "measure/stats.h"
#include "measure/verify.h"

#include <inttypes.h>
#include <stdlib.h>

static bool holds_nan(const cb_problem *problem, const void *input) {
  if (!cb_dtype_is_float(problem->dtype)) return false;
  if (!input) return problem->has_nan;
  const size_t size = cb_dtype_size(problem->dtype);
  for (uint64_t i = 0; i < problem->n; i++) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)input + (i * size), size); /* a mapped file may be unaligned */
    if (is_nan_bits(bits, problem->dtype)) return true;
  }
  return false;
}

RunRow race_blank_row(const Device *device, const Race *race) {
  RunRow row = {.problem = race->problem,
                .cache = race->cache,
                .timing = race->timing,
                .launch = race->launch,
                .time = no_summary(),
                .origin = device_origin(device)};
  row.bytes = row.gbps = row.pct_peak = row.max_rel_error = NAN;
  row.cub_us = row.speedup_vs_cub = row.ceiling_us = row.pct_ceiling = NAN;
  row.origin.seed = race->seed;
  return row;
}

static RunRow entrant_row(const Contest *contest, Entrant entrant) {
  RunRow row = race_blank_row(contest->device, &contest->race);
  row.strategy = entrant.strategy->name;
  row.problem.block = entrant.block;
  row.problem.grid = entrant.grid;
  row.origin.sm_clock_mhz = NAN;
  return row;
}

static Lane *add_lane(Contest *contest, Entrant entrant, Role role) {
  Lane *lane = &contest->lanes[contest->lane_count++];
  *lane = (Lane){.strategy = entrant.strategy,
                 .role = role,
                 .live = true,
                 .device = contest->device,
                 .problem = contest->race.problem,
                 .row = entrant_row(contest, entrant)};
  if (entrant.strategy->flags & CB_CAN_SHAPE) lane->problem = lane->row.problem;
  return lane;
}

static const cb_strategy *const *ceilings_of(const Device *device) {
  return device->info.index == DEVICE_CPU ? cb_cpu_ceilings : cb_gpu_ceilings;
}

static void add_baselines(Contest *contest) {
  const bool on_gpu = contest->device->info.index != DEVICE_CPU;
  const cb_strategy *cub = on_gpu ? find_strategy(cb_gpu_strategies, "cub") : NULL;
  FOR_LIVE_LANES(lane, contest) {
    if (lane->strategy == cub && !contest->cub) contest->cub = lane;
  }
  if (cub && !contest->cub) contest->cub = add_lane(contest, (Entrant){cub, 0, 0}, ROLE_CUB);
  const unsigned needed = contest->race.problem.algo == CB_REDUCE ? CB_CAN_REDUCE : CB_CAN_SCAN;
  for (const cb_strategy *const *ceiling = ceilings_of(contest->device); *ceiling; ceiling++)
    if ((*ceiling)->flags & needed) add_lane(contest, (Entrant){*ceiling, 0, 0}, ROLE_CEILING);
}

static Contest *new_contest(Device *device, const Race *race) {
  size_t most_lanes = (size_t)race->entrant_count + 1;
  for (const cb_strategy *const *ceiling = ceilings_of(device); *ceiling; ceiling++) most_lanes++;
  Contest *contest = calloc(1, sizeof *contest + (most_lanes * sizeof(Lane)));
  if (!contest) return NULL;
  contest->device = device;
  contest->race = *race;
  cb_problem *problem = &contest->race.problem;
  problem->block = problem->grid = 0;
  problem->has_nan = holds_nan(problem, race->input);
  for (int i = 0; i < race->entrant_count; i++) add_lane(contest, race->entrants[i], ROLE_ENTRANT);
  if (race->baseline && !race->profile) add_baselines(contest);
  return contest;
}

static void free_contest(Contest *contest) {
  for (int i = 0; i < contest->lane_count; i++) {
    Lane *lane = &contest->lanes[i];
    if (lane->graph.executable) contest->device->ops->discard(&lane->graph);
    free(lane->samples.us);
  }
  release_blocks(contest);
  contest->device->in_use[0] = contest->device->in_use[1] = (Span){0};
  free(contest);
}

static Status plan_lanes(Contest *contest) {
  const cb_problem *problem = &contest->race.problem;
  FOR_LIVE_LANES(lane, contest) {
    if (problem->n % problem->segments != 0) {
      lane_retire(lane, ROW_SKIPPED, "%" PRIu64 " segments do not divide %" PRIu64 " elements",
                  problem->segments, problem->n);
    } else if (has_live_entrant(contest)) {
      TRY(lane_plan(contest, lane));
    }
  }
  return STATUS_OK;
}

static Status enter_device(Contest *contest) {
  return contest->device->ops->enter(contest->device, &contest->error);
}

static Status run_stages(Contest *contest) {
  typedef Status Stage(Contest *);
  static Stage *const timed[] = {
      enter_device, plan_lanes,          lay_out, prepare_lanes, verify_before_timing,
      sample_lanes, verify_after_timing, NULL};
  static Stage *const profiled[] = {enter_device,  plan_lanes,      lay_out,
                                    prepare_lanes, verify_profiled, NULL};
  for (Stage *const *stage = contest->race.profile ? profiled : timed; *stage; stage++)
    if (has_live_entrant(contest)) TRY((*stage)(contest));
  report(contest);
  return STATUS_OK;
}

static void run_contest(void *contest) { ((Contest *)contest)->status = run_stages(contest); }

/* A failure that is no one entrant's ends them all, so that a resumed sweep moves past it. */
static void assign_blame(Contest *contest) {
  Lane *culprit = contest->running;
  const Error cause = contest->error;
  if (culprit)
    fail(&contest->error, STATUS_DEVICE, "%s: %s", culprit->strategy->name, cause.message);
  if (culprit && culprit->role == ROLE_ENTRANT) {
    lane_retire(culprit, ROW_ERROR, "%s", cause.message);
    return;
  }
  FOR_LIVE_LANES(lane, contest) { lane_retire(lane, ROW_ERROR, "%s", contest->error.message); }
}

static RunRow final_row(const Lane *lane) {
  RunRow row = lane->row;
  if (row.status == ROW_OK) return row;
  row.time = no_summary();
  row.result[0] = 0;
  row.max_rel_error = NAN;
  row.reproducible = ANSWER_UNKNOWN;
  return row;
}

Status race_run(Device *device, const Race *race, RunRow *rows, bool *finished, Error *error) {
  for (int i = 0; i < race->entrant_count; i++) finished[i] = false;
  if (race->problem.n == 0 || race->problem.segments == 0 || race->problem.steps == 0)
    return fail(error, STATUS_USAGE, "the size, segments and steps must each be at least 1");
  Contest *contest = new_contest(device, race);
  if (!contest) return fail(error, STATUS_DEVICE, "out of host memory");
  device_set_timeout(device, race->timeout_s);

  const WatchOutcome outcome = watchdog_run(run_contest, contest);
  if (outcome == WATCH_ABANDONED) contest->status = device_hang(device, &contest->error);
  if (outcome == WATCH_NOT_STARTED)
    contest->status = fail(&contest->error, STATUS_DEVICE, "cannot start a thread");
  const Status status = contest->status;
  if (status == STATUS_DEVICE) assign_blame(contest);
  if (status != STATUS_OK) *error = contest->error;
  for (int i = 0; i < race->entrant_count; i++) {
    rows[i] = final_row(&contest->lanes[i]);
    finished[i] = status == STATUS_OK || !contest->lanes[i].live;
  }
  if (!device->hung) free_contest(contest);
  return status;
}
