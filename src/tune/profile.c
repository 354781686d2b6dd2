/* What a profile's rules mean. profile_file.c reads and writes them. */
#include "tune/profile.h"

#include "base/append.h"
#include "device/registry.h"

static bool overlap(Cell a, Cell b) {
  return a.scan == b.scan && a.element_bytes == b.element_bytes && a.first_n <= b.last_n &&
         b.first_n <= a.last_n;
}

void profile_replace(Profile *profile, Cell cell, const Rule *rules, int count) {
  int kept = 0;
  for (int i = 0; i < profile->count; i++)
    if (!overlap(profile->rules[i].cell, cell)) profile->rules[kept++] = profile->rules[i];
  for (int i = 0; i < count && kept < MAX_RULES; i++) profile->rules[kept++] = rules[i];
  profile->count = kept;
}

/* A profile may come from another release, whose strategies differ. */
static bool can_follow(const Rule *rule, const cb_strategy *strategy, const cb_problem *problem) {
  const unsigned needed = CB_CAN_SHAPE | (rule->pick ? CB_REPRODUCIBLE : 0);
  char reason[200];
  return strategy && (strategy->flags & needed) == needed &&
         strategy_admits(strategy, problem, reason, sizeof reason);
}

Tuned profile_apply(const Profile *profile, const cb_problem *problem, const char *name,
                    Entrant entrant) {
  Tuned tuned = {.entrant = entrant};
  const bool like_those_tuned =
      problem->segments == 1 && problem->steps == 1 && !cb_op_is_arg(problem->op);
  if (entrant.block || entrant.grid || !like_those_tuned) return tuned;
  const Cell cell = {problem->algo != CB_REDUCE, (int)cb_dtype_size(problem->dtype), problem->n,
                     problem->n};
  for (const Rule *rule = profile->rules; rule < profile->rules + profile->count; rule++) {
    if (!overlap(rule->cell, cell) || !same_name(name, rule->pick ? "auto" : rule->strategy))
      continue;
    const cb_strategy *strategy =
        find_strategy(registry_strategies(profile->on_cpu), rule->strategy);
    if (!can_follow(rule, strategy, problem)) continue;
    tuned.entrant = (Entrant){strategy, rule->block, rule->grid};
    APPEND(tuned.note, "%s%s by tuning profile %s", rule->pick ? strategy->name : "shaped",
           rule->pick ? ", picked" : "", profile->name);
    break;
  }
  return tuned;
}
