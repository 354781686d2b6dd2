#include "engine/run/cases.h"

#include "device/registry.h"

#include <inttypes.h>

static double count_combinations(const Run *run) {
  double count = 1;
  for (int i = 0; i < SWEPT_COUNT; i++) count *= fmax(run->lists[i].count, 1);
  return count;
}

int setup_count(const Run *run) { return (int)count_combinations(run); }

Status check_run(const Run *run, Error *error) {
  if (count_combinations(run) > MAX_CASES)
    return fail(error, STATUS_USAGE,
                "the lists multiply to %.0f cases or more, and a sweep holds at most %d",
                count_combinations(run), MAX_CASES);
  char reason[REASON_SIZE] = "";
  for (int i = setup_count(run) - 1; i >= 0; i--) {
    const Setup setup = setup_at(run, i);
    if (setup_is_valid(&setup, reason)) return STATUS_OK;
  }
  return fail(error, STATUS_USAGE, "%s", reason);
}

/* Takes one digit off a mixed-radix index. An empty list stands for a single 0. */
static int64_t pick(const List *list, int *index) {
  if (!list->count) return 0;
  const int64_t item = list->items[*index % list->count];
  *index /= list->count;
  return item;
}

static cb_algo default_algo(const cb_problem *problem) {
  const bool only_scans =
      problem->op == CB_RECURRENCE ||
      (problem->op == CB_PLUGIN_OP && !(problem->plugin_op->flags & CB_CAN_REDUCE));
  return only_scans ? CB_INCLUSIVE_SCAN : CB_REDUCE;
}

/* f32 is the first of all the types. */
static cb_dtype default_dtype(const cb_problem *problem) {
  if (problem->op != CB_PLUGIN_OP) return CB_F32;
  return (cb_dtype)__builtin_ctzll(problem->plugin_op->dtypes);
}

static void take_own_defaults(const bool is_default[SWEPT_COUNT], cb_problem *problem) {
  if (is_default[SWEPT_ALGO]) problem->algo = default_algo(problem);
  if (is_default[SWEPT_DTYPE]) problem->dtype = default_dtype(problem);
  if (problem->algo != CB_CG) return;
  if (is_default[SWEPT_SIZE]) problem->n = (uint64_t)CG_DEFAULT_SIDE * CG_DEFAULT_SIDE;
  if (is_default[SWEPT_STEPS]) problem->steps = CG_DEFAULT_STEPS;
}

Setup setup_at(const Run *run, int index) {
  int64_t values[SWEPT_COUNT];
  for (int i = SWEPT_COUNT - 1; i >= 0; i--) values[i] = pick(&run->lists[i], &index);
  const int64_t plugin = values[SWEPT_OP] - CB_OP_COUNT;
  Setup setup = run->common;
  setup.problem = (cb_problem){.algo = (cb_algo)values[SWEPT_ALGO],
                               .op = plugin < 0 ? (cb_op)values[SWEPT_OP] : CB_PLUGIN_OP,
                               .plugin_op = plugin < 0 ? NULL : registry_operators()[plugin],
                               .dtype = (cb_dtype)values[SWEPT_DTYPE],
                               .n = (uint64_t)values[SWEPT_SIZE],
                               .segments = (uint64_t)values[SWEPT_SEGMENTS],
                               .steps = (uint32_t)values[SWEPT_STEPS],
                               .offset = (uint64_t)values[SWEPT_OFFSET],
                               .nan_rule = (cb_nan_rule)values[SWEPT_NAN],
                               .out_dtype = (cb_dtype)values[SWEPT_OUT_DTYPE],
                               .has_out_dtype = run->lists[SWEPT_OUT_DTYPE].count > 0,
                               .reverse = run->reverse};
  take_own_defaults(run->is_default, &setup.problem);
  if (cb_operand_count(&setup.problem) == 1) setup.inputs[1] = NULL;
  static const Geometry flat;
  setup.geometry = run->geometries ? &run->geometries[values[SWEPT_GEOMETRY]] : &flat;
  apply_geometry(setup.geometry, &setup.problem);
  setup.busy = (int)values[SWEPT_BUSY];
  setup.sms = (int)values[SWEPT_SMS];
  setup.cache = (CacheMode)values[SWEPT_CACHE];
  setup.timing = (TimingMode)values[SWEPT_TIMING];
  setup.launch = (LaunchMode)values[SWEPT_LAUNCH];
  return setup;
}

bool setup_is_valid(const Setup *setup, char reason[REASON_SIZE]) {
  const Geometry *geometry = setup->geometry;
  const cb_problem *problem = &setup->problem;
  if (problem->algo != CB_CG || gives_grid(geometry, problem)) return cb_is_valid(problem, reason);
  if (geometry->why_no_grid) return cb_refuse(reason, "%s", geometry->why_no_grid);
  return cb_refuse(reason,
                   "cg needs a grid, and the size '%" PRIu64
                   "' is not a square number: give --shape, such as 256x512",
                   problem->n);
}

bool is_artefact_of_all(const Run *run, const cb_problem *problem) {
  cb_problem plainer = *problem;
  if (run->lists[SWEPT_OP].all && problem->op <= CB_ARGMAX) plainer.op = CB_SUM;
  if (run->lists[SWEPT_ALGO].all && problem->algo != CB_CG)
    plainer.algo = problem->reverse ? CB_INCLUSIVE_SCAN : default_algo(&plainer);
  if (run->lists[SWEPT_DTYPE].all && problem->dtype != CB_BOOL)
    plainer.dtype = default_dtype(&plainer);
  if (run->lists[SWEPT_DTYPE].all || run->lists[SWEPT_OUT_DTYPE].all) plainer.has_out_dtype = false;
  char reason[REASON_SIZE];
  return !cb_is_valid(problem, reason) && cb_is_valid(&plainer, reason);
}

/* The race runs a plugin's stand-ins as `auto` and `cub`, so they must admit its operator. */
static bool admits(const cb_strategy *strategy, const cb_problem *problem,
                   char reason[REASON_SIZE]) {
  const cb_operator *op = problem->plugin_op;
  if (!op || operator_beside(strategy) == op) return strategy_admits(strategy, problem, reason);
  if (!takes_stand_in(strategy))
    return cb_refuse(reason, "this strategy does not support %s", op->name);
  const cb_strategy *stand_in = strategy_in_place_of(strategy, op);
  if (stand_in != strategy) return strategy_admits(stand_in, problem, reason);
  return cb_refuse(reason, "the operator %s has no %s_strategy", op->name, strategy->name);
}

static Case case_for(const CaseWalk *walk, const char *name) {
  Case made = {name, find_strategy(registry_strategies(walk->on_cpu), name)};
  if (!setup_is_valid(walk->setup, made.refusal)) return made;
  if (made.strategy)
    admits(made.strategy, &walk->setup->problem, made.refusal);
  else
    cb_refuse(made.refusal, "not among the strategies of %s",
              walk->on_cpu ? "the CPU device" : "GPUs in this build");
  return made;
}

/* First come the strategies that `all` adds, then the named ones. Only a named one gets a row where
 * it cannot run. */
bool next_case(CaseWalk *walk, Case *next) {
  if (is_artefact_of_all(walk->run, &walk->setup->problem)) return false;
  const TextList *named = &walk->run->strategies;
  const cb_strategy *const *registered = registry_strategies(walk->on_cpu);
  int implied = 0;
  while (named->all && registered[implied]) implied++;

  for (; walk->strategy < implied + named->count; walk->strategy++, walk->shape = 0) {
    const bool by_all = walk->strategy < implied;
    *next = case_for(walk, by_all ? registered[walk->strategy]->name
                                  : named->items[walk->strategy - implied]);
    const bool needs_naming = by_all && registered[walk->strategy]->flags & CB_ONLY_BY_NAME;
    if (by_all && (next->refusal[0] || needs_naming || find_text(named, next->name) >= 0)) continue;
    int beyond_last = walk->shape++;
    if (!next->refusal[0] && next->strategy && (next->strategy->flags & CB_CAN_SHAPE)) {
      next->grid = (int)pick(&walk->run->grids, &beyond_last);
      next->block = (int)pick(&walk->run->blocks, &beyond_last);
    }
    if (!beyond_last) return true;
  }
  return false;
}
