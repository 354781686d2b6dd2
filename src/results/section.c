#include "results/section.h"

#include "core/text_table.h"
#include "core/utf8.h"
#include "io/terminal.h"
#include "results/encode.h"

#include <stdio.h>

enum { LINE_WIDTH = 100, COLUMN_GAP = 2, MAX_ROWS_IN_MESSAGES = 20 };

Heading *add_heading(Section *section, const char *name, Style style) {
  Heading *heading = &section->headings[section->heading_count];
  *heading = (Heading){.style = style,
                       .column = {.name = heading->name, .field = (Field)section->heading_count++}};
  heading->column.kind = style >= STYLE_CONTEXT_COUNT ? KIND_REAL : KIND_TEXT;
  snprintf(heading->name, sizeof heading->name, style >= STYLE_TIME ? "%s_%s" : "%s", name,
           section->unit);
  return heading;
}

Buffer *start_cell(Section *section) {
  section->cell_count++;
  buffer_add_char(&section->cells, '\0');
  return &section->cells;
}

void add_cell(Section *section, const char *text) { buffer_add(start_cell(section), text); }

void add_count(Section *section, uint64_t count) {
  char text[NUMBER_SIZE];
  add_cell(section, format_count(count, text));
}

void add_real(Section *section, double value) {
  char text[NUMBER_SIZE];
  add_cell(section, format_real(value, text));
}

size_t row_count(const Section *section) {
  return section->cell_count ? section->cell_count / (size_t)section->heading_count : 0;
}

/* Starts zeroed, before the first row. */
typedef struct {
  const char *cells[FIELD_COUNT];
  size_t number, end; /* from 1, and where its text ends among the section's */
} SectionRow;

static bool next_row(Section *section, SectionRow *row) {
  if (row->number++ == row_count(section)) return false;
  const int count = section->heading_count;
  const char *text = buffer_text(&section->cells);
  for (int i = 0; i < count; i++) {
    row->cells[i] = text + row->end + 1;
    row->end += 1 + strlen(row->cells[i]);
  }
  return true;
}

static const char *shown_name(const Heading *heading) {
  return heading->shown ? heading->shown : heading->name;
}

/* The cell as people see it, with times and speeds rounded. */
static const char *shown_cell(const Heading *heading, const char *cell, char number[NUMBER_SIZE]) {
  const Style style = heading->style;
  if (!*cell || style < STYLE_RATIO) return cell;
  const double value = cell_value(cell);
  if (style >= STYLE_TIME) return format_fixed(value, 2, number);
  return format_speed(style == STYLE_RATIO ? 1 / value : value, number);
}

void section_print_messages(Section *section) {
  for (SectionRow row = {0}; row.number < MAX_ROWS_IN_MESSAGES && next_row(section, &row);) {
    SCOPED(buffer_free) Buffer line = {0};
    for (int i = 0; i < section->heading_count; i++) {
      const Heading *heading = &section->headings[i];
      if (!*row.cells[i] || heading->style == STYLE_DETAIL) continue;
      buffer_printf(&line, "%s%s ", line.size ? ", " : "", shown_name(heading));
      utf8_add_printable(&line, shown_cell(heading, row.cells[i], (char[NUMBER_SIZE]){0}));
    }
    print_message("%s: %s", section->title, buffer_text(&line));
  }
  if (row_count(section) > MAX_ROWS_IN_MESSAGES)
    print_message("%s: %zu more; --section lists them all", section->title,
                  row_count(section) - MAX_ROWS_IN_MESSAGES);
}

static Layout layout_of(const Section *section, bool later_ones_last) {
  Layout layout = {.delimiter = ','};
  for (int last = 0; last <= 1; last++)
    for (int i = 0; i < section->heading_count; i++)
      if ((later_ones_last && section->headings[i].is_later) == last)
        layout.columns[layout.count++] = &section->headings[i].column;
  return layout;
}

void section_print_csv(Section *section, Buffer *out) {
  const Layout layout = layout_of(section, true);
  csv_add_header(out, &layout);
  buffer_add_char(out, '\n');
  for (SectionRow row = {0}; next_row(section, &row);) {
    csv_add_row(out, &layout, row.cells);
    buffer_add_char(out, '\n');
    queue_buffer(out);
  }
}

void section_print_json(Section *section, Buffer *out) {
  const Layout layout = layout_of(section, false);
  buffer_add_char(out, '[');
  for (SectionRow row = {0}; next_row(section, &row);) {
    buffer_add(out, row.number > 1 ? ",\n  " : "\n  ");
    json_add_row(out, &layout, row.cells);
    queue_buffer(out);
  }
  buffer_add_char(out, ']');
}

/* The columns of a section that people see. */
typedef struct {
  TextTable table;
  size_t most_rows;
  int positions[FIELD_COUNT]; /* of each among the section's columns */
  const char *cells[FIELD_COUNT];
  char numbers[FIELD_COUNT][NUMBER_SIZE];
} SectionView;

/* Continues a list such as "cache cold, timing gpu". `used` is the width of its last line. */
static void add_context(const char *name, const char *cell, bool markdown, size_t *used,
                        Buffer *out) {
  SCOPED(buffer_free) Buffer item = {0};
  buffer_printf(&item, "%s ", name);
  add_escaped(&item, cell, markdown);
  const size_t width = utf8_width(buffer_text(&item)) + strlen(", ");
  const bool fits = *used + width <= LINE_WIDTH;
  if (*used) buffer_add(out, fits ? ", " : ",\n");
  *used = fits ? *used + width : width;
  buffer_add(out, buffer_text(&item));
}

/* Leaves out the empty columns. Context that every row shares is added to `out` instead. */
static void choose_columns(Section *section, SectionView *view, Buffer *out) {
  const int count = section->heading_count;
  SectionRow first = {0};
  if (!next_row(section, &first)) return;
  bool varies[FIELD_COUNT] = {false};
  for (SectionRow row = first; row.number < view->most_rows && next_row(section, &row);)
    for (int i = 0; i < count; i++) varies[i] |= strcmp(row.cells[i], first.cells[i]) != 0;
  TextTable *table = &view->table;
  size_t used = 0;
  for (int i = 0; i < count; i++) {
    const Heading *heading = &section->headings[i];
    if (heading->style == STYLE_DETAIL || (!varies[i] && !*first.cells[i])) continue;
    if (!varies[i] && (heading->style == STYLE_CONTEXT || heading->style == STYLE_CONTEXT_COUNT)) {
      add_context(heading->name, first.cells[i], table->markdown, &used, out);
      continue;
    }
    view->positions[table->count] = i;
    table->columns[table->count++] =
        (TextColumn){shown_name(heading),
                     column_is_numeric(&heading->column) ? ALIGN_RIGHT : ALIGN_LEFT, COLUMN_GAP, 0};
  }
  if (used) buffer_add(out, table->markdown ? "\n\n" : "\n");
}

static const char *const *shown_cells(const Section *section, const SectionRow *row,
                                      SectionView *view) {
  for (size_t i = 0; i < view->table.count; i++) {
    const int position = view->positions[i];
    view->cells[i] =
        shown_cell(&section->headings[position], row->cells[position], view->numbers[i]);
  }
  return view->cells;
}

void section_print_table(Section *section, bool markdown, size_t most_rows, Buffer *out) {
  TextColumn columns[FIELD_COUNT];
  SectionView view = {.table = {.columns = columns, .markdown = markdown}, .most_rows = most_rows};
  buffer_printf(out, markdown ? "### %s\n\n" : "%s\n", section->title);
  choose_columns(section, &view, out);
  for (SectionRow row = {0}; row.number < most_rows && next_row(section, &row);)
    text_table_fit(&view.table, shown_cells(section, &row, &view));
  text_table_add_headings(&view.table, out);
  for (SectionRow row = {0}; row.number < most_rows && next_row(section, &row);) {
    text_table_add_row(&view.table, shown_cells(section, &row, &view), out);
    queue_buffer(out);
  }
}
