#include "results/sink.h"

#include "io/terminal.h"
#include "results/encode.h"
#include "results/file.h"
#include "results/table.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct Sink {
  Layout layout;
  SinkOptions options;
  ARRAY(ResultsFile) files; /* one for each path */
  ResultsFile *selected;
  Table table;
  Buffer cells, text;
  size_t row_count;
  bool has_resumed; /* --resume found a case already done */
};

Format resolve_format(Format format) {
  if (format != FORMAT_AUTO) return format;
  return isatty(STDOUT_FILENO) ? FORMAT_TABLE : FORMAT_CSV;
}

static bool has_placeholder(const char *pattern, const char *letters) {
  for (const char *at = strchr(pattern, '%'); at && at[1]; at = strchr(at + 2, '%'))
    if (strchr(letters, at[1])) return true;
  return false;
}

/* Refuses a name that several ranks could overwrite in turn. */
static Status check_output_path(const SinkOptions *options, Error *error) {
  const char *pattern = options->path;
  if (!*pattern || strcmp(pattern, "-") == 0)
    return fail(error, STATUS_USAGE,
                "-o needs a file name, not '%s'; for standard output use --format csv", pattern);
  if (options->rank_count <= 1 || options->append || has_placeholder(pattern, "r"))
    return STATUS_OK;
  if (!has_placeholder(pattern, "hd"))
    return fail(error, STATUS_USAGE,
                "%d ranks would all write '%s': put %%r (the rank) or %%h-%%d in the name, or "
                "share the file with --append",
                options->rank_count, pattern);
  if (!options->force) return STATUS_OK;
  return fail(error, STATUS_USAGE,
              "with --force, one of %d ranks could replace another's '%s': put %%r (the rank) in "
              "the name",
              options->rank_count, pattern);
}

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
  (*sink)->layout = standard_layout(schema);
  (*sink)->options = *options;
  (*sink)->options.format = resolve_format(options->format);
  return STATUS_OK;
}

void expand_output_path(const SinkOptions *options, int device, Buffer *path) {
  char host[256] = "unknown";
  gethostname(host, sizeof host - 1);
  path->size = 0;
  for (const char *at = options->path; *at;) {
    if (skip_prefix(&at, "%h"))
      buffer_add(path, host);
    else if (skip_prefix(&at, "%d"))
      buffer_printf(path, device < 0 ? "cpu" : "%d", device);
    else if (skip_prefix(&at, "%r"))
      buffer_printf(path, "%d", options->rank);
    else
      buffer_add_char(path, skip_prefix(&at, "%%") ? '%' : *at++);
  }
  /* If this fails, opening the file reports it. */
  if (has_placeholder(options->path, "hdr")) mkdir(dirname(strdupa(buffer_text(path))), 0777);
}

Status sink_select_device(Sink *sink, int device, Error *error) {
  if (!sink->options.path) return STATUS_OK;
  SCOPED(buffer_free) Buffer path = {0};
  expand_output_path(&sink->options, device, &path);
  for (size_t i = 0; i < sink->files.count; i++) {
    sink->selected = &sink->files.items[i];
    if (strcmp(sink->selected->path, buffer_text(&path)) == 0) return STATUS_OK;
  }
  PUSH(sink->files, (ResultsFile){.path = copy_text(buffer_text(&path)),
                                  .layout = sink->layout,
                                  .options = &sink->options});
  sink->selected = &sink->files.items[sink->files.count - 1];
  return results_file_open(sink->selected, error);
}

bool sink_has(Sink *sink, const void *row) {
  if (!sink->options.resume || !sink->selected) return false;
  const Record record = record_from_row(sink->layout.schema, row, &sink->cells);
  const bool found = is_done(&sink->selected->done, &record, sink->selected->path);
  sink->has_resumed |= found;
  return found;
}

static void add_opening(Sink *sink) {
  if (sink->options.format == FORMAT_JSON) buffer_add(&sink->text, "[");
  if (sink->options.format != FORMAT_CSV) return;
  csv_add_header(&sink->text, &sink->layout);
  buffer_add_char(&sink->text, '\n');
}

Status sink_write(Sink *sink, const void *row, Error *error) {
  const Record record = record_from_row(sink->layout.schema, row, &sink->cells);
  /* The file first: a closed pipe must not cost it a row. */
  if (sink->selected) TRY(results_file_write(sink->selected, &record, error));
  const bool is_first = sink->row_count++ == 0;
  if (is_first) add_opening(sink);
  if (sink->options.format == FORMAT_CSV) {
    csv_add_row(&sink->text, &sink->layout, record.cells);
    buffer_add_char(&sink->text, '\n');
  } else if (sink->options.format == FORMAT_JSON) {
    buffer_add(&sink->text, is_first ? "\n" : ",\n");
    json_add_row(&sink->text, &sink->layout, record.cells);
  } else {
    table_add(&sink->table, &record, &sink->text);
  }
  return print_buffer(&sink->text, error);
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
  table_end_race(&sink->table, &sink->text);
  if (sink->options.format == FORMAT_JSON) buffer_add(&sink->text, "\n]\n");
  return print_buffer(&sink->text, error);
}

Status sink_close(Sink *sink, Error *error) {
  if (!sink) return STATUS_OK;
  Status status = STATUS_OK;
  for (size_t i = 0; i < sink->files.count; i++)
    if (results_file_close(&sink->files.items[i], error)) status = STATUS_FILE;
  if (finish_output(sink, error)) status = STATUS_FILE;
  free(sink->files.items);
  table_free(&sink->table);
  buffer_free(&sink->cells);
  buffer_free(&sink->text);
  free(sink);
  return status;
}
