#include "base/utf8.h"

enum { REPLACEMENT = 0xFFFD, HIGH_HALF = 0xD800, LOW_HALF = 0xDC00, PAST_HALVES = 0xE000 };

/* Bytes 0x80 to 0x9F. The rest of Windows-1252 equals Unicode. */
static const uint16_t windows_1252[32] = {
    0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178};

/* The length of the character at `text`, or 0 if it is not UTF-8. */
static int decode(const char *text, uint32_t *code) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  *code = bytes[0];
  if (*code < 0x80) return 1;
  if (*code < 0xC0 || *code > 0xF4) return 0;
  const int length = 2 + (*code >= 0xE0) + (*code >= 0xF0);
  *code &= 0x7FU >> length;
  for (int i = 1; i < length; i++) {
    if ((bytes[i] & 0xC0) != 0x80) return 0;
    *code = (*code << 6) | (bytes[i] & 0x3FU);
  }
  const bool is_half = *code >= HIGH_HALF && *code < PAST_HALVES;
  return *code < smallest[length] || *code > 0x10FFFF || is_half ? 0 : length;
}

static uint32_t next_code(const char **text) {
  uint32_t code = 0;
  const int length = decode(*text, &code);
  const unsigned char byte = (unsigned char)**text;
  *text += length ? length : 1;
  if (length) return code;
  return byte < 0xA0 ? windows_1252[byte & 0x1F] : byte;
}

static void add_code(Buffer *out, uint32_t code) {
  static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  buffer_add_char(out, (char)(leads[more] | (code >> (6 * more))));
  for (int i = more - 1; i >= 0; i--)
    buffer_add_char(out, (char)(0x80 | ((code >> (6 * i)) & 0x3F)));
}

bool utf8_is_valid(const char *text) {
  uint32_t code = 0;
  for (int length = 0; *text; text += length) {
    length = decode(text, &code);
    if (!length) return false;
  }
  return true;
}

void utf8_add_repaired(Buffer *out, const char *text) {
  while (*text) add_code(out, next_code(&text));
}

static size_t printable_ascii_length(const char *text) {
  size_t length = 0;
  while (text[length] >= ' ' && text[length] <= '~') length++;
  return length;
}

void utf8_add_printable(Buffer *out, const char *text) {
  const size_t plain = printable_ascii_length(text);
  buffer_add_bytes(out, text, plain);
  for (text += plain; *text;) {
    const uint32_t code = next_code(&text);
    add_code(out, code < ' ' || (code >= 0x7F && code < 0xA0) ? ' ' : code);
  }
}

void utf8_add_utf16(Buffer *out, uint32_t unit, uint32_t *pending) {
  const uint32_t high = *pending;
  const bool is_low = unit >= LOW_HALF && unit < PAST_HALVES;
  *pending = unit >= HIGH_HALF && unit < LOW_HALF ? unit : 0;
  if (high && is_low) {
    add_code(out, 0x10000 + ((high - HIGH_HALF) << 10) + (unit - LOW_HALF));
    return;
  }
  if (high) add_code(out, REPLACEMENT);
  if (!*pending) add_code(out, is_low ? REPLACEMENT : unit);
}

static bool is_wide(uint32_t code) {
  return (code >= 0x2E80 && code <= 0xD7A3) || (code >= 0xFF01 && code <= 0xFF60) ||
         code >= 0x1F300;
}

size_t utf8_width(const char *text) {
  size_t width = printable_ascii_length(text);
  for (text += width; *text;) {
    const uint32_t code = next_code(&text);
    const bool is_accent = code >= 0x300 && code < 0x370;
    if (!is_accent) width += is_wide(code) ? 2 : 1;
  }
  return width;
}
