/* Whole numbers and lists of them, parsed exactly. */
#ifndef COOPBENCH_CLI_NUMBERS_H
#define COOPBENCH_CLI_NUMBERS_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_LIST = 1024, MAX_ITEM_LENGTH = 255 };

typedef struct {
  int count;
  bool all; /* `all` was among the items */
  int64_t items[MAX_LIST];
} List;

Status list_add(List *list, int64_t item, Error *error);
Status list_add_once(List *list, int64_t item, Error *error);
bool list_has(const List *list, int64_t item);

/* Copies the next comma-separated item, without spaces round it. `*rest` ends as NULL. */
Status next_item(const char **rest, char item[MAX_ITEM_LENGTH + 1], Error *error);

/* 100000000, 1_000_000, 2.5e6, 2^20, 100M, 64Mi or 2^31+1, from `min` to `max`. */
Status parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number, Error *error);

/* Appends numbers and ranges: A..B doubles, A..B:xF multiplies by F and A..B:+S adds S.
 * A list keeps one of each number. */
Status parse_numbers(const char *text, int64_t min, int64_t max, List *list, Error *error);

/* A number in the shortest form that parse_number reads back: 2^20, 1e8 or 12345. */
void format_number(uint64_t number, char *text, size_t size);

#endif
