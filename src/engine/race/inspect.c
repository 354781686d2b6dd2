#include "engine/race/inspect.h"

#include <inttypes.h>
#include <stdio.h>

/* Rounding errors on random data of both signs cancel, so that any order of addition stays within
 * a few roundoffs of sum |x|. On the user's data they may pile up. */
static const double RANDOM_DATA_ROUNDOFFS = 32;
static const double USERS_DATA_TOLERANCE = 0x1p-7;

static const char *const pattern_names[PATTERN_COUNT] = {
    [PATTERN_RANDOM] = "random data",
    [PATTERN_WHOLE] = "whole numbers",
    [PATTERN_FIRST] = "data with the extreme first",
    [PATTERN_LAST] = "data with the extreme last",
    [PATTERN_TILE_START] = "data with the extreme at the start of a tile",
    [PATTERN_TILE_END] = "data with the extreme at the end of a tile",
    [PATTERN_TIES] = "data with tied extremes",
    [PATTERN_IDENTITY] = "data that is all the identity",
    [PATTERN_RAMP] = "a ramp"};

static Status run_items(Race *race, Task task, TaskKind kind, uint64_t first, uint64_t count) {
  task.kind = kind;
  task.first = first;
  task.count = count;
  return count ? race->device->ops->run_task(race->device, &task, &race->error) : STATUS_OK;
}

static Status clear_findings(Race *race) {
  const Region findings = {(char *)race->task.findings, sizeof(Findings)};
  return race->device->ops->fill(race->device, findings, 0, &race->error);
}

static Status read_findings(Race *race, Findings *found) {
  return device_read(race->device, found, race->task.findings, sizeof *found, &race->error);
}

static Status find(Race *race, Task task, TaskKind kind, uint64_t first, uint64_t count,
                   Findings *found) {
  TRY(clear_findings(race));
  TRY(run_items(race, task, kind, first, count));
  return read_findings(race, found);
}

/* The race's task, aimed at one of its arrays. Each input has data of its own. */
static Task task_on(const Race *race, const DeviceArray *array) {
  Task task = race->task;
  task.target = array->memory.start;
  task.target_bytes = array->memory.bytes;
  task.problem.dtype = array->shape.dtype;
  task.data.seed += (uint64_t)(array - race->arrays);
  return task;
}

static Status hash(Race *race, const DeviceArray *array, TaskKind kind) {
  const uint64_t words = groups_of(8, ((uintptr_t)array->memory.start % 8) + array->memory.bytes);
  return run_items(race, task_on(race, array), kind, 0, words);
}

static Status hash_inputs(Race *race) {
  for (const DeviceArray *input = race->arrays; input < race->output; input++)
    TRY(hash(race, input, TASK_HASH_INPUT));
  return STATUS_OK;
}

/* The arrays that have guards are the inputs, the output and the candidate's scratch. */
static DeviceArray guarded_array(const Race *race, const Candidate *candidate, int index) {
  const size_t bytes = candidate->call.plan.scratch_bytes;
  if (index <= race->task.input_count) return race->arrays[index];
  return (DeviceArray){{bytes, CB_U8, 0}, {candidate->call.buffers.scratch, bytes}};
}

static Status run_on_guards(Race *race, const Candidate *candidate, TaskKind kind) {
  Task task = race->task;
  const int arrays = task.input_count + 2;
  for (int i = 0; i < arrays; i++) {
    const Region memory = guarded_array(race, candidate, i).memory;
    uint8_t *before = (uint8_t *)memory.start - GUARD_BYTES;
    task.guards[2 * i] = before;
    /* Where nothing follows a buffer, the guard before it stands for both. */
    task.guards[(2 * i) + 1] = race->apart ? before : (uint8_t *)memory.start + memory.bytes;
  }
  return run_items(race, task, kind, 0, 2 * arrays * GUARD_BYTES);
}

Status paint_guards(Race *race, const Candidate *candidate) {
  return run_on_guards(race, candidate, TASK_PAINT_GUARDS);
}

Status scramble_scratch(Race *race, const Candidate *candidate) {
  const Task task = {.problem.dtype = CB_U8,
                     .data = {.pattern = PATTERN_RANDOM, .seed = race->setup.seed},
                     .target = candidate->call.buffers.scratch,
                     .findings = race->task.findings};
  return run_items(race, task, TASK_GENERATE, 0, candidate->call.plan.scratch_bytes);
}

/* The user's array that belongs in an input just now, or NULL. */
static const void *users_array(const Race *race, const DeviceArray *input) {
  return race->users_data ? race->setup.inputs[input - race->arrays] : NULL;
}

static Status load_input(Race *race, const DeviceArray *input) {
  const void *given = users_array(race, input);
  if (!given) return run_items(race, task_on(race, input), TASK_GENERATE, 0, input->shape.count);
  return race->device->ops->copy(race->device, input->memory.start, given, input->memory.bytes,
                                 &race->error);
}

Status reload_data(Race *race) {
  Task *task = &race->task;
  for (const DeviceArray *input = race->arrays; input < race->output; input++)
    TRY(load_input(race, input));
  for (task->level = 0; task->level < task->tree.levels; task->level++)
    TRY(run_items(race, *task, task->level ? TASK_REDUCE_LEVEL : TASK_REDUCE_CHUNKS, 0,
                  task->tree.width[task->level] * task->problem.segments));
  Findings found;
  TRY(clear_findings(race));
  TRY(hash_inputs(race));
  TRY(read_findings(race, &found));
  race->input_hash = found.input_hash;
  return STATUS_OK;
}

Status load_data(Race *race, Pattern pattern) {
  Task *task = &race->task;
  const bool timed = pattern == PATTERN_RANDOM;
  race->loads++;
  const uint64_t seed = random_bits(race->setup.seed, timed ? 0 : race->loads);
  task->data = make_test_data(&task->problem, pattern, seed,
                              race->job->test_patterns(&task->problem).largest_whole);
  race->users_data = timed && race->setup.inputs[0];
  task->tolerance = timed ? RANDOM_DATA_ROUNDOFFS * unit_roundoff(task->problem.dtype) : 0;
  if (race->users_data) task->tolerance = USERS_DATA_TOLERANCE;
  return reload_data(race);
}

/* The poison alternates, since any one value could be the right answer. All ones is a NaN. */
Status poison_output(Race *race) {
  return race->device->ops->fill(race->device, race->output->memory, race->loads % 2 ? 0xFF : 0x6D,
                                 &race->error);
}

Status inspect(Race *race, const Candidate *candidate, int what, Findings *found) {
  const uint64_t items = race->job->item_checking(&race->task, race->output->shape.count - 1) + 1;
  TRY(clear_findings(race));
  if (what & INSPECT_ANSWER) TRY(run_items(race, race->task, TASK_CHECK_OUTPUT, 0, items));
  if (what & INSPECT_HASH) TRY(hash(race, race->output, TASK_HASH_OUTPUT));
  TRY(hash_inputs(race));
  TRY(run_on_guards(race, candidate, TASK_CHECK_GUARDS));
  return read_findings(race, found);
}

/* The guarded array that has the first damaged guard. */
static int overrun_array(const Findings *found) {
  return (int)(~found->not_guard_byte / GUARD_BYTES / 2);
}

bool found_damage(const Race *race, const Findings *found) {
  return found->not_guard_byte != 0 || found->input_hash != race->input_hash;
}

bool found_damaged_scratch(const Race *race, const Findings *found) {
  return found->not_guard_byte != 0 && overrun_array(found) > race->task.input_count;
}

bool found_fault(const Race *race, const Findings *found) {
  return found_damage(race, found) || found->not_wrong_index != 0;
}

typedef struct {
  char text[sizeof((RunRow *)0)->result];
} ValueText;

/* With enough digits to tell any two values of the dtype apart. */
static ValueText format_value(uint64_t widened, cb_dtype dtype) {
  ValueText value;
  const double real = double_from_bits(widened);
  if (cb_dtype_is_float(dtype)) {
    snprintf(value.text, sizeof value, "%.*g", dtype == CB_F64 ? 17 : 9, isnan(real) ? NAN : real);
  } else if (is_signed_integer(dtype)) {
    snprintf(value.text, sizeof value, "%" PRId64, (int64_t)widened);
  } else {
    snprintf(value.text, sizeof value, "%" PRIu64, widened);
  }
  return value;
}

/* The index may lie outside the array, in a guard. */
static Status read_element(Race *race, const DeviceArray *array, int64_t index, ValueText *value) {
  const cb_dtype dtype = array->shape.dtype;
  const int64_t size = (int64_t)cb_dtype_size(dtype);
  uint64_t bits = 0;
  TRY(device_read(race->device, &bits, array->memory.start + (index * size), (size_t)size,
                  &race->error));
  *value = format_value(widen(bits, dtype), dtype);
  return STATUS_OK;
}

/* Runs again the one item that found a wrong element, to learn its values. */
static Status report_element(Race *race, Candidate *candidate, const DeviceArray *array,
                             uint64_t index) {
  const bool is_output = array == race->output;
  Findings found;
  TRY(is_output ? find(race, race->task, TASK_CHECK_OUTPUT,
                       race->job->item_checking(&race->task, index), 1, &found)
                : find(race, task_on(race, array), TASK_FIND_CHANGE, index, 1, &found));
  CONCLUDE(&candidate->row, ROW_WRONG, "%s at index %" PRIu64 ": expected %s, actual %s, on %s",
           is_output ? "wrong output" : "changed its input", index,
           format_value(found.expected, array->shape.dtype).text,
           format_value(found.actual, array->shape.dtype).text,
           race->users_data ? "the input file" : pattern_names[race->task.data.pattern]);
  return STATUS_OK;
}

/* Only generated data can be made again on the device, to find the place. */
static Status report_changed_input(Race *race, Candidate *candidate) {
  for (const DeviceArray *input = race->arrays; input < race->output; input++) {
    if (users_array(race, input)) continue;
    Findings found;
    TRY(find(race, task_on(race, input), TASK_FIND_CHANGE, 0, input->shape.count, &found));
    if (found.not_wrong_index)
      return report_element(race, candidate, input, ~found.not_wrong_index);
  }
  CONCLUDE(&candidate->row, ROW_WRONG, "changed its input");
  return STATUS_OK;
}

static Status report_overrun(Race *race, Candidate *candidate, const Findings *found) {
  const int which = overrun_array(found);
  const DeviceArray array = guarded_array(race, candidate, which);
  const char *name = which < race->task.input_count ? "input" : "output";
  if (found_damaged_scratch(race, found)) name = "scratch";
  const uint64_t byte = ~found->not_guard_byte;
  const bool after = byte / GUARD_BYTES % 2 == 1;
  const int64_t size = (int64_t)cb_dtype_size(array.shape.dtype);
  const int64_t guard_start = after ? (int64_t)array.shape.count : -GUARD_BYTES / size;
  const int64_t index = guard_start + ((int64_t)(byte % GUARD_BYTES) / size);
  ValueText actual;
  TRY(read_element(race, &array, index, &actual));
  CONCLUDE(&candidate->row, ROW_WRONG,
           "wrote %s of its %s at index %" PRId64 ": expected an untouched guard, actual %s",
           after ? "past the end" : "before the start", name, index, actual.text);
  return STATUS_OK;
}

Status report_failure(Race *race, Candidate *candidate, const Findings *found) {
  if (found->not_guard_byte) return report_overrun(race, candidate, found);
  if (found_damage(race, found)) return report_changed_input(race, candidate);
  return report_element(race, candidate, race->output, ~found->not_wrong_index);
}

Status read_result(Race *race, Candidate *candidate) {
  ValueText last;
  TRY(read_element(race, race->output, (int64_t)race->output->shape.count - 1, &last));
  memcpy(candidate->row.result, last.text, sizeof last);
  return STATUS_OK;
}
