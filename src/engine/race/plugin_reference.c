/* Asks a plugin's operator for its answers, row by row, on a copy of the inputs. */
#include "device/cpu_system.h"
#include "engine/race/key.h"
#include "engine/race/stages.h"

#include <omp.h>
#include <stdlib.h>

enum { ELEMENTS_WORTH_THREADS = 1 << 16 };

/* Parts of race->host_memory. */
typedef struct {
  uint64_t *expected;
  double *scales;
  cb_value *rows; /* for each thread, room for the operands and the answers of one row */
  char *inputs[2];
} Copies;

static int thread_count(const Race *race) {
  const cb_problem *problem = &race->task.problem;
  const uint64_t fitting = 4 * problem->n / race->rows.longest;
  if (problem->n < ELEMENTS_WORTH_THREADS) return 1;
  return (int)lesser(lesser(problem->segments, fitting), (uint64_t)omp_get_max_threads());
}

static uint64_t values_per_thread(const Race *race) {
  return (cb_operand_count(&race->task.problem) + 1) * (race->rows.longest + 1);
}

static uint64_t words_per_input(const Race *race) {
  return groups_of(sizeof(uint64_t), race->arrays[0].memory.bytes);
}

static uint64_t host_words(const Race *race) {
  const cb_problem *problem = &race->task.problem;
  return race->output->shape.count + problem->segments +
         (thread_count(race) * values_per_thread(race)) +
         (cb_operand_count(problem) * words_per_input(race));
}

Status reserve_host_memory(Race *race) {
  if (race->task.problem.op != CB_PLUGIN_OP) return STATUS_OK;
  const size_t bytes = host_words(race) * sizeof(uint64_t);
  race->host_memory = bytes <= system_free_memory() ? malloc(bytes) : NULL;
  if (!race->host_memory) skip_for_host_memory(race, bytes, "the operator's reference");
  return STATUS_OK;
}

static Copies copies_of(const Race *race) {
  Copies copies = {.expected = race->host_memory};
  copies.scales = (double *)(copies.expected + race->output->shape.count);
  copies.rows = (cb_value *)(copies.scales + race->task.problem.segments);
  copies.inputs[0] = (char *)(copies.rows + (thread_count(race) * values_per_thread(race)));
  copies.inputs[1] = copies.inputs[0] + (words_per_input(race) * sizeof(uint64_t));
  return copies;
}

/* The identity is left out, since it may stand for an infinity. */
static double largest_answer(const cb_value *answers, uint64_t length) {
  double largest = 0;
  for (uint64_t i = 1; i <= length; i++) {
    const double size = finite_size(answers[i].real);
    if (size > largest) largest = size;
  }
  return largest;
}

static void answer_row(const Race *race, const Copies *copies, uint64_t number, cb_value *values) {
  const cb_problem *problem = &race->task.problem;
  const cb_dtype dtype = problem->dtype;
  const uint32_t operands = cb_operand_count(problem);
  const Row row = row_at(problem, &race->rows, number);
  const Line line = line_at(problem, &race->rows, row.line);
  cb_value *next = values;
  for (uint32_t operand = 0; operand < operands; operand++)
    for (uint64_t i = row.begin; i < row.begin + row.length; i++)
      next++->whole = widen(load_bits(copies->inputs[operand], index_in(line, i), dtype), dtype);
  cb_value *answers = next;
  problem->plugin_op->reference(values, operands == 2 ? values + row.length : NULL, row.length,
                                answers);
  copies->scales[number] = cb_dtype_is_float(dtype) ? largest_answer(answers, row.length) : 0;
  if (problem->algo == CB_REDUCE) {
    copies->expected[number] = answers[row.length].whole;
    return;
  }
  answers += problem->algo == CB_INCLUSIVE_SCAN;
  for (uint64_t i = 0; i < row.length; i++)
    copies->expected[index_in(line, row.begin + i)] = answers[i].whole;
}

Status ask_plugin_for_key(Race *race, const AnswerKey *key) {
  const cb_problem *problem = &race->task.problem;
  Device *device = race->device;
  const Copies copies = copies_of(race);
  for (uint32_t i = 0; i < cb_operand_count(problem); i++) {
    const Region input = race->arrays[i].memory;
    TRY(device_read(device, copies.inputs[i], input.start, input.bytes, &race->error));
  }
  const uint64_t room = values_per_thread(race);
  watchdog_arm(fmax(device->timeout_s, DEFAULT_TIMEOUT_S));
#pragma omp parallel for schedule(guided) num_threads(thread_count(race))
  for (uint64_t row = 0; row < problem->segments; row++)
    answer_row(race, &copies, row, copies.rows + (omp_get_thread_num() * room));
  watchdog_disarm(0);
  /* The scales follow the expected values on the device too. */
  const size_t bytes = (size_t)((char *)copies.rows - (char *)copies.expected);
  TRY(device->ops->copy(device, key->expected, copies.expected, bytes, &race->error));
  return device_wait(device, &race->error);
}

static cb_value value_from(cb_dtype dtype, uint64_t whole) {
  return (cb_value){.whole = cb_dtype_is_float(dtype) ? bits_of_double((double)whole) : whole};
}

/* Whether an element of zeros, with ones in the inputs that `factors` names, changes no answer. */
static bool is_neutral(const cb_problem *problem, unsigned factors) {
  const cb_dtype dtype = problem->dtype;
  cb_value inputs[2][2], answers[3];
  for (int i = 0; i < 2; i++) {
    inputs[i][0] = value_from(dtype, dtype == CB_BOOL ? 1 : 3 + (2 * i));
    inputs[i][1] = value_from(dtype, (factors >> i) & 1);
  }
  problem->plugin_op->reference(inputs[0], cb_operand_count(problem) == 2 ? inputs[1] : NULL, 2,
                                answers);
  return answers[1].whole == answers[2].whole;
}

unsigned factors_of_plugin(const cb_problem *problem) {
  for (unsigned factors = 0; factors < 1U << cb_operand_count(problem); factors++)
    if (is_neutral(problem, factors)) return factors;
  return 0;
}
