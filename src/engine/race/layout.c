/* One arena holds a race:  ledger, trees or keys | each input | output | a scratch for each
 * candidate. Each buffer has a margin on both sides, whose nearest bytes are its guards.
 *
 * A profiled race on a GPU has its buffers apart instead, each at the very end of an allocation,
 * where compute-sanitizer sees a read of even one byte too many. */
#include "engine/race/key.h"
#include "engine/race/stages.h"

/* The parts start on separate large pages, as they would if each had been allocated alone. */
static const size_t PAGE = (size_t)2 << 20;
static const size_t MARGIN = (size_t)64 << 10;
static const size_t LAUNCH_RESERVE = (size_t)64 << 20; /* left free for code and graphs */
static const double IMPOSSIBLE_BYTES = 0x1p56;         /* below this, no sum here overflows */

static size_t round_up(size_t bytes, size_t unit) { return groups_of(unit, bytes) * unit; }

static Tree plan_tree(const Rows *rows, uint64_t chunk) {
  Tree tree = {.chunks_per_line = groups_of(chunk, rows->line_length)};
  if (tree.chunks_per_line == 1) return tree;
  for (uint64_t width = tree.chunks_per_line;; width = groups_of(FAN_OUT, width)) {
    tree.width[tree.levels] = width;
    tree.start[tree.levels++] = tree.node_count;
    tree.node_count += width * rows->lines;
    if (width == 1) return tree;
  }
}

static size_t tree_bytes(const Race *race) {
  return race->task.tree.node_count * sizeof(Reference);
}

/* The last node of the exact tree gets the room of a whole LongSum, as its type promises. */
static size_t reference_bytes(const Race *race) {
  const uint64_t exact_nodes = race->task.exact_tree.node_count;
  return sizeof(Ledger) + tree_bytes(race) + key_bytes(race) +
         (exact_nodes * long_sum_bytes(race->output->shape.dtype)) + sizeof(LongSum);
}

/* From the 256-byte line to the array's end. */
static size_t extent_of(const DeviceArray *array) {
  return (array->shape.offset + array->shape.count) * cb_dtype_size(array->shape.dtype);
}

static size_t scratch_room(const Candidate *candidate) {
  const size_t bytes = lesser(candidate->call.plan.scratch_bytes, (size_t)IMPOSSIBLE_BYTES);
  return round_up(bytes, MARGIN) + (2 * MARGIN);
}

static void skip_for_memory(Candidate *candidate, double needed, size_t available) {
  CONCLUDE(&candidate->row, ROW_SKIPPED, "needs %.4g GiB of memory, and the limit here is %.4g GiB",
           needed * 0x1p-30, (double)available * 0x1p-30);
}

void skip_for_host_memory(Race *race, size_t bytes, const char *purpose) {
  FOR_EACH_LIVE(candidate, race) {
    CONCLUDE(&candidate->row, ROW_SKIPPED, "out of host memory for %.4g GiB of %s",
             (double)bytes * 0x1p-30, purpose);
  }
}

/* Skips each candidate whose scratch does not fit. Returns the bytes needed for the others. */
static size_t admit_candidates(Race *race, size_t shared, size_t available) {
  size_t total = shared;
  FOR_EACH_LIVE(candidate, race) {
    if (total + scratch_room(candidate) <= available) {
      total += scratch_room(candidate);
    } else {
      skip_for_memory(candidate, (double)(total + scratch_room(candidate)), available);
    }
  }
  return total;
}

/* Gives the arena back first, so that its memory counts as available. */
static Status find_available(Race *race, size_t *available) {
  Device *device = race->device;
  device_release_arena(device);
  TRY(device->ops->free_memory(device, available, &race->error));
  *available -= lesser(LAUNCH_RESERVE, *available / 8);
  return STATUS_OK;
}

/* Does nothing for a race that is over. If memory is short, it ends the race. */
static Status allocate_or_skip(Race *race, size_t bytes, size_t available, char **memory) {
  if (!race_is_on(race)) return STATUS_OK;
  TRY(race->device->ops->allocate(race->device, bytes, memory, &race->error));
  if (*memory && race->apart) PUSH(race->allocations, *memory);
  if (*memory) return STATUS_OK;
  FOR_EACH_LIVE(candidate, race) {
    CONCLUDE(&candidate->row, ROW_SKIPPED,
             "out of memory: cannot allocate %.4g GiB of the %.4g GiB free",
             (double)bytes * 0x1p-30, (double)available * 0x1p-30);
  }
  return STATUS_OK;
}

static Status reserve_arena(Race *race, size_t shared) {
  Device *device = race->device;
  double wanted = (double)shared;
  FOR_EACH_LIVE(candidate, race) { wanted += (double)scratch_room(candidate); }
  if (wanted <= (double)device->arena.bytes) return STATUS_OK;

  size_t available = 0;
  TRY(find_available(race, &available));
  const size_t total = round_up(admit_candidates(race, shared, available), PAGE);
  TRY(allocate_or_skip(race, total, available, &device->arena.start));
  if (device->arena.start) device->arena.bytes = total;
  return STATUS_OK;
}

static void place_reference(Race *race, char *memory) {
  race->task.ledger = (Ledger *)memory;
  race->task.tree.nodes = memory + sizeof(Ledger);
  race->task.exact_tree.nodes = memory + sizeof(Ledger) + tree_bytes(race);
}

static void place_array(Race *race, DeviceArray *array, char *line) {
  const size_t size = cb_dtype_size(array->shape.dtype);
  char *start = line + (array->shape.offset * size);
  const ptrdiff_t index = array - race->arrays;
  race->device->in_use[index] = array->memory = (Region){start, array->shape.count * size};
  *(array == race->output ? &race->task.out : &race->task.inputs[index]) = start;
}

static void place_scratch(const Race *race, Candidate *candidate, char *scratch) {
  cb_buffers *buffers = &candidate->call.buffers;
  *buffers = (cb_buffers){.in = race->task.inputs[0],
                          .out = race->output->memory.start,
                          .scratch = scratch,
                          .stream = race->device->stream,
                          .size = sizeof *buffers,
                          .input_count = (uint32_t)race->task.input_count};
  for (int i = 0; i < race->task.input_count; i++) buffers->inputs[i] = race->task.inputs[i];
  if (offsets_array(race)) buffers->row_offsets = offsets_array(race)->memory.start;
}

static size_t arena_room(const DeviceArray *array) {
  return round_up(extent_of(array) + (2 * MARGIN), PAGE);
}

static Status lay_out_in_arena(Race *race) {
  const size_t reference_room = round_up(reference_bytes(race) + MARGIN, PAGE);
  size_t shared = reference_room;
  for (DeviceArray *array = race->arrays; array <= race->output; array++)
    shared += arena_room(array);
  TRY(reserve_arena(race, shared));
  if (!race_is_on(race)) return STATUS_OK;

  place_reference(race, race->device->arena.start);
  char *next = race->device->arena.start + reference_room;
  for (DeviceArray *array = race->arrays; array <= race->output; array++) {
    place_array(race, array, next);
    next += arena_room(array);
  }
  FOR_EACH_LIVE(candidate, race) {
    place_scratch(race, candidate, next + MARGIN);
    next += scratch_room(candidate);
  }
  race->device->raced =
      (Region){race->arrays[0].memory.start, (size_t)(next - race->arrays[0].memory.start)};
  return STATUS_OK;
}

static Status lay_out_apart(Race *race) {
  size_t shared = reference_bytes(race);
  for (DeviceArray *array = race->arrays; array <= race->output; array++)
    shared += MARGIN + extent_of(array);
  size_t available = 0;
  TRY(find_available(race, &available));
  admit_candidates(race, shared, available);

  char *memory = NULL;
  TRY(allocate_or_skip(race, reference_bytes(race), available, &memory));
  if (memory) place_reference(race, memory);
  for (DeviceArray *array = race->arrays; array <= race->output; array++) {
    TRY(allocate_or_skip(race, MARGIN + extent_of(array), available, &memory));
    if (memory) place_array(race, array, memory + MARGIN);
  }
  FOR_EACH_LIVE(candidate, race) {
    TRY(allocate_or_skip(race, MARGIN + candidate->call.plan.scratch_bytes, available, &memory));
    if (memory) place_scratch(race, candidate, memory + MARGIN);
  }
  return STATUS_OK;
}

Status lay_out(Race *race) {
  const double least = cb_bytes_of_one_pass(&race->setup.problem);
  if (least >= IMPOSSIBLE_BYTES) {
    size_t available = 0;
    TRY(find_available(race, &available));
    FOR_EACH_LIVE(candidate, race) { skip_for_memory(candidate, least, available); }
    return STATUS_OK;
  }
  if (!has_key(&race->task.problem)) race->task.tree = plan_tree(&race->rows, CHUNK);
  if (has_exact_candidate(race) ||
      (race->setup.inputs[0] && has_exact_reference(&race->task.problem)))
    race->task.exact_tree = plan_tree(&race->rows, EXACT_CHUNK);
  race->apart = race->setup.profile && race->device->info.index != DEVICE_CPU;
  return race->apart ? lay_out_apart(race) : lay_out_in_arena(race);
}
