/* Problems and their sizes in a few words, for messages. */
#pragma once

#include "strategy.h"

typedef struct {
  char text[120];
} ProblemName;

/* "inclusive-scan sum f32 n=2^20" */
ProblemName name_problem(const cb_problem *problem);

/* A number in the shortest form that a flag reads back: 2^20, 1e8 or 12345. */
void format_number(uint64_t number, char *text, size_t size);
