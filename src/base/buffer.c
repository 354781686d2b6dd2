#include "base/buffer.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *checked(void *memory) {
  if (memory) return memory;
  print_message("out of memory");
  _Exit(STATUS_FILE);
}

void *allocate(size_t count, size_t item_size) {
  return checked(calloc(count ? count : 1, item_size));
}

char *copy_text(const char *text) { return checked(strdup(text)); }

void *grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
  if (items && needed <= *capacity) return items;
  *capacity = needed + (needed / 2) + 16;
  return checked(reallocarray(items, *capacity, item_size));
}

void buffer_repeat(Buffer *buffer, char letter, size_t count) {
  memset(buffer_room(buffer, count), letter, count);
  buffer->size += count;
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  const int size = vasprintf(&text, format, arguments);
  va_end(arguments);
  buffer_add(buffer, checked(size < 0 ? NULL : text));
  free(text);
}

void buffer_free(Buffer *buffer) {
  free(buffer->bytes);
  *buffer = (Buffer){0};
}
