/* Readers for an Option's value. Each names the type of field that it fills. */
#pragma once

#include "cli/command.h"
#include "core/list.h"

ValueReader read_switch;  /* bool */
ValueReader read_text;    /* const char * */
ValueReader read_path;    /* const char *, not empty */
ValueReader read_texts;   /* TextList: one item each time the flag is given */
ValueReader read_int;     /* int, from min to max */
ValueReader read_seed;    /* uint64_t */
ValueReader read_seconds; /* double, above 0; takes a unit of ms, s or min */
ValueReader read_choice;  /* int or an enum: an index into the choices */
ValueReader add_choice;   /* List: adds such an index unless it is there; `all` adds every one */
ValueReader read_numbers; /* List of numbers and ranges, from min to max */
ValueReader read_blocks;  /* List of block sizes: multiples of 32 from 32 to 1024 */

/* Passes each comma-separated item, trimmed, to the option's `read_item`. */
ValueReader read_list;

/* 100000000, 1_000_000, 2.5e6, 2^20, 100M, 64Mi or 2^31+1, exactly and from `min` to `max`. */
Status parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number, Error *error);

/* Appends numbers and ranges: A..B doubles, A..B:xF multiplies by F and A..B:+S adds S.
 * Repeated numbers are dropped. */
Status parse_numbers(const char *text, int64_t min, int64_t max, List *list, Error *error);

enum { MAX_ITEM_LENGTH = 255 };

/* The kinds of value, for a row of an option table. `shown` is what help calls the value. */
#define VALUE(shown, reader) .value = (shown), .read = (reader)
#define SWITCH VALUE(NULL, read_switch)
#define SECONDS VALUE("SECONDS", read_seconds)
#define COUNT(least, most) VALUE("N", read_int), .min = (least), .max = (most)
#define NUMBERS(least, most) VALUE("LIST", read_numbers), .min = (least), .max = (most)
#define NAME(shown, among) VALUE(shown, read_choice), .choices = &(among)
#define LIST_OF(reader) VALUE("LIST", read_list), .read_item = (reader)
#define NAMES(among) LIST_OF(add_choice), .choices = &(among)

// clang-format off
#define QUIET_OPTION(Settings, member)                                                             \
  {"quiet", 'q', SWITCH, FIELD(Settings, member),                                                  \
   .help = "print no progress or remarks, only results and errors"}
// clang-format on
