#include "results/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REAL_DIGITS = 7, MAX_EXPONENT = 999, MAX_LEADING_ZEROS = 4, MAX_WHOLE_DIGITS = 21 };

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static size_t count_digits(const char *text) {
  size_t count = 0;
  while (is_digit(text[count])) count++;
  return count;
}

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

/* The length of the thousands separator at `text`, or 0. */
static size_t separator_length(const char *text, char mark) {
  static const char *const others[] = {" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
  size_t length = *text == other_mark(mark);
  for (size_t i = 0; *text && !length && i < sizeof others / sizeof *others; i++)
    if (*text == *others[i] && strncmp(text, others[i], strlen(others[i])) == 0)
      length = strlen(others[i]);
  return length && count_digits(text + length) == 3 ? length : 0;
}

/* Returns how many digits it passed, or -1 if the number has too many. */
static int take_digits(const char **text, Decimal *number) {
  int passed = 0;
  for (; is_digit(**text); ++*text, passed++) {
    if (number->count == MAX_DIGITS || passed == MAX_EXPONENT) return -1;
    if (number->count || **text != '0') number->digits[number->count++] = **text;
  }
  return passed;
}

static bool take_exponent(const char **text, Decimal *number) {
  if (**text != 'e' && **text != 'E') return true;
  const char *digits = *text + 1 + ((*text)[1] == '-' || (*text)[1] == '+');
  const size_t count = count_digits(digits);
  if (count == 0 || count > 3) return false;
  number->exponent += (int)strtol(*text + 1, NULL, 10);
  *text = digits + count;
  return true;
}

static void trim_zeros(Decimal *number) {
  for (; number->count && number->digits[number->count - 1] == '0'; number->count--)
    number->exponent++;
  if (!number->count) number->exponent = 0;
}

bool decimal_parse(const char *text, char mark, Decimal *number) {
  static const char unicode_minus[] = "\u2212";
  *number = (Decimal){.negative = *text == '-'};
  if (*text == '-' || *text == '+') {
    text++;
  } else if (strncmp(text, unicode_minus, strlen(unicode_minus)) == 0) {
    number->negative = true;
    text += strlen(unicode_minus);
  }
  const int whole = take_digits(&text, number);
  while (whole > 0 && whole <= 3 && separator_length(text, mark)) {
    text += separator_length(text, mark);
    if (take_digits(&text, number) < 0) return false;
  }
  int decimals = 0;
  if (mark && *text == mark) {
    text++;
    decimals = take_digits(&text, number);
  }
  number->exponent = -decimals;
  if (whole < 0 || decimals < 0 || whole + decimals == 0) return false;
  if (!take_exponent(&text, number) || *text) return false;
  number->last_place = number->exponent;
  trim_zeros(number);
  return abs(number->exponent + number->count) < MAX_EXPONENT;
}

static char *put_exponent(char *out, int exponent) {
  const int size = abs(exponent);
  *out++ = 'e';
  *out++ = exponent < 0 ? '-' : '+';
  for (int place = size < 100 ? 10 : 100; place; place /= 10)
    *out++ = (char)('0' + (size / place % 10));
  return out;
}

char *decimal_format(const Decimal *number, char text[NUMBER_SIZE]) {
  const int whole = number->count + number->exponent;
  const bool scientific = whole < -MAX_LEADING_ZEROS || whole > MAX_WHOLE_DIGITS;
  const int point = scientific ? 1 : whole;
  char *out = text;
  if (number->negative) *out++ = '-';
  if (point <= 0) *out++ = '0';
  for (int at = point < 0 ? point : 0; at < number->count || at < point; at++) {
    if (at == point) *out++ = '.';
    *out++ = (char)(at >= 0 && at < number->count ? number->digits[at] : '0');
  }
  if (scientific) out = put_exponent(out, whole - 1);
  *out = '\0';
  return text;
}

bool decimal_to_count(const Decimal *number, uint64_t *count) {
  if (number->negative || number->exponent < 0) return false;
  *count = 0;
  for (int at = 0; at < number->count + number->exponent; at++) {
    const int digit = at < number->count ? number->digits[at] - '0' : 0;
    if (__builtin_mul_overflow(*count, 10, count) || __builtin_add_overflow(*count, digit, count))
      return false;
  }
  return true;
}

static bool is_plain_whole(const char *text, size_t digits) {
  return digits == 1 || (digits > 1 && digits < 19 && *text != '0');
}

bool is_plain_count(const char *text) {
  const size_t digits = count_digits(text);
  return !text[digits] && is_plain_whole(text, digits);
}

bool is_plain_real(const char *text) {
  const size_t digits = count_digits(text);
  if (!is_plain_whole(text, digits)) return false;
  if (text[digits] != '.') return !text[digits];
  const char *fraction = text + digits + 1;
  const size_t decimals = count_digits(fraction);
  if (decimals == 0 || decimals > 20 || fraction[decimals]) return false;
  return fraction[decimals - 1] != '0' && (*text != '0' || strncmp(fraction, "0000", 4) != 0);
}

static double power_of_ten(int exponent) {
  static const double small[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
  return exponent >= 0 && exponent <= 9 ? small[exponent] : pow(10, exponent);
}

static double shifted(double value, int places) {
  return places < 0 ? value / power_of_ten(-places) : value * power_of_ten(places);
}

/* The value of digits with at most one point, as nearly every cell is; else NAN. */
static double plain_value(const char *text) {
  uint64_t digits = 0;
  const char *point = NULL;
  const char *at = text;
  for (; at - text < 19 && (is_digit(*at) || (*at == '.' && !point && at > text)); at++) {
    if (*at == '.')
      point = at;
    else
      digits = (digits * 10) + (uint64_t)(*at - '0');
  }
  return *at || at == text ? NAN : shifted((double)digits, point ? (int)(point + 1 - at) : 0);
}

double cell_value(const char *text) {
  const double plain = plain_value(text);
  if (!isnan(plain)) return plain;
  Decimal number;
  if (!decimal_parse(text, '.', &number)) return NAN;
  double value = 0;
  for (int at = 0; at < number.count; at++) value = (value * 10) + (number.digits[at] - '0');
  return shifted(number.negative ? -value : value, number.exponent);
}

static Decimal decimal_of(uint64_t digits, int exponent, bool negative) {
  Decimal number = {.exponent = exponent, .negative = negative && digits};
  char *end = number.digits + MAX_DIGITS;
  for (; digits; digits /= 10) *(end - ++number.count) = (char)('0' + (digits % 10));
  memmove(number.digits, end - number.count, (size_t)number.count);
  trim_zeros(&number);
  return number;
}

char *format_count(uint64_t value, char text[NUMBER_SIZE]) {
  const Decimal number = decimal_of(value, 0, false);
  return decimal_format(&number, text);
}

static char *format_rounded(double value, int decimals, char text[NUMBER_SIZE]) {
  const double digits = round(shifted(fabs(value), decimals));
  *text = '\0';
  if (!(digits < 0x1p63)) return text;
  const Decimal number = decimal_of((uint64_t)digits, -decimals, value < 0);
  return decimal_format(&number, text);
}

char *format_real(double value, char text[NUMBER_SIZE]) {
  const int magnitude = isnormal(value) ? (int)floor(log10(fabs(value))) : 0;
  return format_rounded(value, REAL_DIGITS - 1 - magnitude, text);
}

char *format_fixed(double value, int decimals, char text[NUMBER_SIZE]) {
  if (!*format_rounded(value, decimals, text) || !decimals) return text;
  char *end = text + strlen(text);
  char *point = strchrnul(text, '.');
  if (point == end) *end++ = '.';
  while (end <= point + decimals) *end++ = '0';
  *end = '\0';
  return text;
}
