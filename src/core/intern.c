#include "core/intern.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
  const void *bytes;
  size_t size;
  uint32_t id;
} InternedKey;

static int by_bytes(const void *left, const void *right) {
  const InternedKey *a = left;
  const InternedKey *b = right;
  if (a->size != b->size) return a->size < b->size ? -1 : 1;
  return a->size ? memcmp(a->bytes, b->bytes, a->size) : 0;
}

uint32_t intern(InternTable *table, const void *key, size_t size) {
  const uint32_t id = intern_find(table, key, size);
  if (id != NO_ID) return id;
  InternedKey *held = allocate(1, sizeof *held + size + 1); /* its bytes follow it */
  if (size) memcpy(held + 1, key, size);
  *held = (InternedKey){held + 1, size, (uint32_t)table->keys.count};
  allocated(tsearch(held, &table->tree, by_bytes));
  PUSH(table->keys, held->bytes);
  return held->id;
}

uint32_t intern_text(InternTable *table, const char *text) {
  return intern(table, text, strlen(text));
}

uint32_t intern_find(const InternTable *table, const void *key, size_t size) {
  InternedKey **found = tfind(&(InternedKey){.bytes = key, .size = size}, &table->tree, by_bytes);
  return found ? (*found)->id : NO_ID;
}

const char *interned(const InternTable *table, uint32_t id) { return table->keys.items[id]; }

void intern_free(InternTable *table) {
  tdestroy(table->tree, free);
  free((void *)table->keys.items);
  *table = (InternTable){0};
}
