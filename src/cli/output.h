/* The flags that say where rows go, shared by `run` and `sync`. */
#ifndef COOPBENCH_CLI_OUTPUT_H
#define COOPBENCH_CLI_OUTPUT_H

#include "cli/values.h"
#include "results/sink.h"

enum { MAX_LABEL_BYTES = 4096 };

typedef struct {
  SinkOptions sink;
  const char *label; /* "" if not given */
  bool quiet;
} OutputFlags;

extern const Choices row_formats; /* in the order of Format, without Markdown */

/* Opens the sink as this rank, and the file of each resolved device, so that a bad path fails
 * before any work. On failure there is nothing to close. */
Status open_output(SchemaId schema, const OutputFlags *flags, const List *devices, Sink **sink,
                   Error *error);

/* Whether `path`, which may be NULL, exists and is the CSV file of one of the resolved devices. */
bool is_output_file(const OutputFlags *flags, const List *devices, const char *path);

/* Closes the sink. Returns `status` with its message unless that is STATUS_OK. */
Status close_output(Sink *sink, Status status, Error *error);

#define QUIET_OPTION(Settings, member)                                                             \
  {.name = "quiet",                                                                                \
   .letter = 'q',                                                                                  \
   .help = "print no progress or remarks, only results and errors",                                \
   .read = read_switch,                                                                            \
   FIELD(Settings, member)}

// NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot stand in parentheses
#define OUTPUT_OPTIONS(Settings, member)                                                           \
  {.name = "format",                                                                               \
   .value = "FORMAT",                                                                              \
   .choices = &row_formats,                                                                        \
   .preset = "auto",                                                                               \
   .help = "on standard output; auto is a table on a terminal and CSV elsewhere",                  \
   .read = read_choice,                                                                            \
   FIELD(Settings, member.sink.format)},                                                           \
      {.name = "csv",                                                                              \
       .letter = 'o',                                                                              \
       .value = "FILE",                                                                            \
       .help = "also write CSV there; %h is the host, %d the device and %r the rank",              \
       .read = read_path,                                                                          \
       FIELD(Settings, member.sink.path)},                                                         \
      {.name = "append",                                                                           \
       .help = "add rows to an existing CSV file",                                                 \
       .read = read_switch,                                                                        \
       FIELD(Settings, member.sink.append)},                                                       \
      {.name = "resume",                                                                           \
       .help = "run only the cases that the CSV file lacks",                                       \
       .read = read_switch,                                                                        \
       FIELD(Settings, member.sink.resume)},                                                       \
      {.name = "force",                                                                            \
       .help = "overwrite existing files",                                                         \
       .read = read_switch,                                                                        \
       FIELD(Settings, member.sink.force)},                                                        \
      {.name = "label",                                                                            \
       .value = "TEXT",                                                                            \
       .help = "free text for the label column",                                                   \
       .preset = "",                                                                               \
       .max = MAX_LABEL_BYTES,                                                                     \
       .read = read_text,                                                                          \
       FIELD(Settings, member.label)},                                                             \
      QUIET_OPTION(Settings, member.quiet)
// NOLINTEND(bugprone-macro-parentheses)

#endif
