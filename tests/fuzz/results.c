/* The reader must survive any bytes, and whatever it accepts must read back unchanged. */
#include "results/encode.h"
#include "results/reader/reader.h"

#include <stdlib.h>

static Status clean(const void *bytes, size_t size, Buffer *copy) {
  FILE *file = fmemopen((void *)bytes, size, "rb");
  if (!file) return STATUS_FILE;
  Error error;
  SCOPED(reader_close) Reader reader = {.quiet = true};
  TRY(reader_open_stream(&reader, file, "input", &error));
  while (!reader.has_ended) {
    TRY(reader_next(&reader, &error));
    if (!reader.record) continue;
    const Layout layout = standard_layout(reader.record->schema);
    csv_add_header(copy, &layout);
    buffer_add_char(copy, '\n');
    csv_add_row(copy, &layout, reader.record->cells);
    buffer_add_char(copy, '\n');
  }
  return STATUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Buffer once = {0};
  Buffer twice = {0};
  clean(data, size, &once);
  if (once.size && clean(once.bytes, once.size, &twice) != STATUS_OK) abort();
  if (strcmp(buffer_text(&once), buffer_text(&twice)) != 0) abort();
  buffer_free(&once);
  buffer_free(&twice);
  return 0;
}
