#include "measure/inspect.h"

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

static Status run_items(Contest *contest, Task task, TaskKind kind, uint64_t first,
                        uint64_t count) {
  task.kind = kind;
  task.first = first;
  task.count = count;
  return count ? contest->device->ops->run_task(contest->device, &task, &contest->error)
               : STATUS_OK;
}

static Status run(Contest *contest, TaskKind kind, uint64_t count) {
  return run_items(contest, contest->task, kind, 0, count);
}

static Status clear_findings(Contest *contest) {
  const Span findings = {(char *)contest->task.findings, sizeof(Findings)};
  return contest->device->ops->fill(contest->device, findings, 0, &contest->error);
}

static Status read_findings(Contest *contest, Findings *found) {
  return device_read(contest->device, found, contest->task.findings, sizeof *found,
                     &contest->error);
}

static uint64_t words_in(Span span) {
  return groups_of(8, ((uintptr_t)span.start % 8) + span.bytes);
}

static Status run_on_guards(Contest *contest, const Lane *lane, TaskKind kind) {
  const Span spans[] = {
      contest->in, contest->out, {lane->buffers.scratch, lane->plan.scratch_bytes}};
  Task task = contest->task;
  for (size_t i = 0; i < GUARD_COUNT / 2; i++) {
    task.guards[2 * i] = (uint8_t *)spans[i].start - GUARD_BYTES;
    /* Where nothing follows a buffer, the guard before it stands for both. */
    task.guards[(2 * i) + 1] =
        contest->apart ? task.guards[2 * i] : (uint8_t *)spans[i].start + spans[i].bytes;
  }
  return run_items(contest, task, kind, 0, (uint64_t)GUARD_COUNT * GUARD_BYTES);
}

Status paint_guards(Contest *contest, const Lane *lane) {
  return run_on_guards(contest, lane, TASK_PAINT_GUARDS);
}

Status scramble_scratch(Contest *contest, const Lane *lane) {
  const Task task = {.problem.dtype = CB_U8,
                     .dataset = {.pattern = PATTERN_RANDOM, .seed = contest->race.seed},
                     .in = lane->buffers.scratch,
                     .findings = contest->task.findings};
  return run_items(contest, task, TASK_GENERATE, 0, lane->plan.scratch_bytes);
}

Status reload_data(Contest *contest) {
  Device *device = contest->device;
  Task *task = &contest->task;
  if (contest->users_data) {
    TRY(device->ops->copy(device, task->in, contest->race.input, contest->in.bytes,
                          &contest->error));
  } else {
    TRY(run(contest, TASK_GENERATE, task->problem.n));
  }
  for (task->level = 0; task->level < task->tree.levels; task->level++)
    TRY(run(contest, task->level ? TASK_FOLD_LEVEL : TASK_FOLD_CHUNKS,
            task->tree.width[task->level] * task->problem.segments));
  Findings found;
  TRY(clear_findings(contest));
  TRY(run(contest, TASK_HASH_INPUT, words_in(contest->in)));
  TRY(read_findings(contest, &found));
  contest->input_hash = found.input_hash;
  return STATUS_OK;
}

Status load_data(Contest *contest, Pattern pattern) {
  Task *task = &contest->task;
  const bool timed = pattern == PATTERN_RANDOM;
  contest->datasets++;
  const uint64_t seed = random_bits(contest->race.seed, timed ? 0 : contest->datasets);
  task->dataset = make_dataset(&task->problem, pattern, seed);
  contest->users_data = timed && contest->race.input;
  task->tolerance = timed ? RANDOM_DATA_ROUNDOFFS * unit_roundoff(task->problem.dtype) : 0;
  if (contest->users_data) task->tolerance = USERS_DATA_TOLERANCE;
  return reload_data(contest);
}

/* The poison alternates, since any one value could be the right answer. All ones is a NaN. */
Status poison_output(Contest *contest) {
  return contest->device->ops->fill(contest->device, contest->out,
                                    contest->datasets % 2 ? 0xFF : 0x6D, &contest->error);
}

static TaskKind answer_task(const Task *task) {
  return task->problem.algo == CB_REDUCE ? TASK_CHECK_REDUCTION : TASK_CHECK_SCAN;
}

/* The item of answer_task that checks output `index`. */
static uint64_t answer_item(const Task *task, uint64_t index) {
  if (task->problem.algo == CB_REDUCE) return index;
  const uint64_t length = task->dataset.row_length;
  return (index / length * task->tree.chunks_per_row) + (index % length / CHUNK);
}

Status inspect(Contest *contest, const Lane *lane, int what, Findings *found) {
  const Task *task = &contest->task;
  TRY(clear_findings(contest));
  if (what & INSPECT_ANSWER)
    TRY(run(contest, answer_task(task),
            answer_item(task, cb_output_count(&task->problem) - 1) + 1));
  if (what & INSPECT_HASH) TRY(run(contest, TASK_HASH_OUTPUT, words_in(contest->out)));
  TRY(run(contest, TASK_HASH_INPUT, words_in(contest->in)));
  TRY(run_on_guards(contest, lane, TASK_CHECK_GUARDS));
  return read_findings(contest, found);
}

bool found_damage(const Contest *contest, const Findings *found) {
  return found->not_guard_byte != 0 || found->input_hash != contest->input_hash;
}

bool found_fault(const Contest *contest, const Findings *found) {
  return found_damage(contest, found) || found->not_wrong_index != 0;
}

/* With enough digits to tell any two values of the dtype apart. */
static void format_value(char *text, size_t size, uint64_t widened, cb_dtype dtype) {
  if (cb_dtype_is_float(dtype)) {
    const double value = double_from_bits(widened);
    snprintf(text, size, "%.*g", dtype == CB_F64 ? 17 : 9, isnan(value) ? NAN : value);
  } else if (is_signed_integer(dtype)) {
    snprintf(text, size, "%" PRId64, (int64_t)widened);
  } else {
    snprintf(text, size, "%" PRIu64, widened);
  }
}

/* Runs again the one item that found a wrong element, to learn its values. */
static Status convict_element(Contest *contest, Lane *lane, TaskKind kind, uint64_t index) {
  const Task *task = &contest->task;
  const bool input = kind == TASK_FIND_CHANGE;
  Findings found;
  TRY(clear_findings(contest));
  TRY(run_items(contest, *task, kind, input ? index : answer_item(task, index), 1));
  TRY(read_findings(contest, &found));
  const cb_dtype dtype = input ? task->problem.dtype : cb_output_dtype(&task->problem);
  char expected[sizeof lane->row.result];
  char actual[sizeof lane->row.result];
  format_value(expected, sizeof expected, found.expected, dtype);
  format_value(actual, sizeof actual, found.actual, dtype);
  lane_retire(lane, ROW_WRONG, "%s at index %" PRIu64 ": expected %s, actual %s, on %s",
              input ? "changed its input" : "wrong output", index, expected, actual,
              contest->users_data ? "the input file" : pattern_names[task->dataset.pattern]);
  return STATUS_OK;
}

static Status convict_changed_input(Contest *contest, Lane *lane) {
  Findings found = {0};
  if (!contest->users_data) {
    TRY(clear_findings(contest));
    TRY(run(contest, TASK_FIND_CHANGE, contest->task.problem.n));
    TRY(read_findings(contest, &found));
  }
  if (found.not_wrong_index)
    return convict_element(contest, lane, TASK_FIND_CHANGE, ~found.not_wrong_index);
  lane_retire(lane, ROW_WRONG, "changed its input");
  return STATUS_OK;
}

static Status convict_overrun(Contest *contest, Lane *lane, uint64_t byte) {
  const cb_problem *problem = &lane->problem;
  const struct {
    const char *name;
    uint64_t count;
    cb_dtype dtype;
  } buffers[] = {{"input", problem->n, problem->dtype},
                 {"output", cb_output_count(problem), cb_output_dtype(problem)},
                 {"scratch", lane->plan.scratch_bytes, CB_U8}};
  const uint64_t guard = byte / GUARD_BYTES;
  const bool after = guard % 2 == 1;
  const cb_dtype dtype = buffers[guard / 2].dtype;
  const int64_t size = (int64_t)cb_dtype_size(dtype);
  const int64_t guard_start = after ? (int64_t)buffers[guard / 2].count : -GUARD_BYTES / size;
  const int64_t index = guard_start + ((int64_t)(byte % GUARD_BYTES) / size);

  const char *starts[] = {contest->in.start, contest->out.start, lane->buffers.scratch};
  uint64_t bits = 0;
  TRY(device_read(contest->device, &bits, starts[guard / 2] + (index * size), (size_t)size,
                  &contest->error));
  char actual[sizeof lane->row.result];
  format_value(actual, sizeof actual, widen(bits, dtype), dtype);
  lane_retire(lane, ROW_WRONG,
              "wrote %s of its %s at index %" PRId64 ": expected an untouched guard, actual %s",
              after ? "past the end" : "before the start", buffers[guard / 2].name, index, actual);
  return STATUS_OK;
}

Status convict(Contest *contest, Lane *lane, const Findings *found) {
  if (found->not_guard_byte) return convict_overrun(contest, lane, ~found->not_guard_byte);
  if (found_damage(contest, found)) return convict_changed_input(contest, lane);
  return convict_element(contest, lane, answer_task(&contest->task), ~found->not_wrong_index);
}

Status read_result(Contest *contest, Lane *lane) {
  const cb_dtype dtype = cb_output_dtype(&lane->problem);
  const size_t size = cb_dtype_size(dtype);
  uint64_t bits = 0;
  TRY(device_read(contest->device, &bits, contest->out.start + contest->out.bytes - size, size,
                  &contest->error));
  format_value(lane->row.result, sizeof lane->row.result, widen(bits, dtype), dtype);
  return STATUS_OK;
}
