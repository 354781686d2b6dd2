/* A set of byte strings, numbered from 0 in the order they were first seen. */
#ifndef COOPBENCH_BASE_INTERN_H
#define COOPBENCH_BASE_INTERN_H

#include "base/buffer.h"

#include <stdint.h>

#define NO_ID UINT32_MAX

typedef struct {
  size_t start;
  uint32_t size, hash;
} InternedKey;

/* Starts zeroed. */
typedef struct {
  Buffer bytes;
  ARRAY(InternedKey) keys;
  uint32_t *slots;
  size_t slot_count;
} InternTable;

/* The key's number, which is keys.count - 1 if it is new. */
uint32_t intern(InternTable *table, const void *key, size_t size);
uint32_t intern_text(InternTable *table, const char *text);

/* The key's number, or NO_ID. */
uint32_t intern_find(const InternTable *table, const void *key, size_t size);

/* The key with a terminator, valid until the next one is added. */
const char *interned(const InternTable *table, uint32_t id);

void intern_free(InternTable *table);

#endif
