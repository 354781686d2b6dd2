/* A window of text that slides over a file, so that memory does not grow with the file. */
#ifndef COOPBENCH_RESULTS_READER_SOURCE_H
#define COOPBENCH_RESULTS_READER_SOURCE_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_ROW_BYTES = 1 << 20 };

typedef enum { ENCODING_BYTES, ENCODING_UTF16_LE, ENCODING_UTF16_BE } Encoding;

typedef struct {
  const char *at;
  size_t line;
} Cursor;

typedef struct {
  FILE *file;
  const char *name;
  Encoding encoding;
  uint32_t pending_half;
  Buffer raw, window; /* the window is terminated, and UTF-16 in it has become UTF-8 */
  Cursor cursor;
  bool exhausted;
} Source;

/* Finds the encoding, and refuses by name files that are not text. */
Status source_open(Source *source, FILE *file, const char *name, Error *error);
void source_free(Source *source);

/* Leaves MAX_ROW_BYTES after the cursor, or all that is left. Other cursors become invalid. */
Status source_refill(Source *source, Error *error);

static inline bool source_ends_at(const Source *source, const char *at) {
  return source->exhausted && at == source->window.bytes + source->window.size;
}

/* Why text stopped at a zero byte before the end of the file. */
const char *source_stop_cause(const Source *source, const char *at);

/* Fails with "FILE:LINE: message". */
Status source_fail(const Source *source, size_t line, Error *error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Passes byte order marks, which `cat` leaves in the middle of a file too. */
const char *skip_byte_order_marks(const char *text);

#endif
