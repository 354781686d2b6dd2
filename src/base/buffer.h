/* Growing arrays and text. Running out of memory here ends the program with a message. */
#ifndef COOPBENCH_BASE_BUFFER_H
#define COOPBENCH_BASE_BUFFER_H

#include <stddef.h>
#include <string.h>

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t item_size);

char *copy_text(const char *text);

/* Returns `items` with room for at least `needed`. */
void *grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#define ARRAY(Type)                                                                                \
  struct {                                                                                         \
    __typeof__(Type) *items;                                                                       \
    size_t count, capacity;                                                                        \
  }

#define PUSH(array, ...)                                                                           \
  ((array).items = (__typeof__((array).items))grow((void *)(array).items, &(array).capacity,       \
                                                   (array).count + 1, sizeof *(array).items),      \
   (array).items[(array).count++] = (__VA_ARGS__))

/* Starts zeroed. */
typedef struct {
  char *bytes;
  size_t size, capacity;
} Buffer;

/* Makes room for `size` more bytes and a terminator, and returns where they go. */
static inline char *buffer_room(Buffer *buffer, size_t size) {
  if (!buffer->bytes || buffer->size + size >= buffer->capacity)
    buffer->bytes = grow(buffer->bytes, &buffer->capacity, buffer->size + size + 1, 1);
  return buffer->bytes + buffer->size;
}

static inline void buffer_add_bytes(Buffer *buffer, const void *bytes, size_t size) {
  if (size) memcpy(buffer_room(buffer, size), bytes, size);
  buffer->size += size;
}

static inline void buffer_add(Buffer *buffer, const char *text) {
  buffer_add_bytes(buffer, text, strlen(text));
}

static inline void buffer_add_char(Buffer *buffer, char letter) {
  *buffer_room(buffer, 1) = letter;
  buffer->size++;
}

/* The contents as a string, valid until the next change. */
static inline char *buffer_text(Buffer *buffer) {
  *buffer_room(buffer, 0) = '\0';
  return buffer->bytes;
}

void buffer_repeat(Buffer *buffer, char letter, size_t count);
void buffer_printf(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_free(Buffer *buffer);

#endif
