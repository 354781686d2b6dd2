#include "results/reader/cells.h"

static bool is_blank(char letter, char delimiter) {
  return (letter == ' ' || letter == '\t') && letter != delimiter;
}

static bool ends_cell(char letter, char delimiter) {
  return letter == delimiter || letter == '\n' || letter == '\r' || !letter;
}

static const char *skip_blanks(const char *at, char delimiter) {
  while (is_blank(*at, delimiter)) at++;
  return at;
}

/* These two copy the cell at `at`, and return where it stops: a quoted one at its last quote. */
static const char *take_quoted(const char *at, Buffer *out) {
  for (at++; *at && (*at != '"' || at[1] == '"'); at++) {
    if (*at == '"') at++;
    buffer_add_char(out, *at);
  }
  return at;
}

static const char *take_plain(const char *at, char delimiter, Buffer *out) {
  const char *start = at;
  while (!ends_cell(*at, delimiter)) at++;
  const char *end = at;
  while (end > start && is_blank(end[-1], delimiter)) end--;
  buffer_add_bytes(out, start, (size_t)(end - start));
  return at;
}

const char *next_line(const char *at) {
  at += strcspn(at, "\r\n");
  if (*at == '\r') at++;
  return at + (*at == '\n');
}

const char *split_csv_row(const Source *source, const char *at, char delimiter, Cells *cells) {
  cells->text.size = 0;
  cells->count = 0;
  for (at = skip_byte_order_marks(at);; at++) {
    if (cells->count == MAX_COLUMNS) return "the row has more than the limit of 1024 cells";
    cells->starts[cells->count++] = cells->text.size;
    at = skip_blanks(at, delimiter);
    const bool quoted = *at == '"';
    at = quoted ? take_quoted(at, &cells->text) : take_plain(at, delimiter, &cells->text);
    buffer_add_char(&cells->text, '\0');
    if (quoted && source_ends_at(source, at))
      return "a quote is never closed; the file was probably cut short";
    if (quoted && *at) at = skip_blanks(at + 1, delimiter);
    if (*at != delimiter) break;
  }
  if (!*at && !source_ends_at(source, at)) return source_stop_cause(source, at);
  if (!ends_cell(*at, delimiter))
    return "text follows a closing quote; write a quote inside a cell as two";
  cells->end = next_line(at);
  cells->has_line_end = cells->end > at;
  cells->has_crlf = cells->end == at + 2;
  return NULL;
}
