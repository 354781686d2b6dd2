/* UTF-8 text, handled the same way in every locale. */
#ifndef COOPBENCH_BASE_UTF8_H
#define COOPBENCH_BASE_UTF8_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

bool utf8_is_valid(const char *text);

/* Adds the text, taking any byte that is not UTF-8 as Windows-1252. */
void utf8_add_repaired(Buffer *out, const char *text);

/* Adds the text for a terminal: repaired, with a space for each control character. */
void utf8_add_printable(Buffer *out, const char *text);

/* Adds one UTF-16 code unit. `pending` starts at 0 and holds the first half of a pair. */
void utf8_add_utf16(Buffer *out, uint32_t unit, uint32_t *pending);

/* The terminal columns that the text takes. */
size_t utf8_width(const char *text);

#endif
