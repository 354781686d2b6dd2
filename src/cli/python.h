/* Hands the process over to the Python package that draws, bench/coopbench_plot. */
#ifndef COOPBENCH_CLI_PYTHON_H
#define COOPBENCH_CLI_PYTHON_H

#include "base/error.h"

#include <stdbool.h>

/* Starts zeroed. */
typedef struct {
  char **items;
  int count;
  bool out_of_memory;
} PythonArguments;

void add_python_argument(PythonArguments *arguments, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds --binary, the path of this program. Returns only on failure, with the arguments freed. */
Status exec_plot_package(PythonArguments *arguments, Error *error);

#endif
