#include "core/list.h"

#include "core/names.h"

Status list_add(List *list, int64_t item, Error *error) {
  if (list->count == MAX_LIST)
    return fail(error, STATUS_USAGE, "a list holds at most %d values", MAX_LIST);
  list->items[list->count++] = item;
  return STATUS_OK;
}

int list_find(const List *list, int64_t item) {
  for (int i = 0; i < list->count; i++)
    if (list->items[i] == item) return i;
  return -1;
}

Status list_add_once(List *list, int64_t item, Error *error) {
  return list_find(list, item) >= 0 ? STATUS_OK : list_add(list, item, error);
}

int find_text(const TextList *list, const char *name) {
  for (int i = 0; i < list->count; i++)
    if (same_name(list->items[i], name)) return i;
  return -1;
}
