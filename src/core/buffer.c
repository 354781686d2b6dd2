#include "core/buffer.h"

#include <stdio.h>
#include <stdlib.h>

void (*on_out_of_memory)(void);

void *allocated(void *memory) {
  if (memory) return memory;
  if (on_out_of_memory) on_out_of_memory();
  abort();
}

void *allocate(size_t count, size_t item_size) {
  return allocated(calloc(count ? count : 1, item_size));
}

char *copy_text(const char *text) { return allocated(strdup(text)); }

void *grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
  if (items && needed <= *capacity) return items;
  *capacity = needed + (needed / 2) + 16;
  return allocated(reallocarray(items, *capacity, item_size));
}

void buffer_repeat(Buffer *buffer, char letter, size_t count) {
  memset(buffer_room(buffer, count), letter, count);
  buffer->size += count;
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) {
  char *text = NULL;
  const int size = vasprintf(&text, format, arguments);
  buffer_add(buffer, allocated(size < 0 ? NULL : text));
  free(text);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  buffer_vprintf(buffer, format, arguments);
  va_end(arguments);
}

char *lasting_text(const char *format, ...) {
  static ARRAY(Buffer) texts;
  PUSH(texts, (Buffer){0});
  Buffer *text = &texts.items[texts.count - 1];
  va_list arguments;
  va_start(arguments, format);
  buffer_vprintf(text, format, arguments);
  va_end(arguments);
  return buffer_text(text);
}

void buffer_free(Buffer *buffer) {
  free(buffer->bytes);
  *buffer = (Buffer){0};
}
