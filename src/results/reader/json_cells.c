#include "results/reader/cells.h"

#include "base/utf8.h"

#include <stdlib.h>

static void skip_space(Cursor *cursor) {
  for (; *cursor->at && strchr(" \t\r\n", *cursor->at); cursor->at++)
    cursor->line += *cursor->at == '\n';
}

static bool take(Cursor *cursor, char letter) {
  skip_space(cursor);
  if (*cursor->at != letter) return false;
  cursor->at++;
  return true;
}

void skip_json_punctuation(Cursor *cursor, bool *in_array) {
  for (;;) {
    cursor->at = skip_byte_order_marks(cursor->at);
    if (take(cursor, '['))
      *in_array = true;
    else if (take(cursor, ']'))
      *in_array = false;
    else if (!take(cursor, ','))
      return;
  }
}

/* The cursor is after the backslash. */
static bool take_escape(Cursor *cursor, Buffer *out, uint32_t *pending_half) {
  static const char letters[] = "\"\\/bfnrt";
  static const char meanings[] = "\"\\/\b\f\n\r\t";
  const char *simple = *cursor->at ? strchr(letters, *cursor->at) : NULL;
  if (simple) {
    buffer_add_char(out, meanings[simple - letters]);
    cursor->at++;
    return true;
  }
  char hex[5] = {0};
  if (*cursor->at != 'u') return false;
  memcpy(hex, cursor->at + 1, strnlen(cursor->at + 1, 4));
  const uint32_t unit = (uint32_t)strtoul(hex, NULL, 16);
  if (strspn(hex, "0123456789abcdefABCDEF") != 4 || !unit) return false;
  utf8_add_utf16(out, unit, pending_half);
  cursor->at += 5;
  return true;
}

static bool take_string_body(Cursor *cursor, Buffer *out) {
  uint32_t pending_half = 0;
  for (;;) {
    const size_t plain = strcspn(cursor->at, "\"\\\n");
    buffer_add_bytes(out, cursor->at, plain);
    cursor->at += plain;
    if (*cursor->at != '\\') break;
    cursor->at++;
    if (!take_escape(cursor, out, &pending_half)) return false;
  }
  return *cursor->at == '"' && take(cursor, '"');
}

static bool take_cell(Cursor *cursor, Cells *cells) {
  if (cells->count == MAX_COLUMNS) return false;
  cells->starts[cells->count++] = cells->text.size;
  if (take(cursor, '"')) {
    if (!take_string_body(cursor, &cells->text)) return false;
  } else {
    const size_t length = strcspn(cursor->at, ",:{}[]\" \t\r\n");
    if (!length) return false;
    if (length != 4 || strncmp(cursor->at, "null", 4) != 0)
      buffer_add_bytes(&cells->text, cursor->at, length);
    cursor->at += length;
  }
  buffer_add_char(&cells->text, '\0');
  return true;
}

static bool take_object(Cursor *cursor, Cells *names, Cells *values) {
  if (!take(cursor, '{')) return false;
  do {
    if (!take_cell(cursor, names) || !take(cursor, ':') || !take_cell(cursor, values)) return false;
  } while (take(cursor, ','));
  return take(cursor, '}');
}

const char *split_json_object(const Source *source, Cursor *cursor, Cells *names, Cells *values) {
  names->text.size = values->text.size = 0;
  names->count = values->count = 0;
  if (take_object(cursor, names, values)) {
    repair_cells(names);
    repair_cells(values);
    return NULL;
  }
  if (source_ends_at(source, cursor->at)) return "the last row is cut short";
  if (!*cursor->at) return source_stop_cause(source, cursor->at);
  return "this is not a row of results: expected a JSON object of numbers and strings";
}
