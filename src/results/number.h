/* Numbers in cells. Nothing here depends on the locale.
 *
 * The canonical form, the only one in our files, has a decimal point, no needless zeros, and an
 * exponent only below 1e-05 or from 1e+21. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { NUMBER_SIZE = 96 };
enum { MARK_NONE = 0, MARK_UNCLEAR = '?' };

/* The decimal mark that the text proves: '.', ',', MARK_NONE, or MARK_UNCLEAR as for 1.024. */
char decimal_mark_of(const char *text);

typedef struct {
  char text[NUMBER_SIZE]; /* canonical */
  int last_place;         /* the power of ten of the last digit written: 6 for 1.00E+08 */
} Number;

/* Accepts an exponent, and thousands set apart by spaces, apostrophes or the other mark. */
bool parse_cell_number(const char *cell, char mark, Number *number);

/* The value of a canonical cell; NAN if it is no number. */
double cell_value(const char *text);

/* Each returns `text`, which is empty if the value is not finite. */
char *format_count(uint64_t value, char text[NUMBER_SIZE]);
char *format_real(double value, char text[NUMBER_SIZE]); /* canonical, to 7 digits */
char *format_fixed(double value, int decimals, char text[NUMBER_SIZE]);
char *format_speed(double times_as_fast, char text[NUMBER_SIZE]); /* such as 1.39x */
