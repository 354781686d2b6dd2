#include "results/reader/cells.h"

#include "base/utf8.h"

static bool is_blank(char letter, char delimiter) {
  return (letter == ' ' || letter == '\t') && letter != delimiter;
}

static bool ends_cell(char letter, char delimiter) {
  return letter == delimiter || letter == '\n' || letter == '\r' || !letter;
}

static bool ends_line(const char *at) { return *at == '\n' || (*at == '\r' && at[1] != '\n'); }

/* Copies from after an opening quote, and stops on the closing one or where the text ends. */
static char *copy_quoted(Cursor *cursor, char *out) {
  const char *at = cursor->at + 1;
  for (; *at && (*at != '"' || at[1] == '"'); at++) {
    if (*at == '"') at++;
    cursor->line += ends_line(at);
    *out++ = *at;
  }
  cursor->at = at;
  return out;
}

static char *copy_unquoted(Cursor *cursor, char delimiter, char *out) {
  const char *at = cursor->at;
  const char *start = out;
  while ((*at > '\r' && *at != delimiter) || !ends_cell(*at, delimiter)) *out++ = *at++;
  while (out > start && is_blank(out[-1], delimiter)) out--;
  cursor->at = at;
  return out;
}

static void skip_blanks(Cursor *cursor, char delimiter) {
  while (is_blank(*cursor->at, delimiter)) cursor->at++;
}

static const char *split_cells(const Source *source, Cursor *cursor, char delimiter, Cells *cells) {
  const char *end = source->window.bytes + source->window.size;
  char *out = buffer_room(&cells->text, (size_t)(end - cursor->at) + 1);
  for (;; cursor->at++) {
    if (cells->count == MAX_COLUMNS) return "the row has more than the limit of 1024 cells";
    cells->starts[cells->count++] = cells->text.size;
    skip_blanks(cursor, delimiter);
    if (*cursor->at == '"') {
      out = copy_quoted(cursor, out);
      if (source_ends_at(source, cursor->at))
        return "a quote is never closed; the file was probably cut short";
      if (*cursor->at) cursor->at++;
      skip_blanks(cursor, delimiter);
      if (!ends_cell(*cursor->at, delimiter))
        return "text follows a closing quote; write a quote inside a cell as two";
    } else {
      out = copy_unquoted(cursor, delimiter, out);
    }
    *out++ = '\0';
    cells->text.size = (size_t)(out - cells->text.bytes);
    if (*cursor->at != delimiter) return NULL;
  }
}

const char *split_csv_row(const Source *source, Cursor *cursor, char delimiter, Cells *cells) {
  cells->text.size = 0;
  cells->count = 0;
  cursor->at = skip_byte_order_marks(cursor->at);
  const char *fault = split_cells(source, cursor, delimiter, cells);
  if (fault) return fault;
  cells->has_line_end = *cursor->at != '\0';
  cells->has_crlf = cursor->at[0] == '\r' && cursor->at[1] == '\n';
  if (cells->has_line_end) {
    cursor->at += 1 + cells->has_crlf;
    cursor->line++;
  } else if (!source_ends_at(source, cursor->at)) {
    return source_stop_cause(source, cursor->at);
  }
  repair_cells(cells);
  return NULL;
}

static bool is_ascii(Buffer *text) {
  uint64_t bits = 0;
  memset(buffer_room(text, sizeof bits), 0, sizeof bits);
  for (size_t at = 0; at < text->size; at += sizeof bits) {
    uint64_t word = 0;
    memcpy(&word, text->bytes + at, sizeof word);
    bits |= word;
  }
  return !(bits & 0x8080808080808080ULL);
}

void repair_cells(Cells *cells) {
  if (is_ascii(&cells->text)) return;
  for (int i = 0; i < cells->count; i++) {
    if (utf8_is_valid(cell_at(cells, i))) continue;
    Buffer repaired = {0};
    utf8_add_repaired(&repaired, cell_at(cells, i));
    cells->starts[i] = cells->text.size;
    buffer_add_bytes(&cells->text, buffer_text(&repaired), repaired.size + 1);
    buffer_free(&repaired);
  }
}
