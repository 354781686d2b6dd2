#include "cli/output.h"

#include "cli/rank.h"
#include "io/whole_file.h"
#include "results/path.h"

static const char *const format_names[] = {"auto", "table", "csv", "json"};
const Choices row_formats = {"format", format_names, FORMAT_MARKDOWN, NULL};

static SinkOptions options_of_this_rank(const OutputFlags *flags) {
  const Rank rank = launcher_rank();
  SinkOptions options = flags->sink;
  options.rank = rank.rank;
  options.rank_count = rank.count;
  return options;
}

bool is_output_file(const OutputFlags *flags, const List *devices, const char *path) {
  const SinkOptions options = options_of_this_rank(flags);
  Buffer csv = {0};
  bool found = false;
  for (int i = 0; options.path && path && i < devices->count && !found; i++) {
    expand_output_path(&options, (int)devices->items[i], &csv);
    found = same_file(buffer_text(&csv), path);
  }
  buffer_free(&csv);
  return found;
}

Status open_output(SchemaId schema, const OutputFlags *flags, const List *devices, Sink **sink,
                   Error *error) {
  const SinkOptions options = options_of_this_rank(flags);
  TRY(sink_open(schema, &options, sink, error));
  for (int i = 0; i < devices->count; i++) {
    const Status status = sink_select_device(*sink, (int)devices->items[i], error);
    if (status == STATUS_OK) continue;
    close_output(*sink, status, error);
    *sink = NULL;
    return status;
  }
  return STATUS_OK;
}

Status close_output(Sink *sink, Status status, Error *error) {
  if (status == STATUS_OK) return sink_close(sink, error);
  Error later;
  if (sink_close(sink, &later) != STATUS_OK) print_message("%s", later.message);
  return status;
}
