#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

Status fail(Error *error, Status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Error made;
  vsnprintf(made.message, sizeof made.message, format, arguments);
  va_end(arguments);
  *error = made;
  return status;
}
