#include "results/merge.h"

#include "core/intern.h"
#include "io/terminal.h"
#include "results/encode.h"
#include "results/table.h"

#include <stdlib.h>

/* Rows wait in memory because a later file may add a column. */
typedef struct {
  uint32_t size, extra_count;
} MergedLine;

typedef struct {
  Selection *selection;
  Layout layout; /* of the output, less the extra columns */
  Table *table;  /* NULL for CSV */
  Buffer text;
  ARRAY(MergedLine) lines;
  InternTable extra_names;
  int extra_positions[MAX_COLUMNS]; /* where the current header has each extra column, or -1 */
  bool is_placed[MAX_COLUMNS];      /* whether each of its columns has a place among those */
} Merge;

/* A column with no name, or with the name of an earlier one, is called after its position. */
static Status place_extra(Merge *merge, const Reader *reader, int position, Error *error) {
  const char *written = csv_unguarded(cell_at(&reader->names, position));
  const size_t most = MAX_COLUMNS - (size_t)merge->layout.count;
  SCOPED(buffer_free) Buffer name = {0};
  buffer_add(&name, *written ? written : "column");
  uint32_t id = *written ? intern_text(&merge->extra_names, written) : NO_ID;
  while (id == NO_ID || (id < most && merge->extra_positions[id] >= 0)) {
    buffer_printf(&name, "_%d", position + 1);
    id = intern_text(&merge->extra_names, buffer_text(&name));
  }
  if (id >= most)
    return fail(error, STATUS_FILE, "the files have more than the limit of %d columns",
                MAX_COLUMNS);
  merge->extra_positions[id] = position;
  merge->is_placed[position] = true;
  return STATUS_OK;
}

/* Cells of the user's own columns are kept as they are, except that decimal commas become points.
 */
static void add_extra_cell(Buffer *out, const Layout *layout, const char *cell) {
  Number number;
  const bool has_comma = strchr(cell, ',');
  if (has_comma && layout->decimal_mark == ',' && parse_cell_number(cell, ',', &number))
    buffer_add(out, number.text);
  else if (!has_comma && *cell == '-' && parse_cell_number(cell, '.', &number))
    buffer_add(out, cell);
  else
    csv_add_text(out, layout->delimiter ? csv_unguarded(cell) : cell);
}

static Status keep_row(Merge *merge, const Reader *reader, Error *error) {
  if (merge->table) {
    table_add(merge->table, reader->record, &merge->text);
    return STATUS_OK;
  }
  for (int i = 0; i < reader->layout.count; i++)
    if (!reader->layout.columns[i] && !merge->is_placed[i] &&
        (*cell_at(&reader->names, i) || *cell_at(&reader->cells, i)))
      TRY(place_extra(merge, reader, i, error));
  const size_t start = merge->text.size;
  const uint32_t extra_count = (uint32_t)merge->extra_names.keys.count;
  csv_add_row(&merge->text, &merge->layout, reader->record->cells);
  for (uint32_t id = 0; id < extra_count; id++) {
    const int position = merge->extra_positions[id];
    buffer_add_char(&merge->text, ',');
    if (position >= 0)
      add_extra_cell(&merge->text, &reader->layout, cell_at(&reader->cells, position));
  }
  PUSH(merge->lines, (MergedLine){(uint32_t)(merge->text.size - start), extra_count});
  return STATUS_OK;
}

static Status keep_file(Merge *merge, const char *path, Error *error) {
  SCOPED(reader_close) Reader reader = {0};
  TRY(reader_open(&reader, path, error));
  while (!reader.has_ended) {
    TRY(reader_next(&reader, error));
    if (reader.has_new_header) {
      if (merge->selection->schema == SCHEMA_COUNT)
        merge->layout = standard_layout(reader.layout.schema);
      memset(merge->extra_positions, -1, sizeof merge->extra_positions);
      memset(merge->is_placed, false, sizeof merge->is_placed);
    }
    TRY(select_row(merge->selection, &reader, error));
    if (reader.record && keep_row(merge, &reader, error))
      return at_line(&reader, STATUS_FILE, error);
  }
  if (merge->table) table_end_race(merge->table, &merge->text);
  return STATUS_OK;
}

static Status print_merged(const Merge *merge, Error *error) {
  SCOPED(buffer_free) Buffer out = {0};
  const size_t extra_count = merge->extra_names.keys.count;
  csv_add_header(&out, &merge->layout);
  for (uint32_t id = 0; id < extra_count; id++) {
    buffer_add_char(&out, ',');
    csv_add_text(&out, interned(&merge->extra_names, id));
  }
  buffer_add_char(&out, '\n');
  size_t start = 0;
  for (size_t i = 0; i < merge->lines.count; i++) {
    const MergedLine line = merge->lines.items[i];
    buffer_add_bytes(&out, merge->text.bytes + start, line.size);
    buffer_repeat(&out, ',', extra_count - line.extra_count);
    buffer_add_char(&out, '\n');
    start += line.size;
    queue_buffer(&out);
  }
  return print_buffer(&out, error);
}

Status merge_results(const InputFiles *inputs, Selection *selection, bool as_table, Error *error) {
  const SchemaId schema = selection->schema == SCHEMA_COUNT ? SCHEMA_RUN : selection->schema;
  SCOPED(table_free) Table table = {0};
  Merge merge = {
      .selection = selection, .layout = standard_layout(schema), .table = as_table ? &table : NULL};
  Status status = STATUS_OK;
  for (size_t i = 0; i < inputs->files.count && !status; i++)
    status = keep_file(&merge, inputs->files.items[i].path, error);
  if (!status) status = check_selection(selection, error);
  if (!status) status = as_table ? print_buffer(&merge.text, error) : print_merged(&merge, error);
  buffer_free(&merge.text);
  free(merge.lines.items);
  intern_free(&merge.extra_names);
  return status;
}
