/* The reader must survive any bytes, and whatever it accepts must read back unchanged. */
#include "results/encode.h"
#include "results/reader/reader.h"

#include <stdlib.h>

static Status copy_row(void *context, const Reading *reading, Error *error) {
  (void)error;
  Buffer *copy = context;
  csv_add_header(copy, reading->record->schema);
  buffer_add_char(copy, '\n');
  csv_add_record(copy, reading->record);
  buffer_add_char(copy, '\n');
  return STATUS_OK;
}

static Status clean(const void *bytes, size_t size, Buffer *copy) {
  FILE *file = fmemopen((void *)bytes, size, "rb");
  if (!file) return STATUS_FILE;
  Error error;
  const ReadHandler handler = {.on_row = copy_row, .context = copy, .quiet = true};
  const Status status = read_results_from(file, "input", &handler, &error);
  fclose(file);
  return status;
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
