/* Text as UTF-8, the same in every locale. */
#pragma once

#include "core/buffer.h"

#include <stdbool.h>
#include <wchar.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* In ENCODING_UTF8, a byte that is not UTF-8 is taken as Windows-1252. */
typedef enum { ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE } Encoding;

/* Moves the text in `raw` to `out`, but for a last character that `more_follows` may complete.
 * False if this system's iconv lacks an encoding that the text uses. UTF-8 is always there. */
bool utf8_decode(Buffer *out, Buffer *raw, Encoding encoding, bool more_follows);

/* Adds the text, decoded as ENCODING_UTF8. What cannot be decoded becomes U+FFFD. */
void utf8_add_repaired(Buffer *out, const char *text);

/* The same for a terminal, with a space for each control character. */
void utf8_add_printable(Buffer *out, const char *text);

void utf8_add_character(Buffer *out, wchar_t character);

/* The terminal columns that the text takes. */
size_t utf8_width(const char *text);
