/* Numbers in cells. They stay decimal digits from file to file, so none is ever rounded twice,
 * and nothing here depends on the locale. */
#ifndef COOPBENCH_RESULTS_NUMBER_H
#define COOPBENCH_RESULTS_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_DIGITS = 64, NUMBER_SIZE = MAX_DIGITS + 16 };

/* digits * 10^exponent, with no zero at either end of the digits. Zero has none. */
typedef struct {
  char digits[MAX_DIGITS];
  int count, exponent;
  int last_place; /* the power of ten of the last digit written: 6 for 1.00E+08 */
  bool negative;
} Decimal;

enum { MARK_NONE = 0, MARK_UNCLEAR = '?' };

/* The decimal mark that the text proves: '.', ',', MARK_NONE, or MARK_UNCLEAR as for 1.024. */
char decimal_mark_of(const char *text);

/* Accepts an exponent, and thousands set apart by spaces, apostrophes or the other mark. */
bool decimal_parse(const char *text, char mark, Decimal *number);

/* Writes the canonical form, the only one in our files, and returns `text`. */
char *decimal_format(const Decimal *number, char text[NUMBER_SIZE]);

/* False if it is negative, fractional or too large. */
bool decimal_to_count(const Decimal *number, uint64_t *count);

/* Quick tests that spare most cells any parsing. They may say no to a canonical number. */
bool is_plain_count(const char *text);
bool is_plain_real(const char *text);

/* The value of a cell; NAN if it is no number. */
double cell_value(const char *text);

/* Each returns `text`, which is empty if the value is not finite. */
char *format_count(uint64_t value, char text[NUMBER_SIZE]);
char *format_real(double value, char text[NUMBER_SIZE]); /* canonical, to 7 digits */
char *format_fixed(double value, int decimals, char text[NUMBER_SIZE]);

#endif
