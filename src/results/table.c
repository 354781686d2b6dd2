#include "results/table.h"

#include "core/stats.h"
#include "core/text_table.h"
#include "core/utf8.h"
#include "io/terminal.h"
#include "results/lesson.h"
#include "results/naming.h"
#include "results/remarks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LINE_WIDTH = 100, LEAST_WIDTH = 40, NOTE_INDENT = 4, NOTE_GAP = 2 };

typedef enum { ALWAYS, WITH_STEPS, WITHOUT_STEPS, WITH_MIXED_LAUNCHES, WITH_ULPS } Occasion;

typedef struct {
  const char *heading;
  Field field;
  const char *unit; /* follows a figure, which is rounded; NULL shows the cell as it is */
  int decimals;
  Occasion shown;
} TableColumn;

/* Each list ends with {0}. FIELD_CI_LOW stands for the interval's reach, and FIELD_STEPS for the
 * time of a step. */
static const TableColumn table_columns[SCHEMA_COUNT][14] = {
    [SCHEMA_RUN] = {{"strategy", FIELD_STRATEGY, NULL, 0, ALWAYS},
                    {"launch", FIELD_LAUNCH, NULL, 0, WITH_MIXED_LAUNCHES},
                    {"block", FIELD_BLOCK, "", 0, ALWAYS},
                    {"grid", FIELD_GRID, "", 0, ALWAYS},
                    {"median us", FIELD_MEDIAN, "", 2, ALWAYS},
                    {"+/-", FIELD_CI_LOW, "%", 1, ALWAYS},
                    {"us/step", FIELD_STEPS, "", 2, WITH_STEPS},
                    {"GB/s", FIELD_GBPS, "", 1, WITHOUT_STEPS},
                    {"peak", FIELD_PCT_PEAK, "%", 1, WITHOUT_STEPS},
                    {"vs CUB", FIELD_SPEEDUP, "x", 2, ALWAYS},
                    {"ceiling", FIELD_PCT_CEILING, "%", 1, WITHOUT_STEPS},
                    {"ULP", FIELD_MAX_ULP_ERROR, "", 0, WITH_ULPS},
                    {"status", FIELD_STATUS, NULL, 0, ALWAYS}},
    [SCHEMA_SYNC] = {{"mechanism", FIELD_STRATEGY, NULL, 0, ALWAYS},
                     {"scope", FIELD_SCOPE, NULL, 0, ALWAYS},
                     {"block", FIELD_BLOCK, "", 0, ALWAYS},
                     {"grid", FIELD_GRID, "", 0, ALWAYS},
                     {"per SM", FIELD_BLOCKS_PER_SM, "", 0, ALWAYS},
                     {"median ns", FIELD_MEDIAN, "", 1, ALWAYS},
                     {"+/-", FIELD_CI_LOW, "%", 1, ALWAYS},
                     {"cycles", FIELD_CYCLES, "", 1, ALWAYS},
                     {"status", FIELD_STATUS, NULL, 0, ALWAYS}}};

/* The race that is being printed. */
typedef struct {
  Table *table;
  RankedRace race;
  size_t timed; /* the rows that have a time */
  bool has_steps, has_ulps;
  const TableColumn *columns[FIELD_COUNT];
  TextTable layout;
  Buffer shared_note;
} RaceView;

static size_t line_width(void) {
  return (size_t)fmin(fmax(terminal_columns(STDOUT_FILENO, LINE_WIDTH), LEAST_WIDTH), LINE_WIDTH);
}

/* Adds the line without control characters, broken at spaces if it is too wide. */
static void add_wrapped(Buffer *out, const char *line, size_t indent) {
  const size_t width = line_width();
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
static bool changed(Buffer *last, const char *text) {
  if (strcmp(buffer_text(last), text) == 0) return false;
  last->size = 0;
  buffer_add(last, text);
  return true;
}

static bool has_time(const Record *row) {
  return record_status(row) == ROW_OK && *row->cells[FIELD_MEDIAN];
}

/* Names the device, unless it is that of the race above, and the race. */
static void add_headings(const RaceView *view, Buffer *out) {
  Table *table = view->table;
  Record row = table->rows.items[0];
  SCOPED(buffer_free) Buffer line = {0};
  buffer_printf(&line, "%s (%s on %s)", row.cells[FIELD_DEVICE], row.cells[FIELD_DEVICE_ID],
                row.cells[FIELD_HOST]);
  if (table->device.size) buffer_add_char(out, '\n');
  if (changed(&table->device, buffer_text(&line))) {
    add_wrapped(out, buffer_text(&line), 0);
    buffer_add_char(out, '\n');
  }
  if (row.schema != SCHEMA_RUN) return;
  const char *cache = row.cells[FIELD_CACHE];
  row.cells[FIELD_CACHE] = "";
  if (view->race.mixes_launches) row.cells[FIELD_LAUNCH] = "";
  line.size = 0;
  add_race_name(&row, &line);
  buffer_printf(&line, ", %s cache", cache);
  if (*row.cells[FIELD_LABEL]) buffer_printf(&line, ", label %s", row.cells[FIELD_LABEL]);
  add_wrapped(out, buffer_text(&line), 0);
}

static const char *shown_cell(Table *table, const TableColumn *column, const Record *row) {
  const char *cell = row->cells[column->field];
  if (column->field == FIELD_STATUS && record_status(row) == ROW_WRONG) return "WRONG";
  if (!column->unit) return cell;
  const Summary time = record_time(row);
  double value = cell_value(cell);
  if (column->field == FIELD_CI_LOW) value = 100 * interval_reach(&time);
  if (column->field == FIELD_STEPS) value = time.median / value;
  char figure[NUMBER_SIZE + 1];
  if (column->field == FIELD_MAX_ULP_ERROR && *cell) {
    if (!(value >= 1e6)) return cell;
    snprintf(figure, sizeof figure, "%.1e", value);
    return kept(table, figure);
  }
  if (*format_fixed(value, column->decimals, figure)) stpcpy(strchr(figure, '\0'), column->unit);
  return kept(table, figure);
}

static void shown_cells(const RaceView *view, const Record *row, const char **cells) {
  for (size_t i = 0; i < view->layout.count; i++)
    cells[i] = shown_cell(view->table, view->columns[i], row);
}

static void lay_out(RaceView *view) {
  const Record *rows = view->table->rows.items;
  const bool is_shown[] = {true, view->has_steps, !view->has_steps, view->race.mixes_launches,
                           view->has_ulps};
  TextTable *layout = &view->layout;
  for (const TableColumn *column = table_columns[rows->schema]; column->heading; column++) {
    if (!is_shown[column->shown]) continue;
    view->columns[layout->count] = column;
    layout->columns[layout->count++] =
        (TextColumn){column->heading, column->unit ? ALIGN_RIGHT : ALIGN_LEFT, 0, 0};
  }
  const char *cells[FIELD_COUNT] = {0};
  for (size_t i = 0; i < view->table->rows.count; i++) {
    shown_cells(view, &rows[i], cells);
    text_table_fit(layout, cells);
  }
  size_t width = 0;
  for (size_t i = 0; i < layout->count; i++) width += layout->columns[i].width + 2;
  for (size_t i = 1; i < layout->count; i++)
    layout->columns[i].gap = width - 2 <= line_width() ? 2 : 1;
}

/* A row with no time has only its reason for a note, so it shares none with those that have one. */
static bool can_share_note(const RaceView *view, const Record *row) {
  return !view->timed || has_time(row);
}

static void find_shared_note(RaceView *view) {
  size_t sharing = 0;
  for (size_t i = 0; i < view->table->rows.count; i++) {
    const Record *row = &view->table->rows.items[i];
    if (!can_share_note(view, row)) continue;
    if (!sharing++) buffer_add(&view->shared_note, row->cells[FIELD_NOTE]);
    keep_shared_remarks(&view->shared_note, row->cells[FIELD_NOTE]);
  }
  if (sharing < 2) view->shared_note.size = 0;
}

/* What is left of the row's note follows it, on its line if there is room. */
static void add_row(RaceView *view, const Record *row, Buffer *last_note, Buffer *out) {
  const char *cells[FIELD_COUNT] = {0};
  shown_cells(view, row, cells);
  SCOPED(buffer_free) Buffer line = {0};
  text_table_add_row(&view->layout, cells, &line);
  line.size--;
  SCOPED(buffer_free) Buffer own = {0};
  buffer_add(&own, row->cells[FIELD_NOTE]);
  if (can_share_note(view, row)) drop_shared_remarks(&own, buffer_text(&view->shared_note));
  const size_t used = line.size + NOTE_GAP;
  const char *note = buffer_text(&own);
  if (!changed(last_note, note) && used + own.size > line_width() && own.size) note = "(same note)";
  const bool fits = used + strlen(note) <= line_width();
  if (fits && *note) buffer_printf(&line, "%*s%s", NOTE_GAP, "", note);
  utf8_add_printable(out, buffer_text(&line));
  buffer_add_char(out, '\n');
  if (!fits) add_wrapped(out, note, NOTE_INDENT);
}

#define RATES_LEGEND                                                                               \
  "+/-: 95% interval. peak: % of the memory's rated GB/s. ceiling: % of a bare read and write's "  \
  "speed."

static const char *legend_of(const RaceView *view) {
  const Record *row = view->table->rows.items;
  if (row->schema == SCHEMA_SYNC)
    return "+/-: 95% interval of the median. per SM: blocks on each multiprocessor.";
  if (view->has_steps) return "+/-: 95% interval of the median. vs CUB: times as fast as CUB.";
  if (view->has_ulps) return RATES_LEGEND " ULP: the largest error, in units of the last place.";
  return RATES_LEGEND;
}

/* Rows with no time go last. The sort is stable, so that equal times keep the race's order. */
static size_t rank_rows(Record *rows, size_t count) {
  size_t timed = 0;
  for (size_t i = 0; i < count; i++) {
    const Record row = rows[i];
    if (!has_time(&row)) continue;
    const double median = cell_value(row.cells[FIELD_MEDIAN]);
    size_t place = timed++;
    while (place && cell_value(rows[place - 1].cells[FIELD_MEDIAN]) > median) place--;
    memmove(&rows[place + 1], &rows[place], (i - place) * sizeof row);
    rows[place] = row;
  }
  return timed;
}

void table_end_race(Table *table, Buffer *out) {
  Record *rows = table->rows.items;
  const size_t count = table->rows.count;
  if (!count) return;
  TextColumn columns[FIELD_COUNT];
  RaceView view = {.table = table,
                   .race = {rows, rows->schema == SCHEMA_RUN ? rank_rows(rows, count) : 0, false},
                   .has_steps = record_has_steps(rows),
                   .layout.columns = columns};
  for (size_t i = 0; i < count; i++) {
    view.timed += has_time(&rows[i]);
    view.has_ulps |= *rows[i].cells[FIELD_MAX_ULP_ERROR] != 0;
    view.race.mixes_launches |= !same_cell(&rows[i], rows, FIELD_LAUNCH);
  }
  lay_out(&view);
  find_shared_note(&view);
  add_headings(&view, out);
  text_table_add_headings(&view.layout, out);
  SCOPED(buffer_free) Buffer text = {0};
  for (size_t i = 0; i < count; i++) add_row(&view, &rows[i], &text, out);
  text.size = 0;
  if (view.shared_note.size)
    buffer_printf(&text, "Every %srow: %s.", view.timed % count ? "timed " : "",
                  buffer_text(&view.shared_note));
  add_wrapped(out, buffer_text(&text), 0);
  if (changed(&table->legend, legend_of(&view))) add_wrapped(out, legend_of(&view), 0);
  text.size = 0;
  add_lesson(&view.race, &text);
  for (char *rest = buffer_text(&text); rest;) add_wrapped(out, strsep(&rest, "\n"), 0);
  buffer_free(&view.shared_note);
  table->rows.count = 0;
  intern_free(&table->texts);
}

static bool in_one_race(const Record *a, const Record *b) {
  const unsigned shared = COLUMN_SOURCE | (a->schema == SCHEMA_RUN ? COLUMN_CASE : 0);
  Record relaunched = *b;
  relaunched.cells[FIELD_LAUNCH] = a->cells[FIELD_LAUNCH];
  return same_cells_of(a, &relaunched, shared, COLUMN_CANDIDATE);
}

void table_add(Table *table, const Record *record, Buffer *out) {
  if (table->rows.count && !in_one_race(table->rows.items, record)) table_end_race(table, out);
  Record copy = {.schema = record->schema};
  for (Field field = 0; field < FIELD_COUNT; field++)
    copy.cells[field] = kept(table, record->cells[field]);
  PUSH(table->rows, copy);
}

void table_free(Table *table) {
  intern_free(&table->texts);
  free(table->rows.items);
  buffer_free(&table->device);
  buffer_free(&table->legend);
}
