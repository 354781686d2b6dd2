#include "results/sink.h"

#include "base/intern.h"
#include "base/interrupt.h"
#include "results/encode.h"
#include "results/file.h"
#include "results/output.h"
#include "results/path.h"
#include "results/table.h"

#include <stdlib.h>

struct Sink {
  SchemaId schema;
  SinkOptions options;
  InternTable paths;
  ARRAY(ResultsFile *) files; /* one for each path */
  ResultsFile *selected;
  Table table;
  Buffer cells, text;
  size_t row_count;
  bool has_resumed; /* --resume found a case already done */
};

static Status check_options(const SinkOptions *options, Error *error) {
  if (options->format == FORMAT_MARKDOWN)
    return fail(error, STATUS_USAGE, "only compare writes Markdown; use table, csv or json");
  if (options->force && (options->append || options->resume))
    return fail(error, STATUS_USAGE, "--force replaces the file and %s keeps it; choose one",
                options->append ? "--append" : "--resume");
  if (options->path) return check_output_path(options, error);
  if (options->append || options->resume)
    return fail(error, STATUS_USAGE, "%s needs a file: add -o FILE",
                options->append ? "--append" : "--resume");
  return STATUS_OK;
}

Status sink_open(SchemaId schema, const SinkOptions *options, Sink **sink, Error *error) {
  *sink = NULL;
  TRY(check_options(options, error));
  *sink = allocate(1, sizeof **sink);
  (*sink)->schema = schema;
  (*sink)->options = *options;
  (*sink)->options.format = resolve_format(options->format);
  return STATUS_OK;
}

static Status select_file(Sink *sink, const char *path, Error *error) {
  const uint32_t id = intern_find(&sink->paths, path, strlen(path));
  if (id != NO_ID) {
    sink->selected = sink->files.items[id];
    return STATUS_OK;
  }
  TRY(results_file_open(path, sink->schema, &sink->options, &sink->selected, error));
  intern_text(&sink->paths, path);
  PUSH(sink->files, sink->selected);
  return STATUS_OK;
}

Status sink_select_device(Sink *sink, int device, Error *error) {
  if (!sink->options.path) return STATUS_OK;
  Buffer path = {0};
  expand_output_path(&sink->options, device, &path);
  const Status status = select_file(sink, buffer_text(&path), error);
  buffer_free(&path);
  return status;
}

static bool has_row(Sink *sink, const void *row) {
  if (!sink->options.resume || !sink->selected) return false;
  const Record record = record_from_row(sink->schema, row, &sink->cells);
  const bool found = results_file_has(sink->selected, &record);
  sink->has_resumed |= found;
  return found;
}

bool sink_has_run(Sink *sink, const RunRow *row) { return has_row(sink, row); }
bool sink_has_sync(Sink *sink, const SyncRow *row) { return has_row(sink, row); }

static void add_opening(Sink *sink) {
  if (sink->options.format == FORMAT_JSON) buffer_add(&sink->text, "[");
  if (sink->options.format != FORMAT_CSV) return;
  csv_add_header(&sink->text, sink->schema);
  buffer_add_char(&sink->text, '\n');
}

static Status write_row(Sink *sink, const void *row, Error *error) {
  const Record record = record_from_row(sink->schema, row, &sink->cells);
  /* The file first: a closed pipe must not cost it a row. */
  if (sink->selected) TRY(results_file_write(sink->selected, &record, error));
  const bool is_first = sink->row_count++ == 0;
  if (is_first) add_opening(sink);
  if (sink->options.format == FORMAT_CSV) {
    csv_add_record(&sink->text, &record);
    buffer_add_char(&sink->text, '\n');
  } else if (sink->options.format == FORMAT_JSON) {
    buffer_add(&sink->text, is_first ? "\n" : ",\n");
    json_add_record(&sink->text, &record);
  } else if (sink->schema == SCHEMA_RUN) {
    table_add_run(&sink->table, row, &record, &sink->text);
  } else {
    table_add_sync(&sink->table, row, &record, &sink->text);
  }
  return print_buffer(&sink->text, error);
}

Status sink_write_run(Sink *sink, const RunRow *row, Error *error) {
  return write_row(sink, row, error);
}

Status sink_write_sync(Sink *sink, const SyncRow *row, Error *error) {
  return write_row(sink, row, error);
}

Status sink_end_race(Sink *sink, Error *error) {
  table_end_race(&sink->table, &sink->text);
  return print_buffer(&sink->text, error);
}

/* A run that failed before its first row prints nothing. One with nothing left to do prints an
 * empty table, and so does an interrupted one. */
static Status finish_output(Sink *sink, Error *error) {
  if (!sink->row_count && !sink->has_resumed && !interrupted()) return STATUS_OK;
  if (!sink->row_count) add_opening(sink);
  if (sink->options.format == FORMAT_JSON) buffer_add(&sink->text, "\n]\n");
  return print_buffer(&sink->text, error);
}

Status sink_close(Sink *sink, Error *error) {
  if (!sink) return STATUS_OK;
  Status status = STATUS_OK;
  for (size_t i = 0; i < sink->files.count; i++)
    if (results_file_close(sink->files.items[i], error)) status = STATUS_FILE;
  if (finish_output(sink, error)) status = STATUS_FILE;
  intern_free(&sink->paths);
  free((void *)sink->files.items);
  table_free(&sink->table);
  buffer_free(&sink->cells);
  buffer_free(&sink->text);
  free(sink);
  return status;
}
