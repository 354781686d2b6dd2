#include "results/encode.h"

/* Skips apostrophes, so that the text '=1 gains one too and is read back unchanged. */
static bool starts_formula(const char *text) {
  while (*text == '\'' || *text == ' ') text++;
  return *text && strchr("=+-@\t\r", *text);
}

const char *csv_unguarded(const char *cell) {
  return *cell == '\'' && starts_formula(cell) ? cell + 1 : cell;
}

void csv_add_text(Buffer *out, const char *text) {
  if (!*text) return;
  const bool quoted = strpbrk(text, ",;\t|\"\r\n") || *text == ' ' || text[strlen(text) - 1] == ' ';
  if (quoted) buffer_add_char(out, '"');
  if (starts_formula(text)) buffer_add_char(out, '\'');
  for (; *text; text++) {
    if (*text == '"') buffer_add_char(out, '"');
    buffer_add_char(out, *text);
  }
  if (quoted) buffer_add_char(out, '"');
}

Layout standard_layout(SchemaId schema) {
  Layout layout = {.schema = schema, .count = schemas[schema].column_count, .delimiter = ','};
  for (int i = 0; i < layout.count; i++) layout.columns[i] = &schemas[schema].columns[i];
  return layout;
}

void csv_add_cell(Buffer *out, const Layout *layout, const Column *column,
                  const char *const *cells) {
  const char *cell = cells[column->field];
  const char *point = layout->decimal_mark == ',' ? strchr(cell, '.') : NULL;
  const char *quote = layout->delimiter == ',' ? "\"" : "";
  if (!column_is_numeric(column))
    csv_add_text(out, cell);
  else if (point)
    buffer_printf(out, "%s%.*s,%s%s", quote, (int)(point - cell), cell, point + 1, quote);
  else
    buffer_add(out, cell);
}

void csv_add_header(Buffer *out, const Layout *layout) {
  for (int i = 0; i < layout->count; i++)
    buffer_printf(out, "%s%s", i ? "," : "", layout->columns[i]->name);
}

void csv_add_row(Buffer *out, const Layout *layout, const char *const *cells) {
  for (int i = 0; i < layout->count; i++) {
    if (i) buffer_add_char(out, layout->delimiter);
    if (layout->columns[i]) csv_add_cell(out, layout, layout->columns[i], cells);
  }
}

void json_add_string(Buffer *out, const char *text) {
  buffer_add_char(out, '"');
  for (; *text; text++) {
    if (*text == '"' || *text == '\\') buffer_add_char(out, '\\');
    if ((unsigned char)*text < ' ')
      buffer_printf(out, "\\u%04x", *text);
    else
      buffer_add_char(out, *text);
  }
  buffer_add_char(out, '"');
}

void json_add_row(Buffer *out, const Layout *layout, const char *const *cells) {
  for (int i = 0; i < layout->count; i++) {
    const Column *column = layout->columns[i];
    const char *cell = cells[column->field];
    buffer_add(out, i ? ", " : "{");
    json_add_string(out, column->name);
    buffer_add(out, ": ");
    if (!*cell)
      buffer_add(out, "null");
    else if (column_is_numeric(column) && !strchr(cell, 'n')) /* JSON has no inf or nan */
      buffer_add(out, cell);
    else
      json_add_string(out, cell);
  }
  buffer_add_char(out, '}');
}
