#include "results/merge.h"

#include "base/intern.h"
#include "results/encode.h"
#include "results/output.h"

#include <math.h>
#include <stdlib.h>

/* Rows wait in memory because a later file may add a column. */
typedef struct {
  uint32_t size, extra_count;
} Line;

typedef struct {
  SchemaChoice choice;
  SchemaId last_header;
  Buffer text;
  ARRAY(Line) lines;
  InternTable extra_names;
  int extra_positions[MAX_COLUMNS]; /* where the current header has each extra column, or -1 */
  bool is_placed[MAX_COLUMNS];      /* which of its columns are ours or among those */
} Merge;

static Status start_section(void *context, const Reading *reading, Error *error) {
  (void)error;
  Merge *merge = context;
  merge->last_header = reading->layout->schema;
  for (int i = 0; i < MAX_COLUMNS; i++) merge->extra_positions[i] = -1;
  for (int i = 0; i < reading->layout->count; i++)
    merge->is_placed[i] = reading->layout->columns[i] != NULL;
  return STATUS_OK;
}

/* A column with no name, or with the name of an earlier one, is called after its position. */
static Status place_extra(Merge *merge, const Reading *reading, int position, Error *error) {
  const char *written = csv_unguarded(cell_at(reading->names, position));
  const size_t most = MAX_COLUMNS - (size_t)schemas[merge->choice.schema].column_count;
  Buffer name = {0};
  buffer_add(&name, *written ? written : "column");
  uint32_t id = *written ? intern_text(&merge->extra_names, written) : NO_ID;
  while (id == NO_ID || (id < most && merge->extra_positions[id] >= 0)) {
    buffer_printf(&name, "_%d", position + 1);
    id = intern_text(&merge->extra_names, buffer_text(&name));
  }
  buffer_free(&name);
  if (id >= most)
    return source_fail(reading->source, reading->line, error,
                       "the files have more than the limit of %d columns", MAX_COLUMNS);
  merge->extra_positions[id] = position;
  merge->is_placed[position] = true;
  return STATUS_OK;
}

/* The user's cells stay as they are, but for the file's decimal commas. */
static void add_extra_cell(Buffer *out, const Layout *layout, const char *cell) {
  Decimal number;
  char text[NUMBER_SIZE];
  if (layout->decimal_mark == ',' && strchr(cell, ',') && decimal_parse(cell, ',', &number))
    buffer_add(out, decimal_format(&number, text));
  else if (*cell == '-' && !strchr(cell, ',') && !isnan(cell_value(cell)))
    buffer_add(out, cell);
  else
    csv_add_text(out, layout->delimiter ? csv_unguarded(cell) : cell);
}

static Status keep_row(void *context, const Reading *reading, Error *error) {
  Merge *merge = context;
  bool wanted = false;
  TRY(choose_schema(&merge->choice, reading, &wanted, error));
  if (!wanted) return STATUS_OK;
  for (int i = 0; i < reading->layout->count; i++)
    if (!merge->is_placed[i] && (*cell_at(reading->names, i) || *cell_at(reading->cells, i)))
      TRY(place_extra(merge, reading, i, error));
  const size_t start = merge->text.size;
  const uint32_t extra_count = (uint32_t)merge->extra_names.keys.count;
  csv_add_record(&merge->text, reading->record);
  for (uint32_t id = 0; id < extra_count; id++) {
    const int position = merge->extra_positions[id];
    buffer_add_char(&merge->text, ',');
    if (position >= 0)
      add_extra_cell(&merge->text, reading->layout, cell_at(reading->cells, position));
  }
  PUSH(merge->lines, (Line){(uint32_t)(merge->text.size - start), extra_count});
  return STATUS_OK;
}

static Status print_merged(const Merge *merge, Buffer *out, Error *error) {
  const size_t extra_count = merge->extra_names.keys.count;
  csv_add_header(out,
                 merge->choice.schema == SCHEMA_COUNT ? merge->last_header : merge->choice.schema);
  for (uint32_t id = 0; id < extra_count; id++) {
    buffer_add_char(out, ',');
    csv_add_text(out, interned(&merge->extra_names, id));
  }
  buffer_add_char(out, '\n');
  size_t start = 0;
  for (size_t i = 0; i < merge->lines.count; i++) {
    const Line line = merge->lines.items[i];
    buffer_add_bytes(out, merge->text.bytes + start, line.size);
    buffer_repeat(out, ',', extra_count - line.extra_count);
    buffer_add_char(out, '\n');
    start += line.size;
    TRY(print_buffer_when_full(out, error));
  }
  return print_buffer(out, error);
}

Status merge_results(const char *const *paths, int path_count, SchemaChoice choice, Error *error) {
  Merge merge = {.choice = choice};
  const ReadHandler handler = {start_section, keep_row, &merge, false};
  Buffer out = {0};
  Status status = STATUS_OK;
  for (int i = 0; i < path_count && !status; i++) status = read_results(paths[i], &handler, error);
  if (!status) status = print_merged(&merge, &out, error);
  buffer_free(&out);
  buffer_free(&merge.text);
  free(merge.lines.items);
  intern_free(&merge.extra_names);
  return status;
}
