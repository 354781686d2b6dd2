#include "engine/race/key.h"

#include "engine/race/stages.h"

enum { LINE_BYTES = 256 };

static size_t bytes_of_one_key(const Race *race) {
  const uint64_t words = race->output->shape.count + race->task.problem.segments;
  return groups_of(LINE_BYTES, words * sizeof(uint64_t)) * LINE_BYTES;
}

size_t key_bytes(const Race *race) {
  const cb_problem *problem = &race->task.problem;
  if (!has_key(problem)) return 0;
  return LINE_BYTES + (KEPT_KEYS * bytes_of_one_key(race)) +
         (problem->algo == CB_CG ? solver_bytes(problem) : 0);
}

/* The keys take the place of the tree's nodes, and the solver's vectors follow them. */
static char *memory_of_key(const Race *race, int index) {
  const uintptr_t first = groups_of(LINE_BYTES, (uintptr_t)race->task.tree.nodes) * LINE_BYTES;
  return (char *)first + (index * bytes_of_one_key(race));
}

/* Each load but that of the timed data has a seed of its own, and each set of edits a serial. */
static bool is_for_inputs(const KeptKey *kept, const Task *task) {
  const TestData *data = &task->data;
  return kept->is_filled && kept->data.seed == data->seed &&
         kept->data.window_start == data->window_start &&
         kept->data.window_length == data->window_length && kept->serial == task->edits.serial;
}

Status update_key(Race *race) {
  Task *task = &race->task;
  if (!has_key(&task->problem)) return STATUS_OK;
  const int index = task->edits.count > 0;
  KeptKey *kept = &race->keys[index];
  if (!is_for_inputs(kept, task)) {
    uint64_t *words = (uint64_t *)memory_of_key(race, index);
    *kept = (KeptKey){.key = {words, (double *)(words + race->output->shape.count), 1, 0},
                      .data = task->data,
                      .serial = task->edits.serial};
    TRY(task->problem.algo == CB_CG
            ? solve_for_key(race, memory_of_key(race, KEPT_KEYS), &kept->key)
            : ask_plugin_for_key(race, &kept->key));
    kept->is_filled = true;
  }
  task->key = kept->key;
  return STATUS_OK;
}

void forget_keys(Race *race) {
  for (int i = 0; i < KEPT_KEYS; i++) race->keys[i].is_filled = false;
}
