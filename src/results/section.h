/* A titled table that is collected as text, then printed in any format. */
#pragma once

#include "core/buffer.h"
#include "results/schema.h"

typedef enum {
  STYLE_TEXT,
  STYLE_CONTEXT,       /* people see it once, above the table, if every row agrees */
  STYLE_CONTEXT_COUNT, /* this and all that follow are numbers */
  STYLE_COUNT,
  STYLE_RATIO, /* of two times; people see its inverse, so that above 1 is always faster */
  STYLE_SPEED, /* how many times as fast */
  STYLE_TIME,  /* its heading gets the unit added */
  STYLE_DETAIL /* a time for CSV and JSON only */
} Style;

typedef struct {
  char name[40];
  const char *shown; /* the name that people see, or NULL for the same */
  Column column;     /* its field is its place in a row */
  Style style;
  bool is_later; /* added after the format's release, so CSV puts it last */
} Heading;

/* Starts with its title and unit set, and is never moved or freed once it has headings. It has no
 * more columns than there are fields. */
typedef struct {
  const char *title;
  const char *unit; /* of its times */
  Heading headings[FIELD_COUNT];
  int heading_count;
  size_t cell_count;
  Buffer cells; /* row by row, with a zero byte before each cell */
} Section;

Heading *add_heading(Section *section, const char *name, Style style);

/* Cells fill the rows in order. start_cell returns the buffer to add the cell's text to. */
Buffer *start_cell(Section *section);
void add_cell(Section *section, const char *text);
void add_count(Section *section, uint64_t count);
void add_real(Section *section, double value);

size_t row_count(const Section *section);

/* Each prints on standard output through `out`, where the last of the text stays. */
void section_print_csv(Section *section, Buffer *out);
void section_print_json(Section *section, Buffer *out); /* an array of objects */
void section_print_table(Section *section, bool markdown, size_t most_rows, Buffer *out);

/* Prints the first rows on standard error, each as a message. */
void section_print_messages(Section *section);
