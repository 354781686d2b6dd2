#include "cli/numbers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef unsigned __int128 Wide;

/* Anything from here on is too large, and products that stay below it cannot wrap. */
#define HUGE_NUMBER ((Wide)1 << 120)

typedef enum { WHOLE, MALFORMED, FRACTIONAL, NEGATIVE } Reading;

Status list_add(List *list, int64_t item, Error *error) {
  if (list->count == MAX_LIST)
    return fail(error, STATUS_USAGE, "a list holds at most %d values", MAX_LIST);
  list->items[list->count++] = item;
  return STATUS_OK;
}

bool list_has(const List *list, int64_t item) {
  for (int i = 0; i < list->count; i++)
    if (list->items[i] == item) return true;
  return false;
}

Status list_add_once(List *list, int64_t item, Error *error) {
  return list_has(list, item) ? STATUS_OK : list_add(list, item, error);
}

Status next_item(const char **rest, char item[MAX_ITEM_LENGTH + 1], Error *error) {
  const char *start = *rest + strspn(*rest, " ");
  size_t length = strcspn(start, ",");
  *rest = start[length] ? start + length + 1 : NULL;
  while (length && start[length - 1] == ' ') length--;
  item[0] = 0;
  if (!length) return fail(error, STATUS_USAGE, "'' is empty, where a value is needed");
  if (length > MAX_ITEM_LENGTH)
    return fail(error, STATUS_USAGE, "'%.40s...' is longer than %d characters", start,
                MAX_ITEM_LENGTH);
  memcpy(item, start, length);
  item[length] = 0;
  return STATUS_OK;
}

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static Wide times(Wide a, Wide b) { return b && a > HUGE_NUMBER / b ? HUGE_NUMBER : a * b; }

static Wide power(Wide base, Wide exponent) {
  Wide result = 1;
  for (int i = 0; i < 128 && (Wide)i < exponent; i++) result = times(result, base);
  return result;
}

/* Appends digits, which single underscores may part, to `value`. Returns how many. */
static int read_digits(const char **at, Wide *value) {
  int count = 0;
  for (; is_digit(**at); count++) {
    *value = times(*value, 10) + (Wide)(*(*at)++ - '0');
    if (**at == '_' && is_digit((*at)[1])) ++*at;
  }
  return count;
}

/* Appends the digits after a decimal point, but for trailing zeros. Returns how many. */
static int read_fraction(const char **at, Wide *value) {
  const int length = (int)strspn(*at, "0123456789");
  int kept = length;
  while (kept && (*at)[kept - 1] == '0') kept--;
  for (int i = 0; i < kept; i++) *value = times(*value, 10) + (Wide)((*at)[i] - '0');
  *at += length;
  return kept;
}

static bool read_exponent(const char **at, int *exponent) {
  const bool negative = **at == '-';
  if (negative || **at == '+') ++*at;
  Wide digits = 0;
  if (!read_digits(at, &digits)) return false;
  const int size = digits > 1000 ? 1000 : (int)digits;
  *exponent += negative ? -size : size;
  return true;
}

static Wide read_suffix(const char **at) {
  static const char letters[] = "KMGT";
  const char *letter = **at ? strchr(letters, toupper((unsigned char)**at)) : NULL;
  if (!letter) return 1;
  ++*at;
  const bool binary = **at == 'i' || **at == 'I';
  if (binary) ++*at;
  return power(binary ? 1024 : 1000, (Wide)(letter - letters) + 1);
}

static Reading read_term(const char **at, Wide *value) {
  *value = 0;
  const int digits = read_digits(at, value);
  if (digits && **at == '^') {
    ++*at;
    Wide exponent = 0;
    if (!read_digits(at, &exponent)) return MALFORMED;
    *value = power(*value, exponent);
    return WHOLE;
  }
  int exponent = 0;
  if (**at == '.' && is_digit((*at)[1])) {
    ++*at;
    exponent = -read_fraction(at, value);
  } else if (!digits) {
    return MALFORMED;
  }
  if (**at == 'e' || **at == 'E') {
    ++*at;
    if (!read_exponent(at, &exponent)) return MALFORMED;
  }
  *value = times(*value, read_suffix(at));
  if (exponent > 0) *value = times(*value, power(10, (Wide)exponent));
  for (; exponent < 0 && *value < HUGE_NUMBER; exponent++) {
    if (*value % 10) return FRACTIONAL;
    *value /= 10;
  }
  return WHOLE;
}

/* A term, or two with + or - between them, for sizes just off a round number. */
static Reading read_sum(const char *at, Wide *value) {
  if (*at == '-') return is_digit(at[1]) ? NEGATIVE : MALFORMED;
  Reading reading = read_term(&at, value);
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
  const Reading reading = read_sum(text, &value);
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
  uint64_t factor, increment;
} Step;

static Status parse_step(const char *text, Step *step, Error *error) {
  *step = (Step){.factor = 1};
  if (*text == '+') return parse_number(text + 1, 1, INT64_MAX, &step->increment, error);
  if (*text == 'x' || *text == 'X')
    return parse_number(text + 1, 2, INT64_MAX, &step->factor, error);
  return fail(error, STATUS_USAGE, "'%s' is not a step such as x10 or +32", text);
}

static Status parse_range(const char *item, uint64_t min, uint64_t max, List *list, Error *error) {
  char first_text[MAX_ITEM_LENGTH + 1];
  const char *dots = strstr(item, "..");
  snprintf(first_text, sizeof first_text, "%.*s", (int)(dots - item), item);
  char last_text[MAX_ITEM_LENGTH + 1];
  const char *colon = strchrnul(dots, ':');
  snprintf(last_text, sizeof last_text, "%.*s", (int)(colon - dots - 2), dots + 2);

  uint64_t first = 0;
  uint64_t last = 0;
  Step step = {.factor = 2};
  Error cause;
  if (parse_number(first_text, min, max, &first, &cause) ||
      parse_number(last_text, min, max, &last, &cause) ||
      (*colon && parse_step(colon + 1, &step, &cause)))
    return fail(error, STATUS_USAGE, "in the range '%s', %.600s", item, cause.message);
  if (first > last) return fail(error, STATUS_USAGE, "the range '%s' runs backwards", item);
  if (!first && !step.increment)
    return fail(error, STATUS_USAGE, "the range '%s' multiplies from 0: give it a step such as :+1",
                item);
  for (Wide number = first; number <= last; number = (number * step.factor) + step.increment)
    if (list_add_once(list, (int64_t)number, &cause))
      return fail(error, STATUS_USAGE, "the range '%s' is too long: %.100s", item, cause.message);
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

/* 64,128,256 is a list. 16,777,216 is not, nor is anything with a group such as 000 or 048. */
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
  for (const char *rest = text; rest;) {
    char item[MAX_ITEM_LENGTH + 1] = "";
    TRY(next_item(&rest, item, error));
    if (strstr(item, "..")) {
      TRY(parse_range(item, (uint64_t)min, (uint64_t)max, list, error));
      continue;
    }
    uint64_t number = 0;
    TRY(parse_number(item, (uint64_t)min, (uint64_t)max, &number, error));
    TRY(list_add_once(list, (int64_t)number, error));
  }
  return STATUS_OK;
}

void format_number(uint64_t number, char *text, size_t size) {
  int zeros = 0;
  uint64_t digits = number;
  for (; digits && digits % 10 == 0; digits /= 10) zeros++;
  if (number > 1024 && !(number & (number - 1)))
    snprintf(text, size, "2^%d", __builtin_ctzll(number));
  else if (zeros >= 4)
    snprintf(text, size, "%" PRIu64 "e%d", digits, zeros);
  else
    snprintf(text, size, "%" PRIu64, number);
}
