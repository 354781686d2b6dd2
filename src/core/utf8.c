#include "core/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <locale.h>
#include <stdint.h>

/* The conversions: from each Encoding to wide characters, then these. */
enum { FROM_WINDOWS_1252 = ENCODING_UTF16_BE + 1, TO_UTF8, CONVERSION_COUNT };

static const wchar_t replacement = 0xFFFD;

/* Moves `*bytes` past what it converts. Returns 0, iconv's errno, or ENOSYS if iconv lacks the
 * conversion: glibc has UTF-8 built in, but loads the others from files. */
static int convert(int conversion, const char **bytes, const char *end, Buffer *out) {
  static const char *const sources[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "CP1252", "WCHAR_T"};
  static _Thread_local iconv_t opened[CONVERSION_COUNT];
  if (!opened[conversion])
    opened[conversion] =
        iconv_open(conversion == TO_UTF8 ? "UTF-8" : "WCHAR_T", sources[conversion]);
  if ((intptr_t)opened[conversion] == -1) return ENOSYS;
  size_t left = (size_t)(end - *bytes);
  size_t room = left * sizeof(wchar_t);
  char *to = buffer_room(out, room);
  const size_t result = iconv(opened[conversion], (char **)bytes, &left, &to, &room);
  out->size = (size_t)(to - out->bytes);
  return result == (size_t)-1 ? errno : 0;
}

/* As utf8_decode, but to wide characters. */
static bool decode(Buffer *wide, const char **bytes, const char *end, Encoding encoding,
                   bool more_follows) {
  bool has_encodings = true;
  while (*bytes < end) {
    int cause = convert(encoding, bytes, end, wide);
    if (!cause || (cause == EINVAL && (more_follows || encoding != ENCODING_UTF8))) break;
    if (cause == ENOSYS) return false;
    const char *next = *bytes + (encoding == ENCODING_UTF8 ? 1 : 2);
    if (encoding == ENCODING_UTF8) cause = convert(FROM_WINDOWS_1252, bytes, next, wide);
    if (cause) buffer_add_bytes(wide, &replacement, sizeof replacement);
    has_encodings &= cause != ENOSYS;
    *bytes = next;
  }
  return has_encodings;
}

static Buffer wide_text(const char *text) {
  Buffer wide = {0};
  decode(&wide, &text, text + strlen(text), ENCODING_UTF8, false);
  return wide;
}

/* Frees `wide`. */
static void encode(Buffer *out, Buffer wide, bool printable) {
  wchar_t *characters = (void *)wide.bytes;
  for (size_t i = 0; i < wide.size / sizeof(wchar_t); i++) {
    const wchar_t code = characters[i];
    if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) characters[i] = replacement;
    if (printable && (code < ' ' || (code >= 0x7F && code < 0xA0))) characters[i] = ' ';
  }
  const char *bytes = wide.bytes;
  if (bytes) convert(TO_UTF8, &bytes, bytes + wide.size, out);
  buffer_free(&wide);
}

bool utf8_decode(Buffer *out, Buffer *raw, Encoding encoding, bool more_follows) {
  Buffer wide = {0};
  const char *rest = raw->bytes;
  const bool decoded = decode(&wide, &rest, rest + raw->size, encoding, more_follows);
  raw->size -= (size_t)(rest - raw->bytes);
  memmove(raw->bytes, rest, raw->size);
  encode(out, wide, false);
  return decoded;
}

void utf8_add_repaired(Buffer *out, const char *text) { encode(out, wide_text(text), false); }

void utf8_add_printable(Buffer *out, const char *text) { encode(out, wide_text(text), true); }

void utf8_add_character(Buffer *out, wchar_t character) {
  Buffer wide = {0};
  buffer_add_bytes(&wide, &character, sizeof character);
  encode(out, wide, false);
}

/* On a system with no C.UTF-8 locale, each character counts as one column. */
size_t utf8_width(const char *text) {
  static _Thread_local locale_t unicode;
  if (!unicode) unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
  const locale_t previous = uselocale(unicode);
  Buffer wide = wide_text(text);
  const wchar_t *characters = (void *)wide.bytes;
  size_t width = 0;
  for (size_t i = 0; i < wide.size / sizeof(wchar_t); i++)
    width += wcwidth(characters[i]) < 0 ? 1 : (size_t)wcwidth(characters[i]);
  buffer_free(&wide);
  uselocale(previous);
  return width;
}
