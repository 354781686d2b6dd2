#include "core/problem.h"

#include "core/buffer.h"
#include "core/names.h"

#include <inttypes.h>
#include <stdio.h>

void format_number(uint64_t number, char *text, size_t size) {
  int zeros = 0;
  uint64_t digits = number;
  for (; digits && digits % 10 == 0; digits /= 10) zeros++;
  if (number > 1024 && !(number & (number - 1)))
    snprintf(text, size, "2^%d", __builtin_ctzll(number));
  else if (zeros >= 4)
    snprintf(text, size, "%" PRIu64 "e%d", digits, zeros);
  else
    snprintf(text, size, "%" PRIu64, number);
}

ProblemName name_problem(const cb_problem *problem) {
  char count[24];
  format_number(problem->n, count, sizeof count);
  SCOPED(buffer_free) Buffer text = {0};
  buffer_printf(&text, "%s%s", problem->reverse ? "reverse " : "", algo_names[problem->algo]);
  if (problem->algo != CB_CG || problem->op != CB_SUM)
    buffer_printf(&text, " %s", op_name_of(problem));
  buffer_printf(&text, " %s", dtype_names[problem->dtype]);
  if (problem->has_out_dtype) buffer_printf(&text, " to %s", dtype_names[problem->out_dtype]);
  buffer_printf(&text, " n=%s", count);
  if (problem->offset_bytes) buffer_add(&text, " in ragged rows");
  if (problem->stride > 1) buffer_printf(&text, " in columns %" PRIu64 " wide", problem->stride);
  ProblemName name;
  snprintf(name.text, sizeof name.text, "%s", buffer_text(&text));
  return name;
}

ProblemName name_range(const RunRow *row) {
  const cb_problem *problem = &row->problem;
  ProblemName name;
  snprintf(name.text, sizeof name.text, "%s %s %s %s n=%" PRIu64, row->strategy,
           algo_names[problem->algo], op_name_of(problem), dtype_names[problem->dtype], problem->n);
  return name;
}
