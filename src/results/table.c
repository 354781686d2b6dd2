#include "results/table.h"

#include "base/terminal.h"
#include "base/utf8.h"
#include "measure/stats.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { LINE_WIDTH = 100, NARROW_WIDTH = 80, NOTE_INDENT = 4 };

static bool is_narrow(void) { return terminal_columns(STDOUT_FILENO, LINE_WIDTH) < LINE_WIDTH; }

#define RUN_FORMAT                                                                                 \
  (is_narrow() ? "%-16s%5s %6s %9s %5s %6s %5s %6s %7s %s"                                         \
               : "%-18s %5s %8s %11s %7s %8s %6s %7s %9s  %s")
#define SYNC_FORMAT                                                                                \
  (is_narrow() ? "%-18s %-10s%5s %5s %6s %9s %5s %8s %s"                                           \
               : "%-19s %-10s %5s %6s %6s %12s %7s %10s  %s")

typedef struct {
  char text[NUMBER_SIZE + 2];
} Figure;

static Figure figure(double value, int decimals, const char *unit) {
  Figure made;
  const size_t length = strlen(format_fixed(value, decimals, made.text));
  if (length) memcpy(made.text + length, unit, strlen(unit) + 1);
  return made;
}

static Figure cell_figure(const Record *record, Field field, int decimals, const char *unit) {
  return figure(cell_value(record->cells[field]), decimals, unit);
}

/* The wider side of the interval, as a share of the median. */
static Figure uncertainty(const Record *record, const Summary *time) {
  const double reach = fmax(time->ci_high - time->median, time->median - time->ci_low);
  const bool known = *record->cells[FIELD_MEDIAN] && has_interval(time);
  return figure(known ? 100 * reach / fabs(time->median) : NAN, 1, "%");
}

/* Adds `line` without control characters, broken at spaces if it is too wide, and empties it. */
static void add_wrapped(Buffer *out, Buffer *line, size_t indent) {
  const size_t width = is_narrow() ? NARROW_WIDTH : LINE_WIDTH;
  Buffer printable = {0};
  utf8_add_printable(&printable, buffer_text(line));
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
  buffer_free(&printable);
  buffer_free(line);
}

/* Remembers `text`, and tells whether it differs from the last one. */
static bool changed(Buffer *last, const char *text) {
  if (strcmp(buffer_text(last), text) == 0) return false;
  last->size = 0;
  buffer_add(last, text);
  return true;
}

static bool add_device(Table *table, const Record *record, Buffer *out) {
  const char *const *cells = record->cells;
  Buffer line = {0};
  buffer_printf(&line, "%s (%s on %s)", cells[FIELD_DEVICE], cells[FIELD_DEVICE_ID],
                cells[FIELD_HOST]);
  const bool is_first = table->device.size == 0;
  const bool is_new = changed(&table->device, buffer_text(&line));
  if (is_new) {
    if (!is_first) buffer_add_char(out, '\n');
    add_wrapped(out, &line, 0);
    table->heading.size = table->note.size = 0;
  }
  buffer_free(&line);
  return is_new;
}

/* Names the case, leaving out the rarer settings while they are at their defaults. */
static void describe_case(const Record *record, Buffer *line) {
  static const Field rare[] = {FIELD_SEGMENTS, FIELD_STEPS,  FIELD_OFFSET,
                               FIELD_TIMING,   FIELD_LAUNCH, FIELD_INPUT};
  const char *const *cells = record->cells;
  buffer_printf(line, "%s %s %s, n = %s, %s cache", cells[FIELD_ALGO], cells[FIELD_OP],
                cells[FIELD_DTYPE], cells[FIELD_N], cells[FIELD_CACHE]);
  for (size_t i = 0; i < sizeof rare / sizeof *rare; i++) {
    const Column *column = schema_column(SCHEMA_RUN, rare[i]);
    if (strcmp(cells[rare[i]], column->fallback ? column->fallback : "") != 0)
      buffer_printf(line, ", %s %s", column->name, cells[rare[i]]);
  }
}

static void add_case_heading(Table *table, const Record *record, Buffer *out) {
  Buffer line = {0};
  describe_case(record, &line);
  if (changed(&table->heading, buffer_text(&line))) {
    buffer_add_char(out, '\n');
    add_wrapped(out, &line, 0);
    buffer_printf(&line, RUN_FORMAT, "strategy", "block", "grid", "median us", "+/-", "GB/s",
                  "peak", "vs CUB", "ceiling", "status");
    add_wrapped(out, &line, 0);
    table->note.size = 0;
  }
  buffer_free(&line);
}

static void add_note(Table *table, const char *note, Buffer *out) {
  Buffer line = {0};
  const bool is_repeat = !changed(&table->note, note);
  buffer_add(&line,
             is_repeat && strlen(note) > LINE_WIDTH - NOTE_INDENT ? "(the same note)" : note);
  add_wrapped(out, &line, NOTE_INDENT);
}

static const char *status_word(const Record *record) {
  return record_status(record) == ROW_WRONG ? "WRONG" : record->cells[FIELD_STATUS];
}

static void keep_for_verdict(Table *table, const RunRow *row) {
  PUSH(table->timed, (Standing){copy_text(row->strategy), copy_text(row->note), row->problem.block,
                                row->problem.grid, row->time});
}

void table_add_run(Table *table, const RunRow *row, const Record *record, Buffer *out) {
  const char *const *cells = record->cells;
  add_device(table, record, out);
  add_case_heading(table, record, out);
  Buffer line = {0};
  buffer_printf(&line, RUN_FORMAT, cells[FIELD_STRATEGY], cells[FIELD_BLOCK], cells[FIELD_GRID],
                cell_figure(record, FIELD_MEDIAN, 2, "").text, uncertainty(record, &row->time).text,
                cell_figure(record, FIELD_GBPS, 1, "").text,
                cell_figure(record, FIELD_PCT_PEAK, 1, "%").text,
                cell_figure(record, FIELD_SPEEDUP, 2, "x").text,
                cell_figure(record, FIELD_PCT_CEILING, 1, "%").text, status_word(record));
  add_wrapped(out, &line, 0);
  add_note(table, cells[FIELD_NOTE], out);
  if (*cells[FIELD_MEDIAN]) keep_for_verdict(table, row);
}

void table_add_sync(Table *table, const SyncRow *row, const Record *record, Buffer *out) {
  const char *const *cells = record->cells;
  Buffer line = {0};
  if (add_device(table, record, out)) {
    buffer_add_char(out, '\n');
    buffer_printf(&line, SYNC_FORMAT, "mechanism", "scope", "block", "grid", "per SM", "median ns",
                  "+/-", "cycles", "status");
    add_wrapped(out, &line, 0);
  }
  buffer_printf(&line, SYNC_FORMAT, cells[FIELD_STRATEGY], cells[FIELD_SCOPE], cells[FIELD_BLOCK],
                cells[FIELD_GRID], cells[FIELD_BLOCKS_PER_SM],
                cell_figure(record, FIELD_MEDIAN, 1, "").text, uncertainty(record, &row->time).text,
                cell_figure(record, FIELD_CYCLES, 1, "").text, status_word(record));
  add_wrapped(out, &line, 0);
  add_note(table, cells[FIELD_NOTE], out);
}

static void forget_race(Table *table) {
  for (size_t i = 0; i < table->timed.count; i++) {
    free(table->timed.items[i].strategy);
    free(table->timed.items[i].note);
  }
  table->timed.count = 0;
}

void table_end_race(Table *table, Buffer *out) {
  Buffer line = {0};
  add_verdict(&line, table->timed.items, table->timed.count);
  if (line.size) table->heading.size = 0;
  add_wrapped(out, &line, 0);
  forget_race(table);
}

void table_free(Table *table) {
  forget_race(table);
  buffer_free(&table->device);
  buffer_free(&table->heading);
  buffer_free(&table->note);
  free(table->timed.items);
}
