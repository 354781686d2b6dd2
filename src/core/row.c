#include "core/row.h"

#include "core/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void note_add(char note[NOTE_SIZE], const char *format, ...) {
  Buffer remark = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vprintf(&remark, format, arguments);
  va_end(arguments);
  const size_t used = strlen(note);
  if (remark.size)
    snprintf(note + used, NOTE_SIZE - used, "%s%s", used ? "; " : "", buffer_text(&remark));
  buffer_free(&remark);
}
