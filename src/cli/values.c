#include "cli/values.h"

#include "core/names.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARP_THREADS = 32, MAX_BLOCK_THREADS = 1024, MAX_SECONDS = 1000000 };

static int64_t upper_limit(const Option *option) { return option->max ? option->max : INT_MAX; }

Status read_switch(const Option *option, const char *text, void *field, Error *error) {
  (void)option, (void)text, (void)error;
  *(bool *)field = true;
  return STATUS_OK;
}

Status read_text(const Option *option, const char *text, void *field, Error *error) {
  if (option->max && strlen(text) > (size_t)option->max)
    return fail(error, STATUS_USAGE, "the text is longer than %" PRId64 " bytes", option->max);
  *(const char **)field = text;
  return STATUS_OK;
}

Status read_path(const Option *option, const char *text, void *field, Error *error) {
  if (!*text) return fail(error, STATUS_USAGE, "'' is empty, where a name is needed");
  return read_text(option, text, field, error);
}

Status read_texts(const Option *option, const char *text, void *field, Error *error) {
  TextList *list = field;
  if (list->count == MAX_LIST)
    return fail(error, STATUS_USAGE, "given more than %d times", MAX_LIST);
  return read_path(option, text, (void *)&list->items[list->count++], error);
}

Status read_int(const Option *option, const char *text, void *field, Error *error) {
  uint64_t number = 0;
  TRY(parse_number(text, (uint64_t)option->min, (uint64_t)upper_limit(option), &number, error));
  *(int *)field = (int)number;
  return STATUS_OK;
}

Status read_seed(const Option *option, const char *text, void *field, Error *error) {
  (void)option;
  return parse_number(text, 0, UINT64_MAX, field, error);
}

Status read_seconds(const Option *option, const char *text, void *field, Error *error) {
  (void)option;
  char *unit = NULL;
  double seconds = strtod(text, &unit);
  if (same_name(unit, "ms"))
    seconds /= 1000;
  else if (same_name(unit, "min"))
    seconds *= 60;
  else if (*unit && !same_name(unit, "s"))
    seconds = 0;
  if (!(seconds > 0 && seconds <= MAX_SECONDS))
    return fail(error, STATUS_USAGE,
                "'%.100s' is not a time above 0 and up to %d seconds, such as 2.5, 300ms or 2min",
                text, MAX_SECONDS);
  *(double *)field = seconds;
  return STATUS_OK;
}

Status read_choice(const Option *option, const char *text, void *field, Error *error) {
  return parse_choice(option->choices, text, field, error);
}

Status add_choice(const Option *option, const char *text, void *field, Error *error) {
  int index = 0;
  if (!same_name(text, "all")) {
    TRY(read_choice(option, text, &index, error));
    return list_add_once(field, index, error);
  }
  ((List *)field)->all = true;
  for (; index < option->choices->count - option->choices->only_by_name; index++)
    TRY(list_add_once(field, index, error));
  return STATUS_OK;
}

Status read_list(const Option *option, const char *text, void *field, Error *error) {
  for (const char *rest = text; rest;) {
    const char *start = rest + strspn(rest, " ");
    size_t length = strcspn(start, ",");
    rest = start[length] ? start + length + 1 : NULL;
    while (length && start[length - 1] == ' ') length--;
    if (!length) return fail(error, STATUS_USAGE, "'' is empty, where a value is needed");
    char item[MAX_ITEM_LENGTH + 1];
    if (snprintf(item, sizeof item, "%.*s", (int)length, start) > MAX_ITEM_LENGTH)
      return fail(error, STATUS_USAGE, "'%.40s...' is longer than %d characters", start,
                  MAX_ITEM_LENGTH);
    TRY(option->read_item(option, item, field, error));
  }
  return STATUS_OK;
}

Status read_numbers(const Option *option, const char *text, void *field, Error *error) {
  return parse_numbers(text, option->min, upper_limit(option), field, error);
}

Status read_blocks(const Option *option, const char *text, void *field, Error *error) {
  (void)option;
  List *list = field;
  TRY(parse_numbers(text, WARP_THREADS, MAX_BLOCK_THREADS, list, error));
  for (int i = 0; i < list->count; i++)
    if (list->items[i] % WARP_THREADS)
      return fail(error, STATUS_USAGE,
                  "'%" PRId64 "' is not a block size: give a multiple of %d from %d to %d",
                  list->items[i], WARP_THREADS, WARP_THREADS, MAX_BLOCK_THREADS);
  return STATUS_OK;
}
