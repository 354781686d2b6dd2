#include "cli/console.h"

#include "cli/devices.h"
#include "core/clock.h"
#include "io/terminal.h"
#include "io/whole_file.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const double LOG_INTERVAL_S = 10;

static const char *const format_names[] = {"auto", "table", "csv", "json"};
const Choices row_formats = {"format", format_names, FORMAT_MARKDOWN, NULL};

bool is_output_file(const Console *console, const List *devices, const char *path) {
  SCOPED(buffer_free) Buffer csv = {0};
  for (int i = 0; console->flags.sink.path && path && i < devices->count; i++) {
    expand_output_path(&console->flags.sink, (int)devices->items[i], &csv);
    if (same_file(buffer_text(&csv), path)) return true;
  }
  return false;
}

static void add_time_left(Buffer *line, double spent_s, double share_done) {
  const double left = ceil(spent_s * (1 - share_done) / share_done);
  if (share_done == 0)
    buffer_add(line, "starting");
  else if (left < 100)
    buffer_printf(line, "%.0f s left", left);
  else if (left < 6000)
    buffer_printf(line, "%.0f min left", left / 60);
  else
    buffer_printf(line, "%.1f h left", left / 3600);
}

/* The line is redrawn in place on a terminal. A log gets a plain line now and then. */
static void show_progress(void *context, double share_done, const char *doing) {
  Console *console = context;
  const bool on_terminal = isatty(STDERR_FILENO);
  const double now = now_s();
  if (console->flags.quiet || (!on_terminal && now - console->shown_s < LOG_INTERVAL_S)) return;
  SCOPED(buffer_free) Buffer line = {0};
  buffer_printf(&line, "%3.0f%%, ", floor(100 * share_done));
  add_time_left(&line, now - console->started_s, share_done);
  buffer_printf(&line, ": %s", doing);
  if (on_terminal)
    fprintf(stderr, "\r%.*s\033[K", terminal_columns(STDERR_FILENO, 80) - 1, buffer_text(&line));
  else
    print_message("%s", buffer_text(&line));
  console->progress_visible = on_terminal;
  console->shown_s = now;
}

Console *clear_progress(void *console) {
  Console *self = console;
  if (self->progress_visible) fputs("\r\033[K", stderr);
  self->progress_visible = false;
  return self;
}

static void warn(void *context, const char *message) {
  clear_progress(context);
  print_message("%s", message);
}

static Status start_device(void *context, int index, Error *error) {
  Sink *sink = clear_progress(context)->sink;
  return sink ? sink_select_device(sink, index, error) : STATUS_OK;
}

static bool has_row(void *context, const void *row) {
  return sink_has(clear_progress(context)->sink, row);
}

static Status take_row(void *context, const void *row, Error *error) {
  return sink_write(clear_progress(context)->sink, row, error);
}

static Status end_race(void *context, Error *error) {
  Console *console = clear_progress(context);
  Buffer *postscript = &console->postscript;
  Status status = sink_end_race(console->sink, error);
  if (resolve_format(console->flags.sink.format) != FORMAT_TABLE)
    fputs(buffer_text(postscript), stderr);
  else if (status == STATUS_OK)
    status = print_buffer(postscript, error);
  buffer_free(postscript);
  return status;
}

void console_start(Console *console, const OutputFlags *flags, double work) {
  catch_interrupts();
  const Listener listener = {.context = console,
                             .should_stop = interrupted,
                             .progress = show_progress,
                             .warn = warn,
                             .start_device = start_device,
                             .has_row = has_row,
                             .take_row = take_row,
                             .end_race = end_race};
  *console = (Console){.sweep = {.listener = listener, .work_due = work}, .flags = *flags};
  console->started_s = console->shown_s = now_s();
  const Rank rank = launcher_rank();
  console->flags.sink.rank = rank.rank;
  console->flags.sink.rank_count = rank.count;
}

Status console_open_files(Console *console, SchemaId schema, const List *devices, Error *error) {
  TRY(sink_open(schema, &console->flags.sink, &console->sink, error));
  for (int i = 0; i < devices->count; i++)
    TRY(sink_select_device(console->sink, (int)devices->items[i], error));
  return STATUS_OK;
}

static void explain_resuming(const Console *console, Status status, Error *error) {
  const SinkOptions *sink = &console->flags.sink;
  const bool past_error = console->sweep.rows[ROW_ERROR] > 0;
  if (status != STATUS_INTERRUPTED && !past_error) return;
  const char *rest = past_error ? "go on past the error row" : "run the rest";
  if (!sink->path)
    fail(error, status, "%s\nWith -o FILE, the same command with --resume would %s", error->message,
         rest);
  else if (sweep_has_rows(&console->sweep))
    fail(error, status,
         "%s\nThe rows so far are in '%s'. To %s, repeat the command with --resume%s",
         error->message, sink->path, rest,
         sink->force || sink->append ? " in place of --force or --append" : "");
}

Status console_finish(Console *console, Status status, Error *error) {
  if (!clear_progress(console)->sink) return status;
  if (status != STATUS_OK) {
    Error later;
    if (sink_close(console->sink, &later) != STATUS_OK) print_message("%s", later.message);
    explain_resuming(console, status, error);
    return status;
  }
  TRY(sink_close(console->sink, error));
  if (console->sweep.resumed && !console->flags.quiet)
    print_message("resumed: %d of the cases were in the file already", console->sweep.resumed);
  return sweep_outcome(&console->sweep, error);
}
