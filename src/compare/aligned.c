#include "compare/aligned.h"

#include "base/utf8.h"
#include "results/output.h"

#include <stdlib.h>

enum { LINE_WIDTH = 100, MAX_PADDED_WIDTH = 120, MIN_RULE_WIDTH = 3 };

typedef struct {
  const Heading *heading;
  const char *first_cell;
  size_t width;
  bool varies, shown;
} ColumnView;

typedef struct {
  const Section *section;
  bool markdown;
  ColumnView *columns;
  Buffer cell; /* the one being shown */
} View;

void add_shown_text(Buffer *out, const char *text, bool markdown) {
  if (!markdown || !strpbrk(text, "\\`*_[]<>|&~$")) {
    utf8_add_printable(out, text);
    return;
  }
  Buffer printable = {0};
  utf8_add_printable(&printable, text);
  for (const char *at = buffer_text(&printable); *at; at++) {
    if (strchr("\\`*_[]<>|&~$", *at)) buffer_add_char(out, '\\');
    buffer_add_char(out, *at);
  }
  buffer_free(&printable);
}

static const char *shown_cell(View *view, const ColumnView *column, const char *cell) {
  const Style style = column->heading->style;
  if (is_number_style(style) && style < STYLE_TIME) return cell;
  view->cell.size = 0;
  if (is_number_style(style))
    return format_fixed(cell_value(cell), style == STYLE_RATIO ? 3 : 2,
                        buffer_room(&view->cell, NUMBER_SIZE));
  add_shown_text(&view->cell, cell, view->markdown);
  return buffer_text(&view->cell);
}

static void find_varying_columns(View *view) {
  const char *cell = view->section->cells.bytes;
  for (size_t row = 0; row < row_count(view->section); row++) {
    for (size_t i = 0; i < view->section->headings.count; i++, cell = next_cell(cell)) {
      ColumnView *column = &view->columns[i];
      if (!row) column->first_cell = cell;
      if (!column->varies) column->varies = strcmp(cell, column->first_cell) != 0;
    }
  }
}

static bool is_context(Style style) {
  return style == STYLE_CONTEXT || style == STYLE_CONTEXT_COUNT;
}

static void choose_columns(View *view) {
  for (size_t i = 0; i < view->section->headings.count; i++) {
    ColumnView *column = &view->columns[i];
    column->heading = &view->section->headings.items[i];
    const Style style = column->heading->style;
    column->shown =
        style != STYLE_DETAIL && (column->varies || (*column->first_cell && !is_context(style)));
    column->width = strlen(column->heading->name);
    if (view->markdown && column->width < MIN_RULE_WIDTH) column->width = MIN_RULE_WIDTH;
  }
}

static void find_widths(View *view) {
  const char *cell = view->section->cells.bytes;
  for (size_t row = 0; row < row_count(view->section); row++) {
    for (size_t i = 0; i < view->section->headings.count; i++, cell = next_cell(cell)) {
      ColumnView *column = &view->columns[i];
      const size_t width = column->shown ? utf8_width(shown_cell(view, column, cell)) : 0;
      if (width > column->width && width <= MAX_PADDED_WIDTH) column->width = width;
    }
  }
}

/* "cache cold, timing gpu": what holds for every row. */
static void add_context(View *view, Buffer *out) {
  size_t used = 0;
  for (size_t i = 0; i < view->section->headings.count; i++) {
    const ColumnView *column = &view->columns[i];
    if (column->varies || !*column->first_cell || !is_context(column->heading->style)) continue;
    const char *value = shown_cell(view, column, column->first_cell);
    const size_t width = strlen(column->heading->name) + utf8_width(value) + strlen(" , ");
    if (used) buffer_add(out, used + width > LINE_WIDTH ? ",\n" : ", ");
    used = used + width > LINE_WIDTH ? width : used + width;
    buffer_printf(out, "%s %s", column->heading->name, value);
  }
  if (used) buffer_add(out, view->markdown ? "\n\n" : "\n");
}

static void add_padded(const View *view, const ColumnView *column, const char *text, Buffer *out) {
  const size_t width = utf8_width(text);
  const size_t padding = column->width > width ? column->width - width : 0;
  const bool on_right = is_number_style(column->heading->style);
  buffer_add(out, view->markdown ? "| " : "  ");
  buffer_repeat(out, ' ', on_right ? padding : 0);
  buffer_add(out, text);
  buffer_repeat(out, ' ', (on_right ? 0 : padding) + view->markdown);
}

static void end_line(const View *view, Buffer *out) {
  if (view->markdown) buffer_add_char(out, '|');
  while (out->size && out->bytes[out->size - 1] == ' ') out->size--;
  buffer_add_char(out, '\n');
}

static void add_headings(const View *view, Buffer *out) {
  const size_t count = view->section->headings.count;
  for (const ColumnView *column = view->columns; column < view->columns + count; column++)
    if (column->shown) add_padded(view, column, column->heading->name, out);
  end_line(view, out);
  if (!view->markdown) return;
  for (const ColumnView *column = view->columns; column < view->columns + count; column++) {
    if (!column->shown) continue;
    buffer_add(out, "| ");
    buffer_repeat(out, '-', column->width - 1);
    buffer_add(out, is_number_style(column->heading->style) ? ": " : "- ");
  }
  end_line(view, out);
}

static Status print_rows(View *view, Buffer *out, Error *error) {
  const char *cell = view->section->cells.bytes;
  for (size_t row = 0; row < row_count(view->section); row++) {
    for (size_t i = 0; i < view->section->headings.count; i++, cell = next_cell(cell)) {
      const ColumnView *column = &view->columns[i];
      if (column->shown) add_padded(view, column, shown_cell(view, column, cell), out);
    }
    end_line(view, out);
    TRY(print_buffer_when_full(out, error));
  }
  return STATUS_OK;
}

Status print_aligned(const Section *section, bool markdown, Buffer *out, Error *error) {
  View view = {section, markdown, allocate(section->headings.count, sizeof *view.columns), {0}};
  find_varying_columns(&view);
  choose_columns(&view);
  find_widths(&view);
  buffer_printf(out, markdown ? "### %s\n\n" : "%s\n", section->title);
  add_context(&view, out);
  add_headings(&view, out);
  const Status status = print_rows(&view, out, error);
  buffer_free(&view.cell);
  free(view.columns);
  return status;
}
