/* The command line's end of a sweep: rows go to the sink, and progress and warnings to standard
 * error. Ctrl-C stops it. */
#pragma once

#include "cli/values.h"
#include "engine/sweep.h"
#include "results/sink.h"

enum { MAX_LABEL_BYTES = 4096 };

/* The flags that say where rows go. */
typedef struct {
  SinkOptions sink;
  const char *label; /* "" if not given */
  bool quiet;
} OutputFlags;

extern const Choices row_formats; /* in the order of Format, without Markdown */

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot stand in parentheses
#define OUTPUT_OPTIONS(Settings, member)                                                           \
  {"format", NAME("FORMAT", row_formats), FIELD(Settings, member.sink.format), .preset = "auto",   \
   .help = "on standard output; auto is a table on a terminal and CSV elsewhere",                  \
   .topic = "Output"},                                                                             \
  {"csv", 'o', VALUE("FILE", read_path), FIELD(Settings, member.sink.path),                        \
   .help = "also write CSV there; %h is the host, %d the device and %r the rank"},                 \
  {"append", SWITCH, FIELD(Settings, member.sink.append),                                          \
   .help = "add rows to an existing CSV file"},                                                    \
  {"resume", SWITCH, FIELD(Settings, member.sink.resume),                                          \
   .help = "run only the cases that the CSV file lacks"},                                          \
  {"force", SWITCH, FIELD(Settings, member.sink.force), .help = "overwrite existing files"},       \
  {"label", VALUE("TEXT", read_text), FIELD(Settings, member.label), .preset = "",                 \
   .max = MAX_LABEL_BYTES, .help = "free text for the label column"},                              \
  QUIET_OPTION(Settings, member.quiet)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

typedef struct {
  Sweep sweep;               /* its listener's context is this console */
  OutputFlags flags;         /* with this process's rank */
  Sink *sink;                /* NULL for a sweep with no rows */
  double started_s, shown_s; /* when the sweep began, and when it last showed progress */
  bool progress_visible;
  Buffer postscript; /* text for people, to follow the rows of this race */
} Console;

/* `work` is the size of the sweep. */
void console_start(Console *console, const OutputFlags *flags, double work);

/* Makes way for other output, and returns the console. */
Console *clear_progress(void *console);

/* Opens the sink, and the file of each resolved device, so that a bad path fails before any work.
 */
Status console_open_files(Console *console, SchemaId schema, const List *devices, Error *error);

/* Closes the sink, whether or not all went well, and gives the command's exit status. */
Status console_finish(Console *console, Status status, Error *error);

/* Whether `path`, which may be NULL, exists and is the CSV file of one of the resolved devices. */
bool is_output_file(const Console *console, const List *devices, const char *path);
