/* The tables of a comparison, kept as text until they are printed in some format. */
#ifndef COOPBENCH_COMPARE_REPORT_H
#define COOPBENCH_COMPARE_REPORT_H

#include "compare/compare.h"

typedef enum {
  STYLE_TEXT,
  STYLE_CONTEXT, /* people see it once, above the table, if every row agrees */
  STYLE_CONTEXT_COUNT,
  STYLE_COUNT,
  STYLE_TIME,
  STYLE_RATIO,
  STYLE_DETAIL /* a number for CSV and JSON only */
} Style;

typedef struct {
  char name[32];
  Style style;
} Heading;

typedef struct {
  const char *title; /* NULL if this comparison has no such section */
  ARRAY(Heading) headings;
  Buffer cells; /* row by row, each cell terminated */
  size_t cell_count;
} Section;

/* Starts zeroed. */
typedef struct {
  Section sections[SECTION_COUNT];
  Buffer warnings; /* each terminated */
} Report;

void add_heading(Section *section, const char *name, Style style);
void add_time_heading(Section *section, const char *name, SchemaId schema, Style style);
void add_cell(Section *section, const char *text);
void add_count(Section *section, uint64_t count);
void add_real(Section *section, double value);

static inline size_t row_count(const Section *section) {
  return section->headings.count ? section->cell_count / section->headings.count : 0;
}

static inline const char *next_cell(const char *cell) { return cell + strlen(cell) + 1; }

static inline bool is_number_style(Style style) { return style >= STYLE_CONTEXT_COUNT; }

/* Prints the warning on standard error, keeps it for the report, and empties `text`. */
void add_warning(Report *report, Buffer *text);

/* CSV has room for one section: `only`, or else the first. */
Status print_report(const Report *report, Format format, SectionId only, Error *error);

void report_free(Report *report);

#endif
