#include "cli/operators.h"

#include "core/names.h"
#include "device/registry.h"

static const char *names[CB_OP_COUNT + MAX_PLUGIN_OPERATORS];
Choices operator_names = {.what = "operator", .names = names};

void learn_operator_names(void) {
  int count = 0;
  for (; count < CB_OP_COUNT; count++) names[count] = op_names[count];
  for (const cb_operator *const *op = registry_operators(); *op; op++) names[count++] = (*op)->name;
  operator_names.count = count;
  operator_names.only_by_name = count - (CB_ARGMAX + 1);
}

Status parse_operators(const TextList *texts, List *operators, Error *error) {
  static const Option list = {NAMES(operator_names)};
  for (int i = 0; i < texts->count; i++)
    if (read_list(&list, texts->items[i], operators, error))
      return fail(error, STATUS_USAGE, "--op: %s", error->message);
  return STATUS_OK;
}
