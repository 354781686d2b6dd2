/* A set of byte strings, numbered from 0 in the order they were first seen. */
#pragma once

#include "core/buffer.h"

#include <stdint.h>

#define NO_ID UINT32_MAX

/* Starts zeroed. */
typedef struct {
  ARRAY(const char *) keys; /* by number */
  void *tree;               /* for tsearch; it holds the keys' memory */
} InternTable;

/* The key's number, which is keys.count - 1 if it is new. */
uint32_t intern(InternTable *table, const void *key, size_t size);
uint32_t intern_text(InternTable *table, const char *text);

/* The key's number, or NO_ID. */
uint32_t intern_find(const InternTable *table, const void *key, size_t size);

/* The key with a terminator, valid until the table is freed. */
const char *interned(const InternTable *table, uint32_t id);

void intern_free(InternTable *table);
