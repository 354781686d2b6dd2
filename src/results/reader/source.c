#include "results/reader/source.h"

#include <errno.h>

enum { CHUNK_BYTES = 1 << 16 };

static Encoding encoding_of(const char *bytes, size_t size) {
  if (skip_prefix(&bytes, "\xFF\xFE")) return ENCODING_UTF16_LE;
  if (skip_prefix(&bytes, "\xFE\xFF")) return ENCODING_UTF16_BE;
  if (size >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) return ENCODING_UTF16_LE;
  if (size >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]) return ENCODING_UTF16_BE;
  return ENCODING_UTF8;
}

/* Looks at the first bytes. */
static Status recognise(Source *source, Error *error) {
  static const char *const not_text[][2] = {
      {"PK\3\4", "a spreadsheet workbook or a zip archive; save it as CSV"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"},
      {"\x1F\x8B", "compressed with gzip; unpack it first"}};
  const char *bytes = buffer_text(&source->raw);
  for (size_t i = 0; i < sizeof not_text / sizeof *not_text; i++)
    if (skip_prefix(&bytes, not_text[i][0]))
      return fail(error, STATUS_FILE, "%s is %s", source->name, not_text[i][1]);
  source->encoding = encoding_of(bytes, source->raw.size);
  return STATUS_OK;
}

static Status read_chunk(Source *source, Error *error) {
  const bool is_first = !source->raw.bytes;
  const size_t size = fread(buffer_room(&source->raw, CHUNK_BYTES), 1, CHUNK_BYTES, source->file);
  source->raw.size += size;
  source->exhausted = size < CHUNK_BYTES;
  if (ferror(source->file))
    return fail(error, STATUS_FILE, "cannot read %s: %s", source->name, strerror(errno));
  if (is_first) TRY(recognise(source, error));
  if (utf8_decode(&source->window, &source->raw, source->encoding, !source->exhausted))
    return STATUS_OK;
  return fail(error, STATUS_FILE,
              "cannot read %s: it is not UTF-8, and this system's iconv lacks %s; save the file as "
              "UTF-8, or install glibc's gconv modules",
              source->name, source->encoding == ENCODING_UTF8 ? "Windows-1252" : "UTF-16");
}

Status source_open(Source *source, FILE *file, const char *name, Error *error) {
  *source = (Source){.file = file, .name = name, .line = 1};
  source->at = buffer_text(&source->window);
  return source_advance(source, source->at, error);
}

void source_close(Source *source) {
  if (source->file && source->file != stdin) fclose(source->file);
  buffer_free(&source->raw);
  buffer_free(&source->window);
}

size_t count_line_ends(const char *from, const char *to) {
  size_t count = 0;
  for (const char *at = from; at < to; at++) count += *at == '\n' || (*at == '\r' && at[1] != '\n');
  return count;
}

Status source_advance(Source *source, const char *to, Error *error) {
  source->line += count_line_ends(source->at, to);
  if (to > source->at) source->is_mid_line = to[-1] != '\n' && to[-1] != '\r';
  source->at = to;
  Buffer *window = &source->window;
  const size_t left = window->size - (size_t)(source->at - window->bytes);
  if (source->exhausted || left >= MAX_ROW_BYTES) return STATUS_OK;
  memmove(window->bytes, source->at, left);
  window->size = left;
  while (!source->exhausted && window->size < (size_t)4 * MAX_ROW_BYTES)
    TRY(read_chunk(source, error));
  source->at = buffer_text(window);
  return STATUS_OK;
}

const char *source_stop_cause(const Source *source, const char *at) {
  if (at < source->window.bytes + source->window.size)
    return "a zero byte: the file is damaged, mixes encodings or is not text";
  return "the row is longer than the limit of 1 MiB; is a quote left open?";
}

const char *skip_byte_order_marks(const char *text) {
  while (strncmp(text, "\uFEFF", 3) == 0) text += 3;
  return text;
}
