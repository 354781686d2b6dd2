/* One arena holds a race:  findings, tree | input | output | a scratch for each lane.
 * Each buffer has a margin on both sides, whose nearest bytes are its guards.
 *
 * A profiled race on a GPU has its buffers apart instead, each at the very end of an allocation,
 * where compute-sanitizer sees a read of even one byte too many. */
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

/* Allocates nothing for a race with no entrant left, and leaves none if memory is short. */
static Status allocate_or_skip(Contest *contest, size_t bytes, size_t available, char **memory) {
  if (!has_live_entrant(contest)) return STATUS_OK;
  TRY(contest->device->ops->allocate(contest->device, bytes, memory, &contest->error));
  if (*memory) return STATUS_OK;
  FOR_LIVE_LANES(lane, contest) {
    lane_retire(lane, ROW_SKIPPED, "out of memory: cannot allocate %.4g GiB of the %.4g GiB free",
                (double)bytes * 0x1p-30, (double)available * 0x1p-30);
  }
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
  TRY(allocate_or_skip(contest, total, available, &device->arena.start));
  if (device->arena.start) device->arena.bytes = total;
  return STATUS_OK;
}

static Status refuse_impossible(Contest *contest, double bytes) {
  size_t available = 0;
  TRY(find_available(contest, &available));
  FOR_LIVE_LANES(lane, contest) { skip_for_memory(lane, bytes, available); }
  return STATUS_OK;
}

/* The sizes of what all lanes share, and the bytes by which --offset moves each buffer. */
typedef struct {
  size_t reference, in, out, in_shift, out_shift;
} Sizes;

static void place_shared(Contest *contest, Sizes sizes, char *reference, char *in, char *out) {
  Task *task = &contest->task;
  task->findings = (Findings *)reference;
  task->tree.nodes = (Fold *)(reference + FINDINGS_BYTES);
  contest->device->in_use[0] = contest->in = (Span){in + sizes.in_shift, sizes.in};
  contest->device->in_use[1] = contest->out = (Span){out + sizes.out_shift, sizes.out};
  task->in = contest->in.start;
  task->out = contest->out.start;
  task->in_bytes = sizes.in;
  task->out_bytes = sizes.out;
}

static void place_scratch(const Contest *contest, Lane *lane, char *scratch) {
  lane->buffers =
      (cb_buffers){contest->in.start, contest->out.start, scratch, contest->device->stream};
}

static Status lay_out_in_arena(Contest *contest, Sizes sizes) {
  const size_t in_at = round_up(sizes.reference + MARGIN, PAGE);
  const size_t out_at = round_up(in_at + sizes.in_shift + sizes.in + (2 * MARGIN), PAGE);
  size_t scratch_at = round_up(out_at + sizes.out_shift + sizes.out + MARGIN, PAGE);
  TRY(reserve(contest, scratch_at));
  if (!has_live_entrant(contest)) return STATUS_OK;

  char *arena = contest->device->arena.start;
  place_shared(contest, sizes, arena, arena + in_at, arena + out_at);
  FOR_LIVE_LANES(lane, contest) {
    place_scratch(contest, lane, arena + scratch_at + MARGIN);
    scratch_at += scratch_room(lane);
  }
  return STATUS_OK;
}

static Status lay_out_apart(Contest *contest, Sizes sizes) {
  const size_t in = MARGIN + sizes.in_shift + sizes.in;
  const size_t out = MARGIN + sizes.out_shift + sizes.out;
  size_t available = 0;
  TRY(find_available(contest, &available));
  admit_lanes(contest, sizes.reference + in + out, available);
  char **blocks = contest->blocks;
  TRY(allocate_or_skip(contest, sizes.reference, available, &blocks[0]));
  TRY(allocate_or_skip(contest, in, available, &blocks[1]));
  TRY(allocate_or_skip(contest, out, available, &blocks[2]));
  FOR_LIVE_LANES(lane, contest) {
    TRY(allocate_or_skip(contest, MARGIN + lane->plan.scratch_bytes, available,
                         &lane->scratch_block));
  }
  if (!has_live_entrant(contest)) return STATUS_OK;

  place_shared(contest, sizes, blocks[0], blocks[1] + MARGIN, blocks[2] + MARGIN);
  FOR_LIVE_LANES(lane, contest) { place_scratch(contest, lane, lane->scratch_block + MARGIN); }
  return STATUS_OK;
}

Status lay_out(Contest *contest) {
  const cb_problem *problem = &contest->race.problem;
  const size_t size = cb_dtype_size(problem->dtype);
  const bool scan = problem->algo != CB_REDUCE;
  const double least = ((double)problem->n + (double)problem->offset) * (double)size;
  if (least >= IMPOSSIBLE_BYTES) return refuse_impossible(contest, scan ? 2 * least : least);

  contest->task = (Task){.problem = *problem, .tree = plan_tree(problem)};
  const Sizes sizes = {.reference = FINDINGS_BYTES + (contest->task.tree.node_count * sizeof(Fold)),
                       .in = problem->n * size,
                       .out = cb_output_count(problem) * cb_dtype_size(cb_output_dtype(problem)),
                       .in_shift = problem->offset * size,
                       .out_shift = scan ? problem->offset * size : 0};
  contest->apart = contest->race.profile && contest->device->info.index != DEVICE_CPU;
  return contest->apart ? lay_out_apart(contest, sizes) : lay_out_in_arena(contest, sizes);
}

void release_blocks(Contest *contest) {
  void (*const release)(char *) = contest->device->ops->release;
  for (size_t i = 0; i < sizeof contest->blocks / sizeof *contest->blocks; i++)
    if (contest->blocks[i]) release(contest->blocks[i]);
  for (int i = 0; i < contest->lane_count; i++)
    if (contest->lanes[i].scratch_block) release(contest->lanes[i].scratch_block);
}
