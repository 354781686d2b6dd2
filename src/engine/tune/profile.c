/* What a profile's rules mean. profile_file.c reads and writes them. */
#include "engine/tune/profile.h"

#include "device/call.h"
#include "device/registry.h"

Coverage coverage_of(const cb_problem *problem, uint64_t first_n, uint64_t last_n) {
  return (Coverage){cb_job_of(problem), (int)cb_dtype_size(problem->dtype), first_n, last_n};
}

static bool overlap(Coverage a, Coverage b) {
  return a.job == b.job && a.element_bytes == b.element_bytes && a.first_n <= b.last_n &&
         b.first_n <= a.last_n;
}

void profile_replace(Profile *profile, Coverage covered, const TuningRule *rules, int count) {
  int kept = 0;
  for (int i = 0; i < profile->count; i++)
    if (!overlap(profile->rules[i].covers, covered)) profile->rules[kept++] = profile->rules[i];
  for (int i = 0; i < count && kept < MAX_RULES; i++) profile->rules[kept++] = rules[i];
  profile->count = kept;
}

const cb_strategy *rule_strategy(const Profile *profile, const TuningRule *rule) {
  return find_strategy(registry_strategies(profile->on_cpu), rule->strategy);
}

/* A profile may come from another release, whose strategies differ. */
static bool can_follow(const TuningRule *rule, const cb_strategy *strategy,
                       const cb_problem *problem) {
  const unsigned needed = CB_CAN_SHAPE | (rule->pick ? CB_REPRODUCIBLE : 0);
  char reason[REASON_SIZE];
  return strategy && (strategy->flags & needed) == needed &&
         strategy_admits(strategy, problem, reason);
}

const TuningRule *find_rule(const Profile *profile, const cb_problem *problem, const char *name) {
  const bool like_those_tuned = problem->algo != CB_CG && problem->op <= CB_MAX &&
                                problem->segments == 1 && problem->steps == 1 &&
                                !cb_special_needs(problem);
  if (!like_those_tuned) return NULL;
  const Coverage here = coverage_of(problem, problem->n, problem->n);
  for (const TuningRule *rule = profile->rules; rule < profile->rules + profile->count; rule++)
    if (overlap(rule->covers, here) && same_name(name, rule->pick ? "auto" : rule->strategy) &&
        can_follow(rule, rule_strategy(profile, rule), problem))
      return rule;
  return NULL;
}
