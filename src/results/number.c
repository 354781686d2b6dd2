#include "results/number.h"

#include "core/buffer.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_PLAIN_EXPONENT = -5, MOST_PLAIN_EXPONENT = 20, MAX_EXPONENT = 999 };
enum { MAX_WRITTEN_SIZE = 1024, MAX_KEPT_DIGITS = 80 };

/* A program that loads us may have chosen a locale with decimal commas. */
static locale_t c_locale(void) {
  static _Thread_local locale_t locale;
  if (!locale) locale = newlocale(LC_ALL_MASK, "C", NULL);
  return locale;
}

/* Leaves the text empty if the number does not fit. */
__attribute__((format(printf, 2, 3))) static char *print(char text[NUMBER_SIZE], const char *format,
                                                         ...) {
  va_list arguments;
  va_start(arguments, format);
  const locale_t previous = uselocale(c_locale());
  if (vsnprintf(text, NUMBER_SIZE, format, arguments) >= NUMBER_SIZE) *text = '\0';
  uselocale(previous);
  va_end(arguments);
  return text;
}

static size_t count_digits(const char *text) { return strspn(text, "0123456789"); }

static char other_mark(char mark) { return mark == ',' ? '.' : ','; }

char decimal_mark_of(const char *text) {
  if (*text == '-' || *text == '+') text++;
  const char *first = strpbrk(text, ".,");
  if (!first) return MARK_NONE;
  const char *last = first;
  for (const char *at = first; at; at = strpbrk(at + 1, ".,")) last = at;
  if (*first != *last) return *last;
  if (first != last) return other_mark(*last);
  const bool leads_a_group = first > text && first - text <= 3 && *text != '0';
  if (leads_a_group && count_digits(first + 1) == 3 && !first[4]) return MARK_UNCLEAR;
  return *first;
}

static bool take_thousands_separator(const char **cell, char mark) {
  const char *const separators[] = {
      mark == ',' ? "." : ",", " ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
  for (size_t i = 0; **cell && **cell != mark && i < sizeof separators / sizeof *separators; i++)
    if (skip_prefix(cell, separators[i])) return true;
  return false;
}

/* Copies digits to `*out`, and returns how many. */
static int take_digits(const char **cell, char **out) {
  const size_t count = count_digits(*cell);
  *out = mempcpy(*out, *cell, count);
  *cell += count;
  return (int)count;
}

/* Copies the digits of a cell with no sign, and finds the power of ten of the last one. */
static bool gather_digits(const char *cell, char mark, char *digits, int *last_place) {
  const int whole = take_digits(&cell, &digits);
  while (whole > 0 && whole <= 3 && take_thousands_separator(&cell, mark))
    if (take_digits(&cell, &digits) != 3) return false;
  if (mark && *cell == mark) cell++;
  const int decimals = take_digits(&cell, &digits);
  *digits = '\0';
  *last_place = -decimals;
  if (whole + decimals == 0) return false;
  if (*cell != 'e' && *cell != 'E') return !*cell;
  const char *exponent = cell + 1 + (cell[1] == '-' || cell[1] == '+');
  const size_t length = count_digits(exponent);
  if (length == 0 || length > 3) return false;
  *last_place += (int)strtol(cell + 1, NULL, 10);
  return !exponent[length];
}

/* The digits are copied, never converted, so that none is lost to rounding. */
static bool spell_canonically(const char *digits, int last_place, char *text) {
  digits += strspn(digits, "0");
  const int exponent = *digits ? last_place + (int)strlen(digits) - 1 : 0;
  int count = (int)strnlen(digits, MAX_KEPT_DIGITS);
  while (count && digits[count - 1] == '0') count--;
  const bool is_plain = exponent >= LEAST_PLAIN_EXPONENT && exponent <= MOST_PLAIN_EXPONENT;
  const int first = is_plain ? exponent : 0; /* the place of the first digit, as it is shown */
  for (int place = first > 0 ? first : 0; place >= 0 || place > first - count; place--) {
    if (place == -1) *text++ = '.';
    *text++ = place <= first && place > first - count ? digits[first - place] : '0';
  }
  *text = '\0';
  if (!is_plain) sprintf(text, "e%+03d", exponent);
  return abs(exponent + 1) < MAX_EXPONENT;
}

bool parse_cell_number(const char *cell, char mark, Number *number) {
  char digits[MAX_WRITTEN_SIZE + 1];
  const bool negative = skip_prefix(&cell, "-") || skip_prefix(&cell, "\u2212");
  if (!negative) skip_prefix(&cell, "+");
  return strlen(cell) <= MAX_WRITTEN_SIZE &&
         gather_digits(cell, mark, digits, &number->last_place) &&
         spell_canonically(digits, number->last_place, stpcpy(number->text, negative ? "-" : ""));
}

double cell_value(const char *text) {
  char *end = NULL;
  const double value = strtod_l(text, &end, c_locale());
  return !*text || *end || text[strspn(text, "0123456789+-.eE")] ? NAN : value;
}

char *format_count(uint64_t value, char text[NUMBER_SIZE]) {
  return print(text, "%" PRIu64, value);
}

/* Adding zero turns -0 into 0, here and below. */
char *format_real(double value, char text[NUMBER_SIZE]) {
  Number number;
  const bool is_finite = parse_cell_number(print(text, "%.6e", value + 0.0), '.', &number);
  return print(text, "%s", is_finite ? number.text : "");
}

/* Halves round up, as people expect; printf alone would show 2.125 as 2.12. */
char *format_fixed(double value, int decimals, char text[NUMBER_SIZE]) {
  const double scale = pow(10, decimals);
  const double rounded = (round(value * scale) / scale) + 0.0;
  *text = '\0';
  return isfinite(rounded) ? print(text, "%.*f", decimals, rounded) : text;
}

char *format_speed(double times_as_fast, char text[NUMBER_SIZE]) {
  const size_t length = strlen(format_fixed(times_as_fast, times_as_fast < 0.1 ? 3 : 2, text));
  if (length) snprintf(text + length, NUMBER_SIZE - length, "x");
  return text;
}
