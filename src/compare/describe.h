/* The columns of a report that say which case a row is about. */
#ifndef COOPBENCH_COMPARE_DESCRIBE_H
#define COOPBENCH_COMPARE_DESCRIBE_H

#include "compare/dataset.h"

/* The strategy or mechanism, and the same with any shape that was asked for. */
const char *entrant_name(const Dataset *data, uint32_t entrant);
void add_entrant_title(const Dataset *data, uint32_t entrant, Buffer *out);

void add_setting_headings(const Dataset *data, Section *section);
void add_setting_cells(const Dataset *data, const Timing *timing, Section *section);
void add_race_headings(const Dataset *data, Section *section);
void add_race_cells(const Dataset *data, const Timing *timing, Section *section);
void add_case_headings(const Dataset *data, Section *section);
void add_case_cells(const Dataset *data, const Timing *timing, Section *section);
void add_entrant_cell(const Dataset *data, uint32_t entrant, Section *section);

#endif
