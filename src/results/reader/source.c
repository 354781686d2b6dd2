#include "results/reader/source.h"

#include "base/utf8.h"

#include <errno.h>
#include <stdarg.h>

enum { CHUNK_BYTES = 1 << 16 };

static Status read_chunk(Source *source, Error *error) {
  source->raw.size = 0;
  source->raw.size = fread(buffer_room(&source->raw, CHUNK_BYTES), 1, CHUNK_BYTES, source->file);
  source->exhausted = source->raw.size < CHUNK_BYTES;
  if (!ferror(source->file)) return STATUS_OK;
  return fail(error, STATUS_FILE, "cannot read %s: %s", source->name, strerror(errno));
}

static void decode_chunk(Source *source) {
  const unsigned char *raw = (const unsigned char *)source->raw.bytes;
  if (source->encoding == ENCODING_BYTES) {
    buffer_add_bytes(&source->window, raw, source->raw.size);
    return;
  }
  const size_t high = source->encoding == ENCODING_UTF16_LE;
  for (size_t at = 0; at + 1 < source->raw.size; at += 2)
    utf8_add_utf16(&source->window, ((uint32_t)raw[at + high] << 8) | raw[at + 1 - high],
                   &source->pending_half);
}

static bool starts_with(const Buffer *raw, const char *magic) {
  return raw->size >= strlen(magic) && memcmp(raw->bytes, magic, strlen(magic)) == 0;
}

static Encoding encoding_of(const Buffer *raw) {
  const char *bytes = raw->bytes;
  if (starts_with(raw, "\xFF\xFE")) return ENCODING_UTF16_LE;
  if (starts_with(raw, "\xFE\xFF")) return ENCODING_UTF16_BE;
  if (raw->size >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) return ENCODING_UTF16_LE;
  if (raw->size >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]) return ENCODING_UTF16_BE;
  return ENCODING_BYTES;
}

Status source_open(Source *source, FILE *file, const char *name, Error *error) {
  static const char *const not_text[][2] = {
      {"PK\3\4", "a spreadsheet workbook or a zip archive; save it as CSV"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"},
      {"\x1F\x8B", "compressed with gzip; unpack it first"}};
  *source = (Source){.file = file, .name = name};
  TRY(read_chunk(source, error));
  for (size_t i = 0; i < sizeof not_text / sizeof *not_text; i++)
    if (starts_with(&source->raw, not_text[i][0]))
      return fail(error, STATUS_FILE, "%s is %s", name, not_text[i][1]);
  source->encoding = encoding_of(&source->raw);
  decode_chunk(source);
  source->cursor = (Cursor){buffer_text(&source->window), 1};
  return source_refill(source, error);
}

void source_free(Source *source) {
  buffer_free(&source->raw);
  buffer_free(&source->window);
}

Status source_refill(Source *source, Error *error) {
  Buffer *window = &source->window;
  const size_t left = window->size - (size_t)(source->cursor.at - window->bytes);
  if (source->exhausted || left >= MAX_ROW_BYTES) return STATUS_OK;
  memmove(window->bytes, source->cursor.at, left);
  window->size = left;
  while (!source->exhausted && window->size < (size_t)4 * MAX_ROW_BYTES) {
    TRY(read_chunk(source, error));
    decode_chunk(source);
  }
  source->cursor.at = buffer_text(window);
  return STATUS_OK;
}

const char *source_stop_cause(const Source *source, const char *at) {
  if (at < source->window.bytes + source->window.size)
    return "a zero byte: the file is damaged, mixes encodings or is not text";
  return "the row is longer than the limit of 1 MiB; is a quote left open?";
}

Status source_fail(const Source *source, size_t line, Error *error, const char *format, ...) {
  char cause[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  Buffer printable = {0};
  utf8_add_printable(&printable, cause);
  fail(error, STATUS_FILE, "%s:%zu: %s", source->name, line, buffer_text(&printable));
  buffer_free(&printable);
  return STATUS_FILE;
}

const char *skip_byte_order_marks(const char *text) {
  while (text[0] == '\xEF' && text[1] == '\xBB' && text[2] == '\xBF') text += 3;
  return text;
}
