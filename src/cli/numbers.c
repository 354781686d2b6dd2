/* The digits are read here because libc cannot read these forms exactly: strtod rounds 2^53 + 1 and
 * would take 1.00000000000000001 for a whole number, and strtoull reads only plain digits. */
#include "cli/values.h"
#include "core/problem.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef unsigned __int128 Wide;

/* Arithmetic saturates at this value, which is above every limit, so that nothing wraps around. */
#define HUGE_NUMBER ((Wide)1 << 120)

typedef enum { WHOLE, MALFORMED, FRACTIONAL, NEGATIVE } NumberForm;

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/* Steps past the next character if it is one of `letters`. */
static bool skip(const char **at, const char *letters) {
  if (!**at || !strchr(letters, **at)) return false;
  ++*at;
  return true;
}

static Wide times(Wide a, Wide b) { return b && a > HUGE_NUMBER / b ? HUGE_NUMBER : a * b; }

static Wide power(Wide base, Wide exponent) {
  Wide result = 1;
  for (int i = 0; i < 128 && (Wide)i < exponent; i++) result = times(result, base);
  return result;
}

/* Appends digits to `value` and returns how many. One underscore may stand between two digits. */
static int read_digits(const char **at, Wide *value) {
  int count = 0;
  for (; is_digit(**at); count++) {
    *value = times(*value, 10) + (Wide)(*(*at)++ - '0');
    if (**at == '_' && is_digit((*at)[1])) ++*at;
  }
  return count;
}

/* Appends the digits after a decimal point, without trailing zeros, and returns how many. */
static int read_fraction(const char **at, Wide *value) {
  const int length = (int)strspn(*at, "0123456789");
  int kept = length;
  while (kept && (*at)[kept - 1] == '0') kept--;
  for (int i = 0; i < kept; i++) *value = times(*value, 10) + (Wide)((*at)[i] - '0');
  *at += length;
  return kept;
}

static Wide read_suffix(const char **at) {
  static const char letters[] = "KMGT";
  const char *letter = **at ? strchr(letters, toupper((unsigned char)**at)) : NULL;
  if (!letter) return 1;
  ++*at;
  return power(skip(at, "iI") ? 1024 : 1000, (Wide)(letter - letters) + 1);
}

static NumberForm read_term(const char **at, Wide *value) {
  *value = 0;
  const int digits = read_digits(at, value);
  Wide raised_to = 0;
  if (digits && skip(at, "^")) {
    if (!read_digits(at, &raised_to)) return MALFORMED;
    *value = power(*value, raised_to);
    return WHOLE;
  }
  int exponent = 0;
  if (**at == '.' && is_digit((*at)[1])) {
    ++*at;
    exponent = -read_fraction(at, value);
  } else if (!digits) {
    return MALFORMED;
  }
  if (skip(at, "eE")) {
    const int sign = **at == '-' ? -1 : 1;
    skip(at, "+-");
    if (!read_digits(at, &raised_to)) return MALFORMED;
    exponent += sign * (raised_to > 1000 ? 1000 : (int)raised_to);
  }
  *value = times(*value, read_suffix(at));
  if (exponent > 0) *value = times(*value, power(10, (Wide)exponent));
  for (; exponent < 0 && *value < HUGE_NUMBER; exponent++) {
    if (*value % 10) return FRACTIONAL;
    *value /= 10;
  }
  return WHOLE;
}

/* One term, or two joined by + or -, as in 2^31+1. */
static NumberForm read_sum(const char *at, Wide *value) {
  if (*at == '-') return is_digit(at[1]) ? NEGATIVE : MALFORMED;
  NumberForm reading = read_term(&at, value);
  if (reading == WHOLE && (*at == '+' || *at == '-')) {
    const bool minus = *at++ == '-';
    Wide other = 0;
    reading = read_term(&at, &other);
    if (reading == WHOLE && minus && other > *value) reading = NEGATIVE;
    if (*value < HUGE_NUMBER) *value = minus ? *value - other : *value + other;
  }
  return *at ? MALFORMED : reading;
}

Status parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number, Error *error) {
  Wide value = 0;
  const NumberForm reading = read_sum(text, &value);
  if (reading == MALFORMED)
    return fail(error, STATUS_USAGE,
                "'%.100s' is not a number such as 1000, 1_000, 2.5e6, 2^20, 100M or 64Mi", text);
  if (reading == FRACTIONAL)
    return fail(error, STATUS_USAGE, "'%.100s' is not a whole number", text);
  if (reading == NEGATIVE)
    return fail(error, STATUS_USAGE, "'%.100s' is negative: the least is %" PRIu64 "%s", text, min,
                *text == '-' ? "" : ". A range is written FIRST..LAST");
  if (value < min)
    return fail(error, STATUS_USAGE, "'%.100s' is too small: the least is %" PRIu64, text, min);
  if (value > max) {
    char most[24];
    format_number(max, most, sizeof most);
    return fail(error, STATUS_USAGE, "'%.100s' is too large: the most is %s", text, most);
  }
  *number = (uint64_t)value;
  return STATUS_OK;
}

typedef struct {
  uint64_t first, last, factor, increment;
} Range;

static Status parse_range(const Option *option, const char *text, Range *range, Error *error) {
  char first[MAX_ITEM_LENGTH + 1];
  snprintf(first, sizeof first, "%s", text);
  char *dots = strstr(first, "..");
  *dots = 0;
  char *step = dots + 2;
  TRY(parse_number(first, option->min, option->max, &range->first, error));
  TRY(parse_number(strsep(&step, ":"), option->min, option->max, &range->last, error));
  range->factor = step ? 1 : 2;
  if (!step) return STATUS_OK;
  if (*step == '+') return parse_number(step + 1, 1, INT64_MAX, &range->increment, error);
  if (*step == 'x' || *step == 'X')
    return parse_number(step + 1, 2, INT64_MAX, &range->factor, error);
  return fail(error, STATUS_USAGE, "'%s' is not a step such as x10 or +32", step);
}

static Status add_numbers(const Option *option, const char *item, void *list, Error *error) {
  Range range = {0};
  if (!strstr(item, "..")) {
    TRY(parse_number(item, option->min, option->max, &range.first, error));
    return list_add_once(list, (int64_t)range.first, error);
  }
  if (parse_range(option, item, &range, error))
    return fail(error, STATUS_USAGE, "in the range '%s', %s", item, error->message);
  if (range.first > range.last)
    return fail(error, STATUS_USAGE, "the range '%s' runs backwards", item);
  if (!range.first && !range.increment)
    return fail(error, STATUS_USAGE, "the range '%s' multiplies from 0: give it a step such as :+1",
                item);
  for (Wide at = range.first; at <= range.last; at = (at * range.factor) + range.increment)
    if (list_add_once(list, (int64_t)at, error))
      return fail(error, STATUS_USAGE, "the range '%s' is too long: %.100s", item, error->message);
  return STATUS_OK;
}

static bool is_grouped_power_of_two(const char *text) {
  Wide value = 0;
  if (read_digits(&text, &value) > 3) return false;
  while (*text == ',') {
    text++;
    if (read_digits(&text, &value) != 3) return false;
  }
  return !*text && value > 1000000 && value < HUGE_NUMBER && !(value & (value - 1));
}

/* Tells one number, such as 1,000 or 16,777,216, from a list, such as 64,128,256. The signs are a
 * group of three digits that starts with 0, or groups that together spell a large power of two. */
static bool has_thousands_commas(const char *text) {
  if (is_grouped_power_of_two(text)) return true;
  for (const char *at = strchr(text, ','); at; at = strchr(at + 1, ','))
    if (at > text && is_digit(at[-1]) && at[1] == '0' && strspn(at + 1, "0123456789") == 3)
      return true;
  return false;
}

Status parse_numbers(const char *text, int64_t min, int64_t max, List *list, Error *error) {
  if (has_thousands_commas(text))
    return fail(error, STATUS_USAGE,
                "'%.100s' seems to part thousands with commas, but commas part the values of a "
                "list: write 1000000, 1_000_000 or 1e6",
                text);
  return read_list(&(Option){LIST_OF(add_numbers), .min = min, .max = max}, text, list, error);
}
