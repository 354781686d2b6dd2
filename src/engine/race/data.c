#include "engine/race/data.h"

#include "engine/race/key.h"
#include "engine/race/probes.h"
#include "harness/exact.h"

enum { SPOTS = 1024, SMALL_SHARE_OF_CACHE = 8 };

Status run_items(Race *race, Task task, TaskKind kind, uint64_t first, uint64_t count) {
  task.kind = kind;
  task.first = first;
  task.count = count;
  return count ? race->device->ops->run_task(race->device, &task, &race->error) : STATUS_OK;
}

static Status clear_ledger(Race *race, size_t bytes) {
  return race->device->ops->fill(race->device, (Region){(char *)race->task.ledger, bytes}, 0,
                                 &race->error);
}

Status clear_findings(Race *race) { return clear_ledger(race, sizeof(Findings)); }

static Status read_ledger(Race *race, Ledger *ledger) {
  return device_read(race->device, ledger, race->task.ledger, offsetof(Ledger, log.count),
                     &race->error);
}

Status read_findings(Race *race, Findings *found) {
  return device_read(race->device, found, race->task.ledger, sizeof *found, &race->error);
}

/* The race's task, aimed at one of its arrays. Each input has data of its own. */
static Task task_on(const Race *race, const DeviceArray *array) {
  Task task = race->task;
  task.target = array->memory.start;
  task.target_bytes = array->memory.bytes;
  task.problem.dtype = array->shape.dtype;
  task.data.operand = (int)(array - race->arrays);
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

DeviceArray guarded_array(const Race *race, const Candidate *candidate, int index) {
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
                     .ledger = race->task.ledger};
  return run_items(race, task, TASK_GENERATE, 0, candidate->call.plan.scratch_bytes);
}

const void *users_array(const Race *race, const DeviceArray *input) {
  if (input == offsets_array(race)) return race->offsets;
  return race->task.data.pattern == PATTERN_RANDOM ? race->setup.inputs[input - race->arrays]
                                                   : NULL;
}

static Status load_input(Race *race, const DeviceArray *input) {
  const void *given = users_array(race, input);
  if (!given) return run_items(race, task_on(race, input), TASK_GENERATE, 0, input->shape.count);
  return race->device->ops->copy(race->device, input->memory.start, given, input->memory.bytes,
                                 &race->error);
}

static Status apply_edits(Race *race, Edits edits) {
  const bool changes = edits.count > 0 || race->task.edits.count > 0;
  race->task.edits = edits;
  if (changes) race->exact_tree_is_current = false;
  TRY(run_items(race, task_on(race, race->arrays), TASK_EDIT, 0, changes));
  return update_key(race);
}

Status edit_input(Race *race, Edits edits) {
  race->edit_sets++;
  if (edits.count > 0) edits.serial = race->edit_sets;
  return apply_edits(race, edits);
}

Status edit_for_sample(Candidate *candidate) {
  Race *race = candidate->race;
  if (!has_key(&race->task.problem)) return edit_input(race, sample_edits(race));
  /* A warm sample follows a call on the data as it is now. */
  if (race->setup.cache == CACHE_WARM) candidate->saw_edits = race->task.edits.count > 0;
  candidate->saw_edits = !candidate->saw_edits;
  race->edit_sets++;
  return apply_edits(race, candidate->saw_edits ? sample_edits(race) : NO_EDITS);
}

Status load_data(Race *race, TestData data, Edits edits) {
  Task *task = &race->task;
  task->data = data;
  task->edits = NO_EDITS;
  race->exact_tree_is_current = false;
  turn_offsets(race, data.mirrors_rows);
  /* The offsets come last among the inputs, and the others are generated by them. */
  for (int i = task->input_count - 1; i >= 0; i--) TRY(load_input(race, &race->arrays[i]));
  for (task->level = 0; task->level < task->tree.levels; task->level++)
    TRY(run_items(race, *task, task->level ? TASK_REDUCE_LEVEL : TASK_REDUCE_CHUNKS, 0,
                  task->tree.width[task->level] * data.rows.lines));
  Ledger ledger;
  TRY(clear_ledger(race, sizeof ledger));
  TRY(hash_inputs(race));
  TRY(read_ledger(race, &ledger));
  race->input_hash = ledger.findings.input_hash;
  return apply_edits(race, edits);
}

static TestData next_data(Race *race, Pattern pattern) {
  const cb_problem *problem = &race->task.problem;
  race->loads++;
  const uint64_t seed = random_bits(race->setup.seed, pattern == PATTERN_RANDOM ? 0 : race->loads);
  Rows rows = race->rows;
  if (offsets_array(race)) rows.offsets = offsets_array(race)->memory.start;
  TestData data =
      make_test_data(problem, rows, pattern, seed, race->job->test_patterns(problem).largest_whole);
  if (problem->op == CB_PLUGIN_OP) data.factors = factors_of_plugin(problem);
  /* Whatever a strategy keeps of the offsets that it sees first is then wrong. */
  data.mirrors_rows = race->loads == 1 && pattern != PATTERN_RANDOM;
  if (race->loads == 1) race->first_data = data;
  return data;
}

Status load_pattern(Race *race, Pattern pattern) {
  return load_data(race, next_data(race, pattern), NO_EDITS);
}

Status load_hand(Race *race, uint64_t hands, uint64_t turn) {
  TestData data = next_data(race, PATTERN_SPARSE);
  data.hands = hands;
  data.hand = ((random_bits(race->setup.seed, 0) % hands) + turn) % hands;
  return load_data(race, data, NO_EDITS);
}

Status load_hard_sums(Race *race, Pattern pattern, uint64_t turn) {
  TestData data = next_data(race, pattern);
  data.variant = (random_bits(race->setup.seed, 0) % variant_count(pattern)) +
                 (turn * race->task.problem.segments);
  return load_data(race, data, NO_EDITS);
}

/* Poisons evenly spaced elements, from a start that changes with the edits. */
static Status spot_output(Race *race, uint8_t poison) {
  const ArrayShape *shape = &race->output->shape;
  Task task = task_on(race, race->output);
  task.stride = groups_of(SPOTS, shape->count);
  task.poison = poison * 0x0101010101010101ULL;
  const uint64_t start = random_bits(race->setup.seed, race->edit_sets) % task.stride;
  task.target = race->output->memory.start + (start * cb_dtype_size(shape->dtype));
  return run_items(race, task, TASK_POISON, 0, groups_of(task.stride, shape->count - start));
}

Status prefill_output(Race *race, Prefill prefill, uint8_t poison) {
  Device *device = race->device;
  const Region output = race->output->memory;
  if (prefill == OUTPUT_KEPT) return STATUS_OK;
  if (prefill == OUTPUT_SPOTTED &&
      output.bytes > device->info.limits.l2_bytes / SMALL_SHARE_OF_CACHE)
    return spot_output(race, poison);
  return device->ops->fill(device, output, prefill == OUTPUT_ZEROED ? 0 : poison, &race->error);
}

static Task task_for(const Race *race, const Candidate *candidate) {
  Task task = race->task;
  task.tolerance = candidate->tolerances[task.data.pattern];
  return task;
}

static TaskKind checking_kind(const Race *race, const Candidate *candidate) {
  if (must_be_exact(candidate)) return TASK_CHECK_EXACTLY;
  return has_key(&race->task.problem) ? TASK_COMPARE_OUTPUT : TASK_CHECK_OUTPUT;
}

static uint64_t item_checking(const Race *race, TaskKind kind, uint64_t index) {
  if (kind == TASK_CHECK_EXACTLY) return item_checking_exactly(&race->task, index);
  return kind == TASK_COMPARE_OUTPUT ? index : race->job->item_checking(&race->task, index);
}

static Status update_exact_tree(Race *race) {
  Task task = race->task;
  if (race->exact_tree_is_current) return STATUS_OK;
  for (task.level = 0; task.level < task.exact_tree.levels; task.level++)
    TRY(run_items(race, task, TASK_SUM_EXACTLY, 0,
                  task.exact_tree.width[task.level] * race->rows.lines));
  race->exact_tree_is_current = true;
  return STATUS_OK;
}

static Status check_outputs(Race *race, Task task, TaskKind kind) {
  if (kind == TASK_CHECK_EXACTLY) TRY(update_exact_tree(race));
  return run_items(race, task, kind, 0,
                   item_checking(race, kind, race->output->shape.count - 1) + 1);
}

static Status check_answer(Race *race, const Candidate *candidate, bool between_calls) {
  Task task = task_for(race, candidate);
  task.between_calls = between_calls;
  return check_outputs(race, task, checking_kind(race, candidate));
}

Status inspect_by_other_reference(Race *race, const Candidate *candidate, Findings *found) {
  TRY(clear_findings(race));
  TRY(check_outputs(race, race->task,
                    must_be_exact(candidate) ? TASK_CHECK_OUTPUT : TASK_CHECK_EXACTLY));
  return read_findings(race, found);
}

Status inspect(Race *race, const Candidate *candidate, int what, Findings *found) {
  TRY(clear_findings(race));
  if (what & INSPECT_ANSWER) TRY(check_answer(race, candidate, false));
  if (what & INSPECT_HASH) TRY(hash(race, race->output, TASK_HASH_OUTPUT));
  if (what & INSPECT_DAMAGE) {
    TRY(hash_inputs(race));
    TRY(run_on_guards(race, candidate, TASK_CHECK_GUARDS));
  }
  Ledger ledger;
  TRY(read_ledger(race, &ledger));
  *found = ledger.findings;
  if (what & INSPECT_DAMAGE) found->input_hash -= race->input_hash + ledger.log.hash_change;
  return STATUS_OK;
}

Status inspect_batch(Race *race, Candidate *candidate, Findings *found) {
  TRY(clear_findings(race));
  if (race->setup.cache == CACHE_COLD) TRY(race->device->ops->flush(race->device, &race->error));
  for (int i = 0; i < calls_per_sample(race); i++) {
    TRY(queue_call(candidate, race->setup.launch));
    TRY(collect_answer(candidate, race->setup.launch));
    TRY(check_answer(race, candidate, true));
  }
  return read_findings(race, found);
}

Status inspect_item(Race *race, const Candidate *candidate, uint64_t index, Findings *found) {
  TRY(clear_findings(race));
  const TaskKind kind = checking_kind(race, candidate);
  TRY(run_items(race, task_for(race, candidate), kind, item_checking(race, kind, index), 1));
  return read_findings(race, found);
}

Status find_change_in(Race *race, const DeviceArray *input, uint64_t first, uint64_t count,
                      Findings *found) {
  TRY(clear_findings(race));
  TRY(run_items(race, task_on(race, input), TASK_FIND_CHANGE, first, count));
  return read_findings(race, found);
}
