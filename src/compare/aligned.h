/* A section as a table for people: on a terminal or in Markdown. */
#ifndef COOPBENCH_COMPARE_ALIGNED_H
#define COOPBENCH_COMPARE_ALIGNED_H

#include "compare/report.h"

/* The section has at least one row. Some of the text may stay in `out`. */
Status print_aligned(const Section *section, bool markdown, Buffer *out, Error *error);

/* Adds text from a file so that neither a terminal nor Markdown acts on it. */
void add_shown_text(Buffer *out, const char *text, bool markdown);

#endif
