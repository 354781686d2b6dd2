#include "device/plugin_checks.h"

#include "core/names.h"
#include "workloads/workload.h"

#include <math.h>

enum { FIRST_VERSION_WITH_OPERATORS = 2 };

static Status check_name(const char *kind, const char *name, Error *error) {
  if (is_plain_name(name)) return STATUS_OK;
  return fail(error, STATUS_USAGE,
              "the %s name '%.60s' must start with a letter and have at most %d letters, digits, "
              "'-', '_' or '.'",
              kind, name ? name : "", MAX_NAME_LENGTH);
}

Status check_plugin_strategy(const cb_strategy *strategy, Error *error) {
  const char *name = strategy->name;
  TRY(check_name("strategy", name, error));
  if (!strategy->summary || !strategy->plan || !strategy->enqueue)
    return fail(error, STATUS_USAGE, "strategy '%s' needs a summary, plan and enqueue", name);
  for (const Job *const *job = cb_jobs; *job; job++)
    if (strategy->flags & (*job)->capability) return STATUS_OK;
  return fail(error, STATUS_USAGE,
              "strategy '%s' needs the flag CB_CAN_REDUCE or CB_CAN_SCAN, or else CB_CAN_CG", name);
}

static Status check_stand_in(const char *member, const cb_strategy *strategy, Error *error) {
  if (!strategy) return STATUS_OK;
  if (check_plugin_strategy(strategy, error))
    return fail(error, STATUS_USAGE, "the operator's %s: %.300s", member, error->message);
  if (strategy->ops & CB_BIT(CB_PLUGIN_OP) && !(strategy->flags & CB_ON_CPU)) return STATUS_OK;
  return fail(error, STATUS_USAGE,
              "the operator's %s must run on a GPU and have CB_BIT(CB_PLUGIN_OP) in its ops",
              member);
}

/* The first member that is not as strategy.h asks, with what it should be, or NULL. */
static const char *first_need(const cb_operator *op) {
  if (!op->flags || op->flags & ~(unsigned)(CB_CAN_REDUCE | CB_CAN_SCAN))
    return "flags of CB_CAN_REDUCE, CB_CAN_SCAN or both, and no others";
  if (!op->dtypes || op->dtypes >= CB_BIT(CB_DTYPE_COUNT))
    return "dtypes with the CB_BIT of each type that it takes, such as CB_BIT(CB_F32)";
  if (op->input_count != 1 && op->input_count != 2) return "an input_count of 1 or 2";
  if (!op->reference) return "a reference";
  if (isnan(op->tolerance) || op->tolerance < 0 || op->tolerance >= 1)
    return "a tolerance from 0 to below 1";
  return NULL;
}

Status check_plugin_operator(const cb_operator *op, Error *error) {
  if (op->interface_version < FIRST_VERSION_WITH_OPERATORS ||
      op->interface_version > CB_INTERFACE_VERSION)
    return fail(error, STATUS_USAGE,
                "its operator has interface version %d, and this coopbench has version %d: set it "
                "to CB_INTERFACE_VERSION, and rebuild with this release's strategy.h",
                op->interface_version, CB_INTERFACE_VERSION);
  TRY(check_name("operator", op->name, error));
  const char *need = first_need(op);
  if (need) return fail(error, STATUS_USAGE, "operator '%s' needs %s", op->name, need);
  TRY(check_stand_in("auto_strategy", op->auto_strategy, error));
  return check_stand_in("cub_strategy", op->cub_strategy, error);
}
