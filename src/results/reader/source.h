/* A window of text that slides over a file, so that memory does not grow with the file. */
#pragma once

#include "core/error.h"
#include "core/utf8.h"

#include <stdio.h>

enum { MAX_ROW_BYTES = 1 << 20 };

typedef struct {
  FILE *file;
  const char *name;
  Encoding encoding;
  Buffer raw, window; /* bytes not yet decoded, and terminated UTF-8 */
  const char *at;     /* in the window: the first letter not yet read */
  size_t line;        /* that `at` is on */
  bool is_mid_line;   /* no line end comes just before `at` */
  bool exhausted;     /* the window reaches the end of the file */
} Source;

/* Finds the encoding, and refuses by name files that are not text. */
Status source_open(Source *source, FILE *file, const char *name, Error *error);

/* Closes the file too, unless it is standard input. Harmless on a zeroed source. */
void source_close(Source *source);

/* Moves on to `to`, and keeps MAX_ROW_BYTES after it in the window, or all that is left.
 * Other pointers into the window become invalid. */
Status source_advance(Source *source, const char *to, Error *error);

size_t count_line_ends(const char *from, const char *to);

static inline bool source_ends_at(const Source *source, const char *at) {
  return source->exhausted && at == source->window.bytes + source->window.size;
}

/* Why text stopped at a zero byte before the end of the file. */
const char *source_stop_cause(const Source *source, const char *at);

/* Passes byte order marks, which `cat` leaves in the middle of a file too. */
const char *skip_byte_order_marks(const char *text);
