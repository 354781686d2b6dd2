#include "core/text_table.h"

#include "core/utf8.h"

/* A cell wider than the most sticks out, so that it does not stretch every other row. */
enum { MAX_FITTED_WIDTH = 120, MIN_MARKDOWN_WIDTH = 3 };

void add_escaped(Buffer *out, const char *text, bool markdown) {
  SCOPED(buffer_free) Buffer printable = {0};
  utf8_add_printable(markdown ? &printable : out, text);
  for (size_t i = 0; i < printable.size; i++) {
    if (strchr("\\`*_[]<>|&~$", printable.bytes[i])) buffer_add_char(out, '\\');
    buffer_add_char(out, printable.bytes[i]);
  }
}

/* Valid until `storage` is used again. */
static const char *escaped(const TextTable *table, const char *cell, Buffer *storage) {
  storage->size = 0;
  add_escaped(storage, cell, table->markdown);
  return buffer_text(storage);
}

static void widen(TextColumn *column, size_t width) {
  if (width > column->width && width <= MAX_FITTED_WIDTH) column->width = width;
}

void text_table_fit(const TextTable *table, const char *const *cells) {
  SCOPED(buffer_free) Buffer storage = {0};
  for (size_t i = 0; i < table->count; i++) {
    TextColumn *column = &table->columns[i];
    if (table->markdown) widen(column, MIN_MARKDOWN_WIDTH);
    widen(column, strlen(column->heading));
    widen(column, utf8_width(escaped(table, cells[i], &storage)));
  }
}

static void add_padded(const TextTable *table, const TextColumn *column, const char *text,
                       Buffer *out) {
  const size_t width = utf8_width(text);
  const size_t padding = column->width > width ? column->width - width : 0;
  if (table->markdown)
    buffer_add(out, "| ");
  else
    buffer_repeat(out, ' ', column->gap);
  if (column->alignment == ALIGN_RIGHT) buffer_repeat(out, ' ', padding);
  buffer_add(out, text);
  if (column->alignment == ALIGN_LEFT) buffer_repeat(out, ' ', padding);
  if (table->markdown) buffer_add_char(out, ' ');
}

static void end_line(const TextTable *table, Buffer *out) {
  if (table->markdown) buffer_add_char(out, '|');
  while (out->size && out->bytes[out->size - 1] == ' ') out->size--;
  buffer_add_char(out, '\n');
}

void text_table_add_headings(const TextTable *table, Buffer *out) {
  const TextColumn *end = table->columns + table->count;
  for (const TextColumn *column = table->columns; column < end; column++)
    add_padded(table, column, column->heading, out);
  end_line(table, out);
  if (!table->markdown) return;
  for (const TextColumn *column = table->columns; column < end; column++) {
    buffer_add(out, "| ");
    buffer_repeat(out, '-', column->width - 1);
    buffer_add(out, column->alignment == ALIGN_RIGHT ? ": " : "- ");
  }
  end_line(table, out);
}

void text_table_add_row(const TextTable *table, const char *const *cells, Buffer *out) {
  SCOPED(buffer_free) Buffer storage = {0};
  for (size_t i = 0; i < table->count; i++)
    add_padded(table, &table->columns[i], escaped(table, cells[i], &storage), out);
  end_line(table, out);
}
