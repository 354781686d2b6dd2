/* The values of a flag that takes several. */
#pragma once

#include "core/error.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_LIST = 1024 };

typedef struct {
  int count;
  bool all; /* `all` was among the items */
  int64_t items[MAX_LIST];
} List;

typedef struct {
  int count;
  bool all;
  const char *items[MAX_LIST];
} TextList;

Status list_add(List *list, int64_t item, Error *error);
Status list_add_once(List *list, int64_t item, Error *error);

/* The first place that holds the item, or -1. */
int list_find(const List *list, int64_t item);

/* The first place that holds that name, in any spelling, or -1. */
int find_text(const TextList *list, const char *name);
