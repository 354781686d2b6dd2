/* Growing arrays and text. Buffer is the one string builder. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Nothing here returns when memory runs out. It calls this, if the program has set it, then aborts.
 * The buffers of a race do not come from here. */
extern void (*on_out_of_memory)(void);

/* Returns what a library call allocated, unless that is NULL. */
void *allocated(void *memory);

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t item_size);

char *copy_text(const char *text);

/* Moves `*text` past the prefix, if it starts with that. */
static inline bool skip_prefix(const char **text, const char *prefix) {
  if (strncmp(*text, prefix, strlen(prefix)) != 0) return false;
  *text += strlen(prefix);
  return true;
}

/* Moves `*text` past white space, and then past the token if that comes next. */
static inline bool skip_token(const char **text, const char *token) {
  *text += strspn(*text, " \t\r\n");
  return skip_prefix(text, token);
}

/* Formats a text that lasts until the process ends. For commands, which run once; code that a
 * library's user may call again and again builds its texts in a Buffer. */
char *lasting_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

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

/* Calls `release` with a local variable's address when it goes out of scope, on any path. */
#define SCOPED(release) __attribute__((cleanup(release)))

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
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments);
void buffer_free(Buffer *buffer);
