#include "base/intern.h"

#include <stdlib.h>

static uint32_t hash_bytes(const char *bytes, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
    hash = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
    hash ^= hash >> 29;
  }
  return (uint32_t)((hash * 0xBF58476D1CE4E5B9ULL) >> 32);
}

/* The slot that holds the key, or the free one where it belongs. */
static uint32_t *slot_of(const InternTable *table, const void *key, size_t size, uint32_t hash) {
  for (size_t at = hash;; at++) {
    uint32_t *slot = &table->slots[at & (table->slot_count - 1)];
    if (*slot == NO_ID) return slot;
    const InternedKey *held = &table->keys.items[*slot];
    if (held->hash == hash && held->size == size && memcmp(interned(table, *slot), key, size) == 0)
      return slot;
  }
}

static void double_slots(InternTable *table) {
  free(table->slots);
  table->slot_count = table->slot_count ? 2 * table->slot_count : 64;
  table->slots = allocate(table->slot_count, sizeof *table->slots);
  memset(table->slots, 0xFF, table->slot_count * sizeof *table->slots);
  for (uint32_t id = 0; id < table->keys.count; id++) {
    const InternedKey *key = &table->keys.items[id];
    *slot_of(table, interned(table, id), key->size, key->hash) = id;
  }
}

uint32_t intern(InternTable *table, const void *key, size_t size) {
  if (2 * table->keys.count >= table->slot_count) double_slots(table);
  const uint32_t hash = hash_bytes(key, size);
  uint32_t *slot = slot_of(table, key, size, hash);
  if (*slot == NO_ID) {
    *slot = (uint32_t)table->keys.count;
    PUSH(table->keys, (InternedKey){table->bytes.size, (uint32_t)size, hash});
    buffer_add_bytes(&table->bytes, key, size);
    buffer_add_char(&table->bytes, '\0');
  }
  return *slot;
}

uint32_t intern_text(InternTable *table, const char *text) {
  return intern(table, text, strlen(text));
}

uint32_t intern_find(const InternTable *table, const void *key, size_t size) {
  return table->slots ? *slot_of(table, key, size, hash_bytes(key, size)) : NO_ID;
}

const char *interned(const InternTable *table, uint32_t id) {
  return table->bytes.bytes + table->keys.items[id].start;
}

void intern_free(InternTable *table) {
  buffer_free(&table->bytes);
  free(table->keys.items);
  free(table->slots);
  *table = (InternTable){0};
}
