#include "cli/output.h"

#include "cli/rank.h"

static const char *const format_names[] = {"auto", "table", "csv", "json"};
const Choices row_formats = {"format", format_names, FORMAT_MARKDOWN, NULL};

Status open_output(SchemaId schema, const OutputFlags *flags, const List *devices, Sink **sink,
                   Error *error) {
  const Rank rank = launcher_rank();
  SinkOptions options = flags->sink;
  options.rank = rank.rank;
  options.rank_count = rank.count;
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
