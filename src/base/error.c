#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

Status fail(Error *error, Status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return status;
}

void print_message(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("coopbench: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
}
