/* What a comparison prints, in the format compare/1. */
#include "compare/comparison.h"
#include "core/text_table.h"
#include "core/utf8.h"
#include "io/terminal.h"
#include "results/encode.h"

const char *const section_names[SECTIONS_ALL + 1] = {
    "cases", "unmatched",   "best",  "crossovers", "means",
    "cards", "regressions", "sizes", "changes",    "all"};

/* The most rows of a section that the summary shows. */
enum { FEW_CASES = 8, FEW_MEANS = 12, FEW_UNMATCHED = 3 };

Section *start_section(Comparison *self, SectionId id, const char *title) {
  self->sections[id] = (Section){.title = title, .unit = schemas[self->schema].unit};
  return &self->sections[id];
}

void add_warning(Comparison *self, const char *text) {
  Buffer printable = {0};
  utf8_add_printable(&printable, text);
  PUSH(self->warnings, buffer_text(&printable));
  print_message("warning: %s", printable.bytes);
}

static bool is_shown(const Comparison *self, SectionId id) {
  const SectionId asked = self->options.section;
  if (!self->sections[id].title) return false;
  return asked == SECTIONS_USUAL ? id < SECTION_SIZES : asked == SECTIONS_ALL || asked == id;
}

bool prints_summary(const Comparison *self) {
  const SectionId asked = self->options.section;
  if (asked != SECTIONS_USUAL) return asked >= SECTION_SIZES;
  const Format format = resolve_format(self->options.format);
  return format == FORMAT_TABLE || format == FORMAT_MARKDOWN;
}

/* CSV has room for one section: the one asked for, or else the first. */
static void print_csv(Comparison *self, Buffer *out) {
  SectionId only = self->options.section;
  if (only >= SECTION_COUNT) {
    only = self->sections[SECTION_CASES].title ? SECTION_CASES : SECTION_CARDS;
    /* The user must hear of these even though the CSV has no room for them. */
    section_print_messages(&self->sections[SECTION_UNMATCHED]);
    section_print_messages(&self->sections[SECTION_REGRESSIONS]);
  }
  section_print_csv(&self->sections[only], out);
}

static void print_json(Comparison *self, Buffer *out) {
  buffer_add(out, "{\"schema\": \"compare/1\",\n");
  for (SectionId id = 0; id < SECTION_COUNT; id++) {
    if (!is_shown(self, id)) continue;
    buffer_printf(out, "\"%s\": ", section_names[id]);
    section_print_json(&self->sections[id], out);
    buffer_add(out, ",\n");
  }
  buffer_add(out, "\"warnings\": [");
  for (size_t i = 0; i < self->warnings.count; i++) {
    if (i) buffer_add(out, ", ");
    json_add_string(out, self->warnings.items[i]);
  }
  buffer_add(out, "]}\n");
}

typedef struct {
  Comparison *comparison;
  bool markdown, has_text;
  Buffer *out;
} Page;

/* Parts the next paragraph from the last. */
static void start_paragraph(Page *page) {
  if (page->has_text) buffer_add_char(page->out, '\n');
  page->has_text = true;
}

static void print_table(Page *page, SectionId id, size_t most_rows) {
  Section *section = &page->comparison->sections[id];
  if (!row_count(section)) return;
  start_paragraph(page);
  section_print_table(section, page->markdown, most_rows, page->out);
  if (row_count(section) > most_rows)
    buffer_printf(page->out, "%sand %zu more: --section %s\n", page->markdown ? "\n" : "  ",
                  row_count(section) - most_rows, section_names[id]);
}

/* Markdown joins lines, unless an empty one parts them. An indented one continues a sentence. A
 * sentence may open with a user's name for a side, which must not become a heading or a list. */
static void print_headline(Page *page) {
  char *rest = buffer_text(&page->comparison->headline);
  if (*rest) start_paragraph(page);
  while (*rest) {
    const size_t number = strspn(rest, "0123456789");
    if (page->markdown && rest[number] && strchr(number ? ".)" : "#+-", rest[number])) {
      buffer_printf(page->out, "%.*s\\", (int)number, rest);
      rest += number;
    }
    add_escaped(page->out, strsep(&rest, "\n"), page->markdown);
    buffer_add(page->out, page->markdown && *rest && *rest != ' ' ? "\n\n" : "\n");
  }
}

static void print_summary(Page *page) {
  Comparison *self = page->comparison;
  print_table(page, SECTION_SIZES, FEW_MEANS);
  print_table(page, self->pairs.count > FEW_CASES ? SECTION_CHANGES : SECTION_CASES, FEW_CASES);
  const size_t unmatched = row_count(&self->sections[SECTION_UNMATCHED]);
  const bool lists_unmatched = unmatched <= FEW_UNMATCHED || self->no_match;
  if (lists_unmatched) print_table(page, SECTION_UNMATCHED, FEW_CASES);
  print_table(page, SECTION_REGRESSIONS, FEW_CASES);
  if (!self->pairs.count) return;
  start_paragraph(page);
  if (!lists_unmatched)
    buffer_printf(page->out, "%zu cases were not compared: --section unmatched says why.\n",
                  unmatched);
  buffer_add(page->out, "For more: --section cases, means, best, crossovers or all.\n");
}

static void print_tables(Comparison *self, bool markdown, Buffer *out) {
  Page page = {self, markdown, false, out};
  if (self->options.section == SECTIONS_USUAL) print_headline(&page);
  if (self->options.section == SECTIONS_USUAL && !self->options.outliers)
    print_summary(&page);
  else
    for (SectionId id = 0; id < SECTION_COUNT; id++)
      if (is_shown(self, id)) print_table(&page, id, SIZE_MAX);
  /* Markdown is pasted elsewhere, without the warnings on standard error. */
  for (size_t i = 0; markdown && i < self->warnings.count; i++) {
    buffer_add(out, "\n**Warning:** ");
    add_escaped(out, self->warnings.items[i], true);
    buffer_add_char(out, '\n');
  }
}

Status print_report(Comparison *self, Error *error) {
  SCOPED(buffer_free) Buffer out = {0};
  const Format format = resolve_format(self->options.format);
  if (format == FORMAT_CSV)
    print_csv(self, &out);
  else if (format == FORMAT_JSON)
    print_json(self, &out);
  else
    print_tables(self, format == FORMAT_MARKDOWN, &out);
  return print_buffer(&out, error);
}
