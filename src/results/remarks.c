#include "results/remarks.h"

/* Moves `*note` past its first remark, and returns that remark's length. */
static size_t skip_remark(const char **note) {
  const char *end = strstr(*note, "; ");
  const size_t length = end ? (size_t)(end - *note) : strlen(*note);
  *note += length + (end ? 2 : 0);
  return length;
}

static bool has_remark(const char *note, const char *remark, size_t length) {
  for (const char *start = note; *start; start = note)
    if (skip_remark(&note) == length && memcmp(start, remark, length) == 0) return true;
  return false;
}

static void filter_remarks(Buffer *note, const char *other, bool keeps_shared) {
  Buffer kept = {0};
  const char *rest = buffer_text(note);
  for (const char *remark = rest; *remark; remark = rest) {
    const size_t length = skip_remark(&rest);
    if (has_remark(other, remark, length) == keeps_shared)
      buffer_printf(&kept, "%s%.*s", kept.size ? "; " : "", (int)length, remark);
  }
  buffer_free(note);
  *note = kept;
}

void keep_shared_remarks(Buffer *note, const char *other) { filter_remarks(note, other, true); }

void drop_shared_remarks(Buffer *note, const char *other) { filter_remarks(note, other, false); }
