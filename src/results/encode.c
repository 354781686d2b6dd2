#include "results/encode.h"

/* Looks past apostrophes, so that text which already looks guarded comes back unchanged too. */
static bool starts_formula(const char *text) {
  while (*text == '\'' || *text == ' ') text++;
  switch (*text) {
  case '=':
  case '+':
  case '-':
  case '@':
  case '\t':
  case '\r': return true;
  default: return false;
  }
}

const char *csv_unguarded(const char *cell) {
  return *cell == '\'' && starts_formula(cell) ? cell + 1 : cell;
}

void csv_add_text(Buffer *out, const char *text) {
  if (!*text) return;
  const size_t plain = strcspn(text, ",;\t|\"\r\n");
  const bool quoted = text[plain] || *text == ' ' || text[plain - 1] == ' ';
  if (quoted) buffer_add_char(out, '"');
  if (starts_formula(text)) buffer_add_char(out, '\'');
  buffer_add_bytes(out, text, plain);
  for (text += plain; *text; text++) {
    if (*text == '"') buffer_add_char(out, '"');
    buffer_add_char(out, *text);
  }
  if (quoted) buffer_add_char(out, '"');
}

void csv_add_cell(Buffer *out, const char *cell, bool plain) {
  if (!plain) {
    csv_add_text(out, cell);
    return;
  }
  char *to = buffer_room(out, NUMBER_SIZE); /* a loop beats library calls on cells this short */
  size_t size = 0;
  for (; size < NUMBER_SIZE && cell[size]; size++) to[size] = cell[size];
  out->size += size;
}

void csv_add_header(Buffer *out, SchemaId schema) {
  for (int i = 0; i < schemas[schema].column_count; i++) {
    if (i) buffer_add_char(out, ',');
    buffer_add(out, schemas[schema].columns[i].name);
  }
}

void csv_add_record(Buffer *out, const Record *record) {
  const Schema *schema = &schemas[record->schema];
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    if (i) buffer_add_char(out, ',');
    csv_add_cell(out, record->cells[column->field], column_is_numeric(column) || column->choices);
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

void json_add_member(Buffer *out, const char *name, const char *cell, bool numeric) {
  json_add_string(out, name);
  buffer_add(out, ": ");
  if (!*cell)
    buffer_add(out, "null");
  else if (numeric && !strchr(cell, 'n')) /* JSON has no numbers for inf and nan */
    buffer_add(out, cell);
  else
    json_add_string(out, cell);
}

void json_add_record(Buffer *out, const Record *record) {
  const Schema *schema = &schemas[record->schema];
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    buffer_add(out, i ? ", " : "{");
    json_add_member(out, column->name, record->cells[column->field], column_is_numeric(column));
  }
  buffer_add_char(out, '}');
}
