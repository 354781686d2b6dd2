#include "device/call.h"

#include "core/names.h"

/* What a strategy that lists no types or operators is taken to mean. */
static const uint64_t FIRST_DTYPES = CB_BIT(CB_U64 + 1) - 1;
static const uint64_t FIRST_OPS = CB_BIT(CB_ARGMAX + 1) - 1;

static bool lacks(char reason[REASON_SIZE], const char *feature) {
  return cb_refuse(reason, "this strategy does not support %s", feature);
}

bool strategy_admits(const cb_strategy *strategy, const cb_problem *problem,
                     char reason[REASON_SIZE]) {
  const Job *job = cb_job_of(problem);
  const uint64_t dtypes = strategy->dtypes ? strategy->dtypes : FIRST_DTYPES;
  const uint64_t ops = strategy->ops ? strategy->ops : FIRST_OPS;
  /* One that this build lacks can do nothing, and its summary says what it needs. */
  if (!strategy->flags) return cb_refuse(reason, "not in this build: %s", strategy->summary);
  if (!(strategy->flags & job->capability))
    return problem->algo == CB_CG ? lacks(reason, "-a cg")
                                  : cb_refuse(reason, "this strategy does not %s", job->name);
  const unsigned needs = cb_special_needs(problem), missing = needs & ~strategy->flags;
  const bool has_equal_rows = problem->segments > 1 && !(needs & (CB_CAN_COLUMNS | CB_CAN_RAGGED));
  if (has_equal_rows && !(strategy->flags & CB_CAN_SEGMENTS)) return lacks(reason, "--segments");
  if (missing & CB_CAN_COLUMNS) return lacks(reason, "an --axis other than the last");
  if (missing & CB_CAN_RAGGED) return lacks(reason, "--ragged");
  if (missing & CB_CAN_REVERSE) return lacks(reason, "--reverse");
  if (missing & CB_CAN_WIDEN)
    return lacks(reason, problem->dtype == CB_BOOL ? "bool with a wider result" : "--out-dtype");
  if (missing & CB_CAN_PROPAGATE_NAN) return lacks(reason, "--nan propagate");
  if (problem->algo != CB_CG && problem->steps > 1 && !(strategy->flags & CB_CAN_STEPS))
    return lacks(reason, "--steps");
  if (!(dtypes & CB_BIT(problem->dtype))) return lacks(reason, dtype_names[problem->dtype]);
  if (!(ops & CB_BIT(problem->op))) return lacks(reason, op_name_of(problem));
  return true;
}

int call_plan(Call *call, const cb_device *device) {
  cb_device sized = *device;
  sized.size = sizeof sized;
  call->problem.size = sizeof call->problem;
  call->plan = (cb_plan){.size = sizeof call->plan, .context = call->strategy->context};
  const int code = call->strategy->plan(&call->problem, &sized, &call->plan);
  call->plan.note[sizeof call->plan.note - 1] = 0;
  call->planned = code == CB_OK;
  return code;
}

int call_prepare(Call *call) {
  if (!call->strategy->prepare) return CB_OK;
  return call->strategy->prepare(&call->problem, &call->plan, &call->buffers);
}

int call_enqueue(void *call) {
  const Call *bound = call;
  return bound->strategy->enqueue(&bound->problem, &bound->plan, &bound->buffers);
}

void call_release(Call *call) {
  if (call->planned && call->strategy->release) call->strategy->release(&call->plan);
  call->planned = false;
}
