#include "results/reader/cells.h"

#include <stdlib.h>

const char *skip_json_punctuation(const char *at, bool *in_array) {
  for (; *(at = skip_byte_order_marks(at)) && strchr("[], \t\r\n", *at); at++)
    if (*at == '[' || *at == ']') *in_array = *at == '[';
  return at;
}

/* The value of the \uXXXX at `text`, or 0. */
static wchar_t escaped_unit(const char *text) {
  char hex[5] = "";
  if (strncmp(text, "\\u", 2) == 0) snprintf(hex, sizeof hex, "%.4s", text + 2);
  return strspn(hex, "0123456789abcdefABCDEF") == 4 ? (wchar_t)strtol(hex, NULL, 16) : 0;
}

static bool take_escape(const char **at, Buffer *out) {
  enum { UNIT_SIZE = 6, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, BITS = 0x3FF };
  static const char letters[] = "\"\\/bfnrt";
  static const char meanings[] = "\"\\/\b\f\n\r\t";
  const char *simple = (*at)[1] ? strchr(letters, (*at)[1]) : NULL;
  if (simple) {
    buffer_add_char(out, meanings[simple - letters]);
    *at += 2;
    return true;
  }
  wchar_t character = escaped_unit(*at);
  *at += character ? UNIT_SIZE : 1;
  if (!character) return false;
  const wchar_t next = escaped_unit(*at);
  if ((character & ~BITS) == HIGH_SURROGATE && (next & ~BITS) == LOW_SURROGATE) {
    character = 0x10000 + ((character & BITS) << 10) + (next & BITS);
    *at += UNIT_SIZE;
  }
  utf8_add_character(out, character);
  return true;
}

static bool take_string_body(const char **at, Buffer *out) {
  for (;;) {
    const size_t plain = strcspn(*at, "\"\\\n");
    buffer_add_bytes(out, *at, plain);
    *at += plain;
    if (**at != '\\') break;
    if (!take_escape(at, out)) return false;
  }
  return skip_prefix(at, "\"");
}

static bool take_cell(const char **at, Cells *cells) {
  if (cells->count == MAX_COLUMNS) return false;
  cells->starts[cells->count++] = cells->text.size;
  if (skip_token(at, "\"")) {
    if (!take_string_body(at, &cells->text)) return false;
  } else {
    const size_t length = strcspn(*at, ",:{}[]\" \t\r\n");
    if (!length) return false;
    if (length != 4 || strncmp(*at, "null", 4) != 0) buffer_add_bytes(&cells->text, *at, length);
    *at += length;
  }
  buffer_add_char(&cells->text, '\0');
  return true;
}

static bool take_object(const char **at, Cells *names, Cells *values) {
  if (!skip_token(at, "{")) return false;
  do {
    if (!take_cell(at, names) || !skip_token(at, ":") || !take_cell(at, values)) return false;
  } while (skip_token(at, ","));
  return skip_token(at, "}");
}

const char *split_json_object(const Source *source, const char *at, Cells *names, Cells *values) {
  names->text.size = values->text.size = 0;
  names->count = values->count = 0;
  values->end = at;
  if (take_object(&values->end, names, values)) return NULL;
  if (source_ends_at(source, values->end)) return "the last row is cut short";
  if (!*values->end) return source_stop_cause(source, values->end);
  return "this is not a row of results: expected a JSON object of numbers and strings";
}
