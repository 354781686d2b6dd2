/* Where rows go as they are measured: standard output, and the CSV files of -o.
 *
 *   sink_open
 *   sink_select_device for every device, so that a bad path fails before any GPU work
 *   for each device: sink_select_device; for each race: sink_write..., sink_end_race
 *   sink_close, after a failure or an interrupt too
 *
 * A closed pipe on standard output ends the process quietly, as it ends any filter. */
#pragma once

#include "core/buffer.h"
#include "core/error.h"
#include "core/row.h"

/* FORMAT_AUTO is a table on a terminal, else CSV. Only `compare` writes Markdown. */
typedef enum { FORMAT_AUTO, FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN } Format;

Format resolve_format(Format format);

typedef struct {
  Format format;              /* on standard output */
  const char *path;           /* -o, or NULL; %h is the host, %d the device, %r the rank */
  bool append, resume, force; /* what to do with an existing file; sink_open checks the mix */
  int rank, rank_count;       /* under Slurm or MPI; else 0 */
} SinkOptions;

/* Replaces `path` with the name for this device, and makes its folder if the name varies. */
void expand_output_path(const SinkOptions *options, int device, Buffer *path);

typedef struct Sink Sink;

/* Checks the options. Writes nothing yet. */
Status sink_open(SchemaId schema, const SinkOptions *options, Sink **sink, Error *error);

/* Sends the next rows to this device's file, opening and locking it the first time.
 * `device` is CUDA's index, or negative for the CPU. */
Status sink_select_device(Sink *sink, int device, Error *error);

/* Whether --resume found this case in the selected file, with any status. `row` is the schema's
 * RunRow or SyncRow; its COLUMN_CASE and COLUMN_SOURCE members count. False without --resume. */
bool sink_has(Sink *sink, const void *row);

/* Each row is whole in the file when this returns. Clear any progress line first. */
Status sink_write(Sink *sink, const void *row, Error *error);

/* A table shows the rows since the last call only now, with their verdict. */
Status sink_end_race(Sink *sink, Error *error);

/* Completes the output and frees the sink, which may be NULL. */
Status sink_close(Sink *sink, Error *error);
