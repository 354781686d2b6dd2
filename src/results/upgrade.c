#include "results/upgrade.h"

#include "io/whole_file.h"
#include "results/encode.h"
#include "results/reader/reader.h"

bool lacks_newer_column(const Layout *layout) {
  const Schema *schema = &schemas[layout->schema];
  for (int i = schema->original_count; i < schema->column_count; i++)
    if (layout->positions[schema->columns[i].field] < 0) return true;
  return false;
}

/* Where the line that is `lines` lines after the one at byte `at` ends. */
static size_t skip_lines(const WholeFile *file, size_t at, size_t lines) {
  const char *bytes = file->bytes;
  for (; at < file->size; at++) {
    const bool ends_line =
        bytes[at] == '\r' || (bytes[at] == '\n' && (!at || bytes[at - 1] != '\r'));
    if (ends_line && lines-- == 0) break;
  }
  return at;
}

/* Writes what the header or row that was just read lacks. It has `count` cells. */
static Status write_new_cells(const Reader *reader, int count, StagedFile *copy, Error *error) {
  const Layout *layout = &reader->layout;
  const Schema *schema = &schemas[layout->schema];
  if (count > layout->count) {
    fail(error, STATUS_FILE, "the line has more cells than its header; " MERGE_ADVICE);
    return at_line(reader, STATUS_FILE, error);
  }
  SCOPED(buffer_free) Buffer added = {0};
  buffer_repeat(&added, layout->delimiter, (size_t)(layout->count - count));
  for (int i = schema->original_count; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    if (layout->positions[column->field] >= 0) continue;
    buffer_add_char(&added, layout->delimiter);
    if (reader->record)
      csv_add_cell(&added, layout, column, reader->record->cells);
    else
      buffer_add(&added, column->name);
  }
  return staged_write(copy, added.bytes, added.size, error);
}

Status write_upgraded(const char *path, StagedFile *copy, Error *error) {
  SCOPED(whole_file_close) WholeFile original = {0};
  SCOPED(reader_close) Reader reader = {.quiet = true};
  TRY(whole_file_open(path, SIZE_MAX, &original, error));
  TRY(reader_open(&reader, path, error));
  size_t copied = 0, line = 1; /* the bytes copied so far, and the line that they end in */
  while (!reader.has_ended) {
    TRY(reader_next(&reader, error));
    if ((!reader.record && !reader.has_new_header) || !lacks_newer_column(&reader.layout)) continue;
    const Cells *cells = reader.record ? &reader.cells : &reader.names;
    const size_t last_line = reader.source.line - cells->has_line_end;
    const size_t end = skip_lines(&original, copied, last_line - line);
    TRY(staged_write(copy, original.bytes + copied, end - copied, error));
    TRY(write_new_cells(&reader, cells->count, copy, error));
    copied = end;
    line = last_line;
  }
  return staged_write(copy, original.bytes + copied, original.size - copied, error);
}
