#include "cli/run/cases.h"

#include "cli/flags.h"
#include "cli/strategies.h"
#include "device/registry.h"

#include <inttypes.h>
#include <stdio.h>

static Status adopt_input(Run *run, uint64_t flags_given, Error *error) {
  CaseFlags *flags = &run->flags;
  TRY(npy_input_open(flags->input, &run->input, error));
  const int64_t count = (int64_t)run->input.count;
  const cb_dtype dtype = run->input.dtype;
  if (flag_given(&run_command, flags_given, "size") &&
      (flags->sizes.count > 1 || flags->sizes.items[0] != count))
    return fail(error, STATUS_USAGE, "--input sets the size, to %" PRId64 ": leave out --size",
                count);
  if (flag_given(&run_command, flags_given, "dtype") &&
      (flags->dtypes.count > 1 || flags->dtypes.items[0] != dtype))
    return fail(error, STATUS_USAGE, "--input sets the dtype, to %s: leave out --dtype",
                dtype_names[dtype]);
  flags->sizes.count = flags->dtypes.count = 1;
  flags->sizes.items[0] = count;
  flags->dtypes.items[0] = dtype;
  return STATUS_OK;
}

static double count_combinations(const CaseFlags *flags) {
  return (double)flags->algos.count * flags->ops.count * flags->dtypes.count * flags->sizes.count *
         flags->segments.count * flags->steps.count * flags->offsets.count * flags->caches.count *
         flags->timings.count * flags->launches.count;
}

int setup_count(const Run *run) { return (int)count_combinations(&run->flags); }

static Status check_some_setup_is_possible(const Run *run, Error *error) {
  char reason[REASON_SIZE] = "";
  for (int i = setup_count(run) - 1; i >= 0; i--) {
    const Race setup = setup_at(run, i);
    if (!is_impossible(&setup.problem, reason)) return STATUS_OK;
  }
  return fail(error, STATUS_USAGE, "%s", reason);
}

Status run_prepare(const RunSettings *settings, uint64_t flags_given, Run *run, Error *error) {
  run->flags = settings->cases;
  run->label = settings->output.label;
  TRY(parse_strategies(&run->flags.strategies, &run->strategies, error));
  if (run->flags.input) TRY(adopt_input(run, flags_given, error));
  const double setups = count_combinations(&run->flags);
  if (setups > MAX_CASES)
    return fail(error, STATUS_USAGE,
                "the lists multiply to %.0f cases or more, and a sweep holds at most %d", setups,
                MAX_CASES);
  return check_some_setup_is_possible(run, error);
}

void run_close(Run *run) { npy_input_close(&run->input); }

/* Takes one digit off a mixed-radix index. An empty list stands for a single 0. */
static int64_t pick(const List *list, int *index) {
  if (!list->count) return 0;
  const int64_t item = list->items[*index % list->count];
  *index /= list->count;
  return item;
}

Race setup_at(const Run *run, int index) {
  const CaseFlags *flags = &run->flags;
  Race race = {.reps = flags->reps,
               .time_limit_s = flags->time_limit_s,
               .timeout_s = flags->timeout_s,
               .calls = flags->check_calls,
               .seed = flags->seed,
               .baseline = !flags->no_baseline,
               .input = run->input.elements};
  race.launch = (LaunchMode)pick(&flags->launches, &index);
  race.timing = (TimingMode)pick(&flags->timings, &index);
  race.cache = (CacheMode)pick(&flags->caches, &index);
  race.problem.offset = (uint64_t)pick(&flags->offsets, &index);
  race.problem.steps = (uint32_t)pick(&flags->steps, &index);
  race.problem.segments = (uint64_t)pick(&flags->segments, &index);
  race.problem.n = (uint64_t)pick(&flags->sizes, &index);
  race.problem.dtype = (cb_dtype)pick(&flags->dtypes, &index);
  race.problem.op = (cb_op)pick(&flags->ops, &index);
  race.problem.algo = (cb_algo)pick(&flags->algos, &index);
  return race;
}

bool is_impossible(const cb_problem *problem, char reason[REASON_SIZE]) {
  const bool reduces = problem->algo == CB_REDUCE;
  if (!reduces && cb_op_is_arg(problem->op))
    snprintf(reason, REASON_SIZE, "'%s' is an operator for reduce, not for %s",
             op_names[problem->op], algo_names[problem->algo]);
  else if (problem->n % problem->segments)
    snprintf(reason, REASON_SIZE, "'%" PRIu64 "' segments do not divide n=%" PRIu64 " evenly",
             problem->segments, problem->n);
  else if (problem->steps > 1 && !(reduces && problem->op == CB_SUM && problem->segments == 1))
    snprintf(reason, REASON_SIZE, "'%" PRIu32 "' steps need a sum reduction with one segment",
             problem->steps);
  else
    return false;
  return true;
}

bool is_artefact_of_all(const Run *run, const cb_problem *problem) {
  cb_problem plainer = *problem;
  if (run->flags.algos.all) plainer.algo = CB_REDUCE;
  if (run->flags.ops.all) plainer.op = CB_SUM;
  char reason[REASON_SIZE];
  return is_impossible(problem, reason) && !is_impossible(&plainer, reason);
}

/* The walk's strategy: first those that `all` adds, then the named ones. False past the last.
 * The case's name is NULL where the strategy does not enter. */
static bool look_up_strategy(const CaseWalk *walk, Case *next) {
  const List *named = &walk->run->strategies;
  const cb_strategy *const *registered = registry_strategies(walk->on_cpu);
  int implied = 0;
  while (named->all && registered[implied]) implied++;
  if (walk->strategy >= implied + named->count) return false;

  const bool by_all = walk->strategy < implied;
  const char *name = by_all ? registered[walk->strategy]->name
                            : strategy_names.names[named->items[walk->strategy - implied]];
  const cb_strategy *strategy = find_strategy(registered, name);
  *next = (Case){.strategy = name, .entrant.strategy = strategy};
  if (!is_impossible(walk->problem, next->refusal)) {
    if (!strategy)
      snprintf(next->refusal, REASON_SIZE, "not among the strategies of %s",
               walk->on_cpu ? "the CPU device" : "GPUs in this build");
    else if (strategy_admits(strategy, walk->problem, next->refusal, REASON_SIZE))
      next->refusal[0] = 0;
  }
  if (by_all && (next->refusal[0] || list_has(named, find_choice(&strategy_names, name))))
    next->strategy = NULL;
  return true;
}

bool next_case(CaseWalk *walk, Case *next) {
  if (is_artefact_of_all(walk->run, walk->problem)) return false;
  for (; look_up_strategy(walk, next); walk->strategy++, walk->shape = 0) {
    if (!next->strategy) continue;
    int beyond_last = walk->shape++;
    if (!next->refusal[0] && (next->entrant.strategy->flags & CB_CAN_SHAPE)) {
      next->entrant.grid = (int)pick(&walk->run->flags.grids, &beyond_last);
      next->entrant.block = (int)pick(&walk->run->flags.blocks, &beyond_last);
    }
    if (!beyond_last) return true;
  }
  return false;
}

void describe_problem(const cb_problem *problem, char *text, size_t size) {
  char count[24];
  format_number(problem->n, count, sizeof count);
  snprintf(text, size, "%s %s %s n=%s", algo_names[problem->algo], op_names[problem->op],
           dtype_names[problem->dtype], count);
}
