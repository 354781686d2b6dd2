#include "results/table.h"

#include "core/stats.h"
#include "core/text_table.h"
#include "core/utf8.h"
#include "io/terminal.h"
#include "results/naming.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { LINE_WIDTH = 100, NARROW_WIDTH = 80, NOTE_INDENT = 4 };

typedef struct {
  const char *heading;
  Field field;
  Alignment alignment;
  struct {
    size_t gap, width;
  } wide, narrow;
  const char *unit; /* follows a figure, which is rounded; NULL shows the cell as it is */
  int decimals;
} TableColumn;

/* Each list ends with {0}. The column of FIELD_CI_LOW shows how far the interval reaches. */
static const TableColumn table_columns[SCHEMA_COUNT][11] = {
    [SCHEMA_RUN] = {{"strategy", FIELD_STRATEGY, ALIGN_LEFT, {0, 18}, {0, 16}, NULL, 0},
                    {"block", FIELD_BLOCK, ALIGN_RIGHT, {1, 5}, {0, 5}, NULL, 0},
                    {"grid", FIELD_GRID, ALIGN_RIGHT, {1, 8}, {1, 6}, NULL, 0},
                    {"median us", FIELD_MEDIAN, ALIGN_RIGHT, {1, 11}, {1, 9}, "", 2},
                    {"+/-", FIELD_CI_LOW, ALIGN_RIGHT, {1, 7}, {1, 5}, "%", 1},
                    {"GB/s", FIELD_GBPS, ALIGN_RIGHT, {1, 8}, {1, 6}, "", 1},
                    {"peak", FIELD_PCT_PEAK, ALIGN_RIGHT, {1, 6}, {1, 5}, "%", 1},
                    {"vs CUB", FIELD_SPEEDUP, ALIGN_RIGHT, {1, 7}, {1, 6}, "x", 2},
                    {"ceiling", FIELD_PCT_CEILING, ALIGN_RIGHT, {1, 9}, {1, 7}, "%", 1},
                    {"status", FIELD_STATUS, ALIGN_LEFT, {2, 0}, {1, 0}, NULL, 0}},
    [SCHEMA_SYNC] = {{"mechanism", FIELD_STRATEGY, ALIGN_LEFT, {0, 19}, {0, 18}, NULL, 0},
                     {"scope", FIELD_SCOPE, ALIGN_LEFT, {1, 10}, {1, 10}, NULL, 0},
                     {"block", FIELD_BLOCK, ALIGN_RIGHT, {1, 5}, {0, 5}, NULL, 0},
                     {"grid", FIELD_GRID, ALIGN_RIGHT, {1, 6}, {1, 5}, NULL, 0},
                     {"per SM", FIELD_BLOCKS_PER_SM, ALIGN_RIGHT, {1, 6}, {1, 6}, NULL, 0},
                     {"median ns", FIELD_MEDIAN, ALIGN_RIGHT, {1, 12}, {1, 9}, "", 1},
                     {"+/-", FIELD_CI_LOW, ALIGN_RIGHT, {1, 7}, {1, 5}, "%", 1},
                     {"cycles", FIELD_CYCLES, ALIGN_RIGHT, {1, 10}, {1, 8}, "", 1},
                     {"status", FIELD_STATUS, ALIGN_LEFT, {2, 0}, {1, 0}, NULL, 0}}};

static bool is_narrow(void) { return terminal_columns(STDOUT_FILENO, LINE_WIDTH) < LINE_WIDTH; }

static TextTable lay_out(SchemaId schema, TextColumn columns[FIELD_COUNT]) {
  const bool narrow = is_narrow();
  TextTable layout = {.columns = columns};
  for (const TableColumn *column = table_columns[schema]; column->heading; column++)
    columns[layout.count++] = (TextColumn){column->heading, column->alignment,
                                           narrow ? column->narrow.gap : column->wide.gap,
                                           narrow ? column->narrow.width : column->wide.width};
  return layout;
}

/* Adds the line without control characters, broken at spaces if it is too wide. */
static void add_wrapped(Buffer *out, const char *line, size_t indent) {
  const size_t width = is_narrow() ? NARROW_WIDTH : LINE_WIDTH;
  SCOPED(buffer_free) Buffer printable = {0};
  utf8_add_printable(&printable, line);
  for (const char *rest = buffer_text(&printable); *rest; rest += strspn(rest, " ")) {
    size_t length = strlen(rest);
    const char *space = indent + length > width ? memrchr(rest, ' ', width - indent + 1) : NULL;
    if (space && space > rest) length = (size_t)(space - rest);
    while (length > 1 && rest[length - 1] == ' ') length--;
    buffer_repeat(out, ' ', indent);
    buffer_add_bytes(out, rest, length);
    buffer_add_char(out, '\n');
    rest += length;
  }
}

static const char *kept(Table *table, const char *text) {
  return interned(&table->texts, intern_text(&table->texts, text));
}

/* Remembers `text`, and tells whether it differs from the last one. */
static bool changed(Table *table, const char **last, const char *text) {
  const char *before = *last;
  *last = kept(table, text);
  return *last != before;
}

/* Names the race. Its rarer settings are left out while they are at their defaults. */
static void describe_race(const Record *record, Buffer *line) {
  const char *const *cells = record->cells;
  buffer_printf(line, "%s %s %s, n = %s, %s cache", cells[FIELD_ALGO], cells[FIELD_OP],
                cells[FIELD_DTYPE], cells[FIELD_N], cells[FIELD_CACHE]);
  const Schema *schema = &schemas[record->schema];
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    const Field field = column->field;
    const bool is_named =
        column->flags & COLUMN_REQUIRED || field == FIELD_OP || field == FIELD_CACHE;
    if (is_named || !(column->flags & COLUMN_CASE) || column->flags & COLUMN_CANDIDATE) continue;
    if (strcmp(cells[field], column->fallback ? column->fallback : "") != 0)
      buffer_printf(line, ", %s %s", column->name, cells[field]);
  }
}

/* Names the device and the race, where they differ from those of the row above. */
static void add_headings(Table *table, const Record *record, const TextTable *layout, Buffer *out) {
  SCOPED(buffer_free) Buffer device = {0};
  SCOPED(buffer_free) Buffer race = {0};
  buffer_printf(&device, "%s (%s on %s)", record->cells[FIELD_DEVICE],
                record->cells[FIELD_DEVICE_ID], record->cells[FIELD_HOST]);
  const bool is_first = !table->device;
  if (changed(table, &table->device, buffer_text(&device))) {
    if (!is_first) buffer_add_char(out, '\n');
    add_wrapped(out, table->device, 0);
    table->race = NULL;
  }
  if (record->schema == SCHEMA_RUN) describe_race(record, &race);
  if (!changed(table, &table->race, buffer_text(&race))) return;
  buffer_add_char(out, '\n');
  add_wrapped(out, table->race, 0);
  text_table_add_headings(layout, out);
  table->note = NULL;
}

static const char *shown_cell(Table *table, const TableColumn *column, const Record *record) {
  const char *cell = record->cells[column->field];
  if (column->field == FIELD_STATUS && record_status(record) == ROW_WRONG) return "WRONG";
  if (!column->unit) return cell;
  const double value = column->field == FIELD_CI_LOW ? 0 : cell_value(cell);
  char figure[NUMBER_SIZE + 1];
  if (*format_fixed(value, column->decimals, figure)) stpcpy(strchr(figure, '\0'), column->unit);
  return kept(table, figure);
}

void table_add(Table *table, const Record *record, Buffer *out) {
  TextColumn columns[FIELD_COUNT];
  const TextTable layout = lay_out(record->schema, columns);
  add_headings(table, record, &layout, out);
  const char *cells[FIELD_COUNT] = {0};
  for (size_t i = 0; i < layout.count; i++)
    cells[i] = shown_cell(table, &table_columns[record->schema][i], record);
  SCOPED(buffer_free) Buffer line = {0};
  text_table_add_row(&layout, cells, &line);
  add_wrapped(out, buffer_text(&line), 0);

  const bool is_repeat = !changed(table, &table->note, record->cells[FIELD_NOTE]);
  const bool is_long = strlen(table->note) > LINE_WIDTH - NOTE_INDENT;
  add_wrapped(out, is_repeat && is_long ? "(the same note)" : table->note, NOTE_INDENT);

  if (record->schema != SCHEMA_RUN || !*record->cells[FIELD_MEDIAN]) return;
  SCOPED(buffer_free) Buffer title = {0};
  add_candidate_title(record, &title);
  /* The verdict rests on the times as they are saved, so that the file gives the same one. */
  PUSH(table->standings, (Standing){.title = kept(table, buffer_text(&title)),
                                    .strategy = kept(table, record->cells[FIELD_STRATEGY]),
                                    .picked = kept(table, record->cells[FIELD_PICKED]),
                                    .time = record_time(record)});
}

void table_end_race(Table *table, Buffer *out) {
  SCOPED(buffer_free) Buffer line = {0};
  add_verdict(&line, table->standings.items, table->standings.count);
  if (line.size) table->race = NULL;
  add_wrapped(out, buffer_text(&line), 0);
  table->standings.count = 0;
}

void table_free(Table *table) {
  intern_free(&table->texts);
  free(table->standings.items);
}
