/* Problems and their sizes in a few words, for messages. */
#pragma once

#include "core/row.h"

typedef struct {
  char text[160];
} ProblemName;

/* "inclusive-scan sum f32 n=2^20" */
ProblemName name_problem(const cb_problem *problem);

/* The profiler range of a row's call: "auto reduce sum f32 n=1024" */
ProblemName name_range(const RunRow *row);

/* A number in the shortest form that a flag reads back: 2^20, 1e8 or 12345. */
void format_number(uint64_t number, char *text, size_t size);
