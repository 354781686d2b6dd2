/* One arena holds a race:  findings, tree | input | output | a scratch for each lane.
 * Each buffer has a margin on both sides, whose nearest bytes are its guards. */
#include "measure/contest.h"

/* The parts start on separate large pages, as they would if each had been allocated alone. */
static const size_t PAGE = (size_t)2 << 20;
static const size_t MARGIN = (size_t)64 << 10;
static const size_t FINDINGS_BYTES = 256;
static const size_t LAUNCH_RESERVE = (size_t)64 << 20; /* left free for code and graphs */
static const double IMPOSSIBLE_BYTES = 0x1p56;         /* below this, no sum here overflows */

static size_t round_up(size_t bytes, size_t unit) { return groups_of(unit, bytes) * unit; }

static Tree plan_tree(const cb_problem *problem) {
  Tree tree = {.chunks_per_row = groups_of(CHUNK, problem->n / problem->segments)};
  if (tree.chunks_per_row == 1) return tree;
  for (uint64_t width = tree.chunks_per_row;; width = groups_of(FAN_OUT, width)) {
    tree.width[tree.levels] = width;
    tree.start[tree.levels++] = tree.node_count;
    tree.node_count += width * problem->segments;
    if (width == 1) return tree;
  }
}

static size_t scratch_room(const Lane *lane) {
  return round_up(lesser(lane->plan.scratch_bytes, (size_t)IMPOSSIBLE_BYTES), MARGIN) +
         (2 * MARGIN);
}

static void skip_for_memory(Lane *lane, double needed, size_t available) {
  lane_retire(lane, ROW_SKIPPED, "needs %.4g GiB of memory, and the limit here is %.4g GiB",
              needed * 0x1p-30, (double)available * 0x1p-30);
}

/* Skips the lanes that would take the arena past `available`, and returns its size without them. */
static size_t admit_lanes(Contest *contest, size_t shared, size_t available) {
  size_t total = shared;
  FOR_LIVE_LANES(lane, contest) {
    if (total + scratch_room(lane) <= available) {
      total += scratch_room(lane);
    } else {
      skip_for_memory(lane, (double)(total + scratch_room(lane)), available);
    }
  }
  return total;
}

static Status find_available(Contest *contest, size_t *available) {
  Device *device = contest->device;
  if (device->arena.start) device->ops->release(device->arena.start);
  device->arena = (Span){0};
  TRY(device->ops->free_memory(device, available, &contest->error));
  *available -= lesser(LAUNCH_RESERVE, *available / 8);
  return STATUS_OK;
}

static Status reserve(Contest *contest, size_t shared) {
  Device *device = contest->device;
  double wanted = (double)shared;
  FOR_LIVE_LANES(lane, contest) { wanted += (double)scratch_room(lane); }
  if (wanted <= (double)device->arena.bytes) return STATUS_OK;

  size_t available = 0;
  TRY(find_available(contest, &available));
  const size_t total = round_up(admit_lanes(contest, shared, available), PAGE);
  if (!has_live_entrant(contest)) return STATUS_OK;
  TRY(device->ops->allocate(device, total, &device->arena.start, &contest->error));
  if (device->arena.start) {
    device->arena.bytes = total;
    return STATUS_OK;
  }
  FOR_LIVE_LANES(lane, contest) {
    lane_retire(lane, ROW_SKIPPED, "out of memory: cannot allocate %.4g GiB of the %.4g GiB free",
                (double)total * 0x1p-30, (double)available * 0x1p-30);
  }
  return STATUS_OK;
}

static Status refuse_impossible(Contest *contest, double bytes) {
  size_t available = 0;
  TRY(find_available(contest, &available));
  FOR_LIVE_LANES(lane, contest) { skip_for_memory(lane, bytes, available); }
  return STATUS_OK;
}

Status lay_out(Contest *contest) {
  const cb_problem *problem = &contest->race.problem;
  const size_t size = cb_dtype_size(problem->dtype);
  const bool scan = problem->algo != CB_REDUCE;
  const double least = ((double)problem->n + (double)problem->offset) * (double)size;
  if (least >= IMPOSSIBLE_BYTES) return refuse_impossible(contest, scan ? 2 * least : least);

  Task *task = &contest->task;
  *task = (Task){.problem = *problem, .tree = plan_tree(problem)};
  const size_t in_bytes = problem->n * size;
  const size_t out_bytes = cb_output_count(problem) * cb_dtype_size(cb_output_dtype(problem));
  const size_t shift = problem->offset * size;
  const size_t tree_end = FINDINGS_BYTES + (task->tree.node_count * sizeof(Fold));
  const size_t in_at = round_up(tree_end + MARGIN, PAGE) + shift;
  const size_t out_at = round_up(in_at + in_bytes + (2 * MARGIN), PAGE) + (scan ? shift : 0);
  size_t scratch_at = round_up(out_at + out_bytes + MARGIN, PAGE);
  TRY(reserve(contest, scratch_at));
  if (!has_live_entrant(contest)) return STATUS_OK;

  Device *device = contest->device;
  char *arena = device->arena.start;
  device->in_use[0] = contest->in = (Span){arena + in_at, in_bytes};
  device->in_use[1] = contest->out = (Span){arena + out_at, out_bytes};
  task->findings = (Findings *)arena;
  task->tree.nodes = (Fold *)(arena + FINDINGS_BYTES);
  task->in = contest->in.start;
  task->out = contest->out.start;
  FOR_LIVE_LANES(lane, contest) {
    lane->buffers = (cb_buffers){task->in, task->out, arena + scratch_at + MARGIN, device->stream};
    scratch_at += scratch_room(lane);
  }
  return STATUS_OK;
}
